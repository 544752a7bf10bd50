// A body often follows a pointer only under a condition that the launch can work out beforehand,
// such as `if (logging) log[i] = x`. This builds a function that does so. The library calls it only
// when it is about to refuse a launch.
#ifndef FERRY_PLUGIN_GUARDS_H
#define FERRY_PLUGIN_GUARDS_H

#include <llvm/IR/IRBuilder.h>

#include "flow.h"

namespace ferry::touch {
// Both are values of the function that is being built.
struct guard {
    llvm::Value *may; // False if the access cannot happen.
    llvm::Value *must; // True if every index makes it.
};

class guards {
  public:
    // With `has_roots`, the function may read what the kernel captures.
    guards(flow &of, bool has_roots);

    guard of(const event &access);
    guard either(guard a, guard b);
    guard never();

    // Whether the launch can tell which element `source` is, and so narrows `when` to that one.
    bool select_element(const place &source, guard &when);

    // Finishes `int certainty(roots, use, element)`; null if each answer is a constant.
    llvm::Function *finish(llvm::ArrayRef<guard> uses);

    // The roots that the function reads.
    llvm::SetVector<int> roots_read;

  private:
    struct condition {
        llvm::Value *holds;
        bool is_complete; // No other condition of the user's decides.
    };
    llvm::Value *known(llvm::Value *value, frame *within);
    llvm::Value *work_out(llvm::Value *value, frame *within);
    llvm::Value *read(const place &at, llvm::Type *type);
    condition on_edge(llvm::BasicBlock *from, llvm::BasicBlock *to, frame *within);
    condition to_reach(llvm::BasicBlock *block, frame *within);
    llvm::Value *carries(llvm::Value *address, frame *within, const object *target, int depth);
    llvm::Value *both(llvm::Value *a, llvm::Value *b);
    llvm::Value *any(llvm::Value *a, llvm::Value *b);

    flow &analysis;
    const bool reads_roots;
    llvm::Function *function;
    llvm::IRBuilder<> builder;
    llvm::DenseMap<std::pair<llvm::Value *, frame *>, llvm::Value *> values;
    llvm::DenseMap<std::pair<llvm::BasicBlock *, frame *>, condition> blocks;
};
} // namespace ferry::touch

#endif
