// LLVM 19's NVPTX back end knows only relaxed atomics. It crashes on an ordered load, store or
// fence, and drops the order of other operations. So each becomes a relaxed one between barriers,
// as PTX's memory model allows. C's _Atomic variables then work in a view.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include "passes.h"

using namespace llvm;

namespace {
// Makes the instruction relaxed, and returns the order that it had.
AtomicOrdering relax(Instruction &instruction) {
    constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
    const auto exchange = [](auto *access) {
        const AtomicOrdering order = access->getOrdering();
        access->setOrdering(relaxed);
        return order;
    };
    if (auto *load = dyn_cast<LoadInst>(&instruction)) return exchange(load);
    if (auto *store = dyn_cast<StoreInst>(&instruction)) return exchange(store);
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) return exchange(update);
    auto &swap = cast<AtomicCmpXchgInst>(instruction);
    const AtomicOrdering order = swap.getMergedOrdering();
    swap.setSuccessOrdering(relaxed);
    swap.setFailureOrdering(relaxed);
    return order;
}

void add_barrier_before(Instruction *instruction) {
    IRBuilder<>(instruction).CreateIntrinsic(Intrinsic::nvvm_membar_gl, {}, {});
}
} // namespace

bool ferry::expand_ordered_atomics(Function &function) {
    if (!StringRef(function.getParent()->getTargetTriple()).starts_with("nvptx")) return false;
    bool changed = false;
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
        if (!instruction.isAtomic()) continue;
        changed = true;
        if (const auto *fence = dyn_cast<FenceInst>(&instruction)) {
            if (fence->getSyncScopeID() != SyncScope::SingleThread)
                add_barrier_before(&instruction);
            instruction.eraseFromParent();
            continue;
        }
        const AtomicOrdering order = relax(instruction);
        if (isReleaseOrStronger(order)) add_barrier_before(&instruction);
        if (isAcquireOrStronger(order) && !isa<StoreInst>(instruction))
            add_barrier_before(instruction.getNextNode());
    }
    return changed;
}
