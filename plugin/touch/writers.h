// Finds all that may write to some memory, by following every copy of its address through
// unoptimised code. Unlike flow.h, it misses nothing: where it cannot follow, it gives up.
#ifndef FERRY_PLUGIN_WRITERS_H
#define FERRY_PLUGIN_WRITERS_H

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstrTypes.h>

#include "../passes/unit.h"

namespace ferry::touch {
class writer_search {
  public:
    explicit writer_search(const unit_record &unit) : const_parameters(unit.lines("reads")) {}

    void follow(llvm::Value &address);

    llvm::SmallPtrSet<llvm::User *, 8> harmless; // The caller knows that these only read.
    llvm::SmallVector<llvm::Instruction *> writers;
    bool has_escaped = false; // Then there may be any other.

  private:
    void follow(llvm::Use &use);
    void follow_argument(llvm::CallBase &call, llvm::Use &argument);
    void follow_variable(llvm::Value &variable);
    void follow_result(llvm::Function &function);

    const llvm::SmallVector<llvm::StringRef> const_parameters;
    llvm::SmallPtrSet<llvm::Value *, 16> seen;
};

// Lets the library see cheaply when the host has written a large table, if `search` can follow it.
void watch_table(llvm::GlobalVariable &table, writer_search search);
} // namespace ferry::touch

#endif
