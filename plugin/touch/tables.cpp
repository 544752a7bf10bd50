// OpenMP gives each thread its own copy of a captured array. For a table that the body only reads,
// that would cost more than the loop, or overflow the stack. So the threads share it.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "../passes/passes.h"
#include "layout.h"
#include "touch.h"
#include "writers.h"

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
// The optimiser takes a smaller copy apart, and keeps what the body reads in registers.
constexpr uint64_t smallest_shared_table = 1024;

// No GPU thread could hold a larger copy, so the front end refuses a body that needs one.
constexpr uint64_t largest_private_table = 512 << 10;

bool is_only_read(AllocaInst &copy, const unit_record &unit) {
    writer_search search(unit);
    search.follow(copy);
    if (search.writers.size() > 1) return false;
    const auto bytes = copy.getAllocationSize(copy.getModule()->getDataLayout());
    return !search.has_escaped ||
           (bytes && *bytes > largest_private_table && !unit.lines("identity").empty());
}

void share(MemCpyInst &fill, AllocaInst &copy, Value &table) {
    fill.eraseFromParent();
    // On an AMD GPU a variable has an address space of its own, and is used through a cast.
    for (User *user : make_early_inc_range(copy.users())) {
        auto *instruction = cast<Instruction>(user);
        const bool is_cast = isa<AddrSpaceCastInst>(user) && user->getType() == table.getType();
        if (is_cast) user->replaceAllUsesWith(&table);
        if (is_cast || instruction->isLifetimeStartOrEnd()) instruction->eraseFromParent();
    }
    if (copy.getType() == table.getType()) copy.replaceAllUsesWith(&table);
    if (copy.use_empty()) copy.eraseFromParent();
}

// Clang may align the copy more strictly than the original.
void relax_alignments(Value &address, Align known, SmallPtrSetImpl<Value *> &seen) {
    if (!seen.insert(&address).second) return;
    for (User *user : address.users()) {
        if (auto *load = dyn_cast<LoadInst>(user))
            load->setAlignment(std::min(load->getAlign(), known));
        else if (auto *copy = dyn_cast<MemTransferInst>(user))
            copy->setSourceAlignment(std::min(copy->getSourceAlign().valueOrOne(), known));
        else if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
            relax_alignments(*user, known, seen);
    }
}
} // namespace

// Clang makes the copies first of all, in the kernel or in a function that it names after it.
void ferry::share_tables(Function &kernel, const unit_record &unit) {
    SmallVector<MemCpyInst *> fills;
    for (Instruction &instruction : instructions(kernel)) {
        auto *fill = dyn_cast<MemCpyInst>(&instruction);
        if (fill && fill->getParent()->isEntryBlock()) fills.push_back(fill);
        const auto *call = dyn_cast<CallInst>(&instruction);
        Function *callee = call ? call->getCalledFunction() : nullptr;
        if (callee && callee->getName().starts_with(kernel_prefix)) share_tables(*callee, unit);
    }
    for (MemCpyInst *fill : fills) {
        auto *copy = dyn_cast<AllocaInst>(fill->getRawDest()->stripPointerCasts());
        Value &table = *fill->getRawSource();
        const auto *length = dyn_cast<ConstantInt>(fill->getLength());
        if (!copy || !length || length->getZExtValue() < smallest_shared_table ||
            !isa<Argument>(original_of(&table)) || is_reserved(copy->getName()) ||
            !is_only_read(*copy, unit))
            continue;
        SmallPtrSet<Value *, 16> seen;
        relax_alignments(*copy, fill->getSourceAlign().valueOrOne(), seen);
        share(*fill, *copy, table);
    }
}
