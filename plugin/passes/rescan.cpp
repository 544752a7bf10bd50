// A scan runs its body twice for each index, and the first run writes nothing. So what the final
// run loads at its start, and works out from that, the first may already hold in registers.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "passes.h"
#include "polynomial.h"
#include "widen.h"

using namespace llvm;

namespace {
constexpr uint64_t most_registers = 64;

bool reads_capture(const LoadInst &load) {
    const auto *holder = dyn_cast<Argument>(getUnderlyingObject(load.getPointerOperand()));
    return holder && ferry::is_captured_struct(*holder);
}

// Finds the values of one index's first run that equal those of its final run.
struct matcher {
    Instruction &first, &final; // The marks of the index.

    bool have_same_address(const LoadInst &in_first, const LoadInst &in_final) const {
        const DataLayout &layout = first.getModule()->getDataLayout();
        const auto address = ferry::polynomial::of(*in_first.getPointerOperand(), layout);
        return address.with(&first, {{{{&final}, 1}}}).terms ==
               ferry::polynomial::of(*in_final.getPointerOperand(), layout).terms;
    }

    bool are_equal(Value *a, Value *b, int depth = 24) const {
        if (a == b || (a == &first && b == &final)) return true;
        auto *x = dyn_cast<Instruction>(a), *y = dyn_cast<Instruction>(b);
        if (!x || !y || depth == 0 || isa<PHINode>(x) || !x->isSameOperationAs(y) ||
            x->mayHaveSideEffects())
            return false;
        if (x->mayReadFromMemory()) {
            const auto *load = dyn_cast<LoadInst>(x);
            const bool in_runs =
                x->getParent() == first.getParent() && y->getParent() == final.getParent();
            if (!load || !(in_runs || reads_capture(*load))) return false;
            if (have_same_address(*load, cast<LoadInst>(*y))) return true;
        }
        const auto operands_equal = [&](unsigned n, unsigned m) {
            return are_equal(x->getOperand(n), y->getOperand(m), depth - 1);
        };
        if (isa<BinaryOperator>(x) && x->isCommutative() && operands_equal(0, 1))
            return operands_equal(1, 0);
        return all_of(seq(x->getNumOperands()), [&](unsigned n) { return operands_equal(n, n); });
    }

    Instruction *find(Instruction &wanted) const {
        for (Instruction &candidate :
             make_range(std::next(first.getIterator()), first.getParent()->end()))
            if (are_equal(&candidate, &wanted)) return &candidate;
        return nullptr;
    }
};

// The first run of an index past the end is skipped, and so is its final run.
Value *carry_to(Instruction &value, BasicBlock *place) {
    SSAUpdater updater;
    updater.Initialize(value.getType(), "first_pass");
    updater.AddAvailableValue(value.getParent(), &value);
    return updater.GetValueAtEndOfBlock(place);
}
} // namespace

ferry::wide_loop ferry::reuse_first_pass(const loop_body &body, ArrayRef<Instruction *> first_pass,
                                         Instruction &index) {
    MapVector<Instruction *, SmallVector<Instruction *>>
        matches; // Loads, and what follows from them.
    const auto is_matched = [&](Value *value) {
        return matches.contains(dyn_cast<Instruction>(value));
    };
    for (Instruction &instruction :
         make_range(std::next(index.getIterator()), index.getParent()->end())) {
        if (instruction.mayWriteToMemory()) break;
        const auto *load = dyn_cast<LoadInst>(&instruction);
        const bool is_input = load && !reads_capture(*load);
        // Local and shared memory, which hold the scan's own state, change between the passes.
        if (is_input && !ferry::comes_from_host(*load->getPointerOperand())) return {};
        if (instruction.isTerminator() ||
            (!is_input && none_of(instruction.operands(), is_matched)))
            continue;
        SmallVector<Instruction *> found;
        for (Instruction *mark : first_pass)
            if (Instruction *same = matcher{*mark, index}.find(instruction)) found.push_back(same);
        if (found.size() == first_pass.size())
            matches[&instruction] = found;
        else if (is_input)
            return {}; // That load is better overlapped.
    }

    const DataLayout &layout = index.getModule()->getDataLayout();
    const auto is_needed = [&](Instruction *value) { return !all_of(value->users(), is_matched); };
    uint64_t registers = 0;
    for (const auto &[value, found] : matches)
        if (is_needed(value))
            registers += divideCeil(layout.getTypeStoreSize(value->getType()), 4) * found.size();
    if (registers > most_registers) return {};
    wide_loop copy;
    copy.indices = first_pass.size();
    copy.runs_once = true;
    for (const auto &[value, found] : matches)
        for (Instruction *same : found)
            if (is_needed(value))
                copy.known[value].push_back(carry_to(*same, body.loop.getLoopPreheader()));
    return copy;
}
