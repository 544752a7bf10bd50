// A launch on a device passes through the parallel region that the host's threads would run. Even
// for one thread, entering and leaving it is a fifth of the library's work for that launch.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "passes.h"

using namespace llvm;

namespace {
bool calls(const Value &value, StringRef name) {
    const auto *call = dyn_cast<CallBase>(&value);
    return call && call->getCalledFunction() && call->getCalledFunction()->getName() == name;
}

// Clang sets the number of threads, and then branches on the `if` clause. Returns the runtime's
// calls on the way that runs the region on the calling thread, or nothing if the code has another
// form.
SmallVector<Instruction *> find_serial_calls(Instruction &push) {
    SmallVector<Instruction *> found = {&push};
    const auto *choice = dyn_cast<BranchInst>(push.getParent()->getTerminator());
    if (!choice || !choice->isConditional()) return {};
    for (Instruction &instruction : *choice->getSuccessor(1))
        if (calls(instruction, "__kmpc_serialized_parallel") ||
            calls(instruction, "__kmpc_end_serialized_parallel"))
            found.push_back(&instruction);
    return found.size() == 3 ? found : SmallVector<Instruction *>();
}
} // namespace

void ferry::bypass_parallel_regions(Function &function) {
    SmallVector<CallInst *> pushes;
    for (Instruction &instruction : instructions(function))
        if (auto *call = dyn_cast<CallInst>(&instruction);
            call && calls(*call, "__kmpc_push_num_threads") &&
            calls(*call->getArgOperand(2), "ferry_impl_threads_of"))
            pushes.push_back(call);
    for (CallInst *push : pushes) {
        Value *has_threads = IRBuilder<>(push).CreateIsNotNull(push->getArgOperand(2));
        for (Instruction *call : find_serial_calls(*push)) {
            Instruction *end = SplitBlockAndInsertIfThen(has_threads, call->getIterator(), false);
            call->moveBefore(*end->getParent(), end->getIterator());
        }
    }
}
