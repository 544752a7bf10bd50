// Changes to a loop, for overlap.cpp to choose from. Both spoil the function's analyses.
#ifndef FERRY_PLUGIN_WIDEN_H
#define FERRY_PLUGIN_WIDEN_H

#include <llvm/Analysis/ScalarEvolution.h>

namespace ferry {
// The loop is one block, in simplified and LCSSA form, and no index uses memory that another
// writes. Returns false if its trips cannot be counted, or if an access depends on an earlier
// index's result.
bool widen_loop(llvm::Loop &loop, llvm::ScalarEvolution &evolution, unsigned indices);

// Hides that an index moves evenly. LLVM would otherwise give each view a moving pointer and its
// step, which take four registers, where the view's parameters take none.
void hide_progress(llvm::PHINode &index, llvm::BasicBlock *latch);
} // namespace ferry

#endif
