// A reducer's join is called through a pointer, which becomes a constant as its kernel is
// simplified. LLVM's inliner misses such a call if unrolling has copied it meanwhile.
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes.h"

using namespace llvm;

namespace {
constexpr unsigned longest_join = 64; // In instructions.

bool is_missed_join(const CallBase &call) {
    const Function *callee = call.getCalledFunction();
    return callee && callee->hasExactDefinition() && callee->arg_size() == 2 &&
           callee->getReturnType()->isVoidTy() && callee->doesNotRecurse() &&
           !callee->hasFnAttribute(Attribute::NoInline) &&
           callee->getInstructionCount() <= longest_join;
}
} // namespace

bool ferry::inline_joins(Function &kernel) {
    if (!is_marked_kernel(kernel) || kernel.hasOptNone() || kernel.hasOptSize()) return false;
    SmallVector<CallBase *> calls;
    for (Instruction &instruction : instructions(kernel))
        if (auto *call = dyn_cast<CallBase>(&instruction); call && is_missed_join(*call))
            calls.push_back(call);
    for (CallBase *call : calls) {
        InlineFunctionInfo unused;
        InlineFunction(*call, unused);
    }
    return !calls.empty();
}
