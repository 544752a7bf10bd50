// What the body of a loop over a thread's indices does.
#ifndef FERRY_PLUGIN_BODY_H
#define FERRY_PLUGIN_BODY_H

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace ferry {
struct loop_body {
    loop_body(llvm::Loop &loop, llvm::ScalarEvolution &evolution);

    // What a value gains from one index to the next, or null if that is not always the same.
    const llvm::SCEV *step_of(llvm::Value *value) const;

    llvm::Loop &loop;
    llvm::ScalarEvolution &evolution;

    // What an index can do before the earlier ones have finished. It all lies in the first block.
    llvm::SmallSetVector<llvm::Instruction *, 32> early;
    // The early loads and stores of numbers whose addresses have a step.
    llvm::SmallSetVector<llvm::Instruction *, 8> streams;
    uint64_t early_bytes = 0, loaded_bytes = 0; // That an index loads early, and in all.
    uint64_t narrowest = UINT64_MAX, widest = 0; // Of the streams' elements, in bytes.
    bool gathers = false, scatters = false; // It has loads, or stores, that are no streams.
    unsigned size = 0; // In instructions.
    uint64_t cost = 1; // Roughly the machine instructions that one index runs.

  private:
    void find_early_work();
    void measure();
};
} // namespace ferry

#endif
