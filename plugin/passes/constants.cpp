// A kernel does not capture a static constexpr variable of the function around it. Clang gives the
// variable its value when it compiles that function, which it never does for a device.
#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

#include "passes.h"

using namespace llvm;

namespace {
void initialise(GlobalVariable &variable, const GlobalVariable *on_host) {
    Module &module = *variable.getParent();
    Constant *value = on_host && on_host->hasInitializer()
                          ? const_cast<Constant *>(on_host->getInitializer())
                          : nullptr;
    if (!value || value->needsRelocation())
        return module.getContext().emitError(
            "ferry: a loop body uses '" + demangle(variable.getName()) +
            "', a static constexpr variable that holds an address; declare it at file scope");
    auto *copy =
        new GlobalVariable(module, value->getType(), true, GlobalValue::InternalLinkage, value, "",
                           nullptr, GlobalValue::NotThreadLocal, variable.getAddressSpace());
    copy->setAlignment(on_host->getAlign());
    variable.replaceAllUsesWith(copy);
    copy->takeName(&variable);
    variable.eraseFromParent();
}
} // namespace

void ferry::initialise_constants(Module &module, const unit_record &unit) {
    SmallSetVector<GlobalVariable *, 4> empty;
    for (const StringRef name : unit.lines("constant"))
        if (GlobalVariable *variable = module.getNamedGlobal(name);
            variable && variable->hasInitializer() && variable->getInitializer()->isNullValue())
            empty.insert(variable);
    if (empty.empty()) return;
    auto bytes = MemoryBuffer::getFile(unit.lines("host").front());
    const auto host = bytes ? expectedToOptional(getLazyBitcodeModule(**bytes, module.getContext()))
                            : std::nullopt;
    if (!host) return module.getContext().emitError("ferry: the host's bitcode cannot be read");
    for (GlobalVariable *variable : empty)
        initialise(*variable, (*host)->getNamedGlobal(variable->getName()));
}
