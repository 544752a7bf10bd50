// Clang names a kernel after the file, function and line of its loop, and the linker keeps one
// kernel of each name. But a header's loop is compiled with each source file that includes it, and
// one source file can be compiled twice, under macros that change its meaning or its parameters.
//
// So each kernel also takes the identity of its compilation, in the host's pass and each device's.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "passes.h"

using namespace llvm;

namespace {
// A kernel's name holds <disk>_<file>_<function>. Turns <disk>_<file> into <unit>_<disk>x<file>,
// which is still two fields. Empty for any other name.
std::string name_within(StringRef unit, StringRef name) {
    const auto [before, after] = name.split(ferry::kernel_prefix);
    const auto [disk, rest] = after.split('_');
    if (rest.empty()) return "";
    return (before + ferry::kernel_prefix + unit + "_" + disk + "x" + rest).str();
}

// libomptarget looks a kernel up by the text in one field of its entry.
void rename_entry(StringRef unit, GlobalVariable &entry) {
    auto *old = cast<GlobalVariable>(
        entry.getInitializer()->getOperand(ferry::entry_name_field)->stripPointerCasts());
    Constant *text = ConstantDataArray::getString(
        entry.getContext(),
        name_within(unit, cast<ConstantDataArray>(old->getInitializer())->getAsCString()));
    auto *renamed =
        new GlobalVariable(*entry.getParent(), text->getType(), true, old->getLinkage(), text, "",
                           old, old->getThreadLocalMode(), old->getAddressSpace());
    renamed->takeName(old);
    old->replaceAllUsesWith(renamed);
    old->eraseFromParent();
}
} // namespace

// The other passes know Ferry's own functions and variables by their names in C.
void ferry::restore_c_names(Module &module) {
    for (GlobalObject &object : module.global_objects()) {
        StringRef rest = object.getName();
        if (!rest.consume_front("_Z") || object.isDeclaration()) continue;
        rest.consume_front("L");
        size_t length = 0;
        if (rest.consumeInteger(10, length) || !rest.starts_with("ferry_impl_")) continue;
        object.setName(rest.take_front(length).str());
        if (!object.hasLinkOnceLinkage()) continue;
        object.setComdat(nullptr);
        object.setLinkage(GlobalValue::InternalLinkage);
    }
}

bool ferry::separate_kernels(Module &module, const unit_record &record) {
    const SmallVector<StringRef> identity = record.lines("identity");
    if (identity.empty()) return false;
    const StringRef unit = identity.front();
    bool changed = false;
    for (GlobalObject &object : module.global_objects()) {
        const std::string name = name_within(unit, object.getName());
        if (name.empty()) continue;
        object.setName(name);
        if (object.getSection() == entry_section) rename_entry(unit, cast<GlobalVariable>(object));
        changed = true;
    }
    return changed;
}
