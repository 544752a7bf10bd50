// Clang names a kernel after the file, function and line of its loop, so all the source files that
// include a header make kernels of one name, of which the linker keeps one. Their parameters may
// now differ with each file's options: nvlink refuses that, and other linkers may keep one file's
// kernel with another's metadata.
//
// So a header's kernels also take the name of the source file. The host's pass and each device's
// do this alike, at every level of optimisation.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

#include "passes.h"

using namespace llvm;

namespace {
// A kernel's name holds <disk>_<file>_<function>. Turns a header's <disk>_<file> into
// <source>x<disk>x<file>, which is still two fields. Empty for any other name.
std::string name_within(StringRef source, StringRef name) {
    const auto [before, after] = name.split(ferry::kernel_prefix);
    const auto [disk, rest] = after.split('_');
    if (rest.empty() || after.starts_with((source + "_").str()) ||
        after.starts_with((source + "x").str()))
        return "";
    return (before + ferry::kernel_prefix + source + "x" + disk + "x" + rest).str();
}

// libomptarget looks a kernel up by the text in the second field of its entry.
void rename_entry(StringRef source, GlobalVariable &entry) {
    auto *old = cast<GlobalVariable>(entry.getInitializer()->getOperand(1)->stripPointerCasts());
    Constant *text = ConstantDataArray::getString(
        entry.getContext(),
        name_within(source, cast<ConstantDataArray>(old->getInitializer())->getAsCString()));
    auto *renamed =
        new GlobalVariable(*entry.getParent(), text->getType(), true, old->getLinkage(), text, "",
                           old, old->getThreadLocalMode(), old->getAddressSpace());
    renamed->takeName(old);
    old->replaceAllUsesWith(renamed);
    old->eraseFromParent();
}
} // namespace

bool ferry::separate_header_kernels(Module &module) {
    sys::fs::UniqueID identity;
    if (sys::fs::getUniqueID(module.getSourceFileName(), identity)) return false;
    // As Clang spells it, so that the source file's own kernels keep their names.
    const std::string source = formatv("{0:x-}_{1:x-}", static_cast<uint32_t>(identity.getDevice()),
                                       static_cast<uint32_t>(identity.getFile()));
    bool changed = false;
    for (GlobalObject &object : module.global_objects()) {
        const std::string name = name_within(source, object.getName());
        if (name.empty()) continue;
        object.setName(name);
        if (object.getSection() == "omp_offloading_entries")
            rename_entry(source, cast<GlobalVariable>(object));
        changed = true;
    }
    return changed;
}
