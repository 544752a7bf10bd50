#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "body.h"
#include "passes.h"

using namespace llvm;

namespace {
constexpr uint64_t division_cost = 16, call_cost = 64, greatest_cost = 1 << 20;
constexpr unsigned usual_trips = 16; // Of an inner loop whose length is not known.

bool is_simple_access(const Instruction &instruction) {
    if (const auto *load = dyn_cast<LoadInst>(&instruction)) return load->isSimple();
    const auto *store = dyn_cast<StoreInst>(&instruction);
    return store && store->isSimple();
}

bool comes_from_outside(const Value *address) {
    return ferry::comes_from_host(*address) || isa<GlobalVariable>(getUnderlyingObject(address));
}

uint64_t bytes_of(Instruction &access) {
    return access.getModule()->getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

bool is_plain_number(const Type &type) {
    return type.isFloatTy() || type.isDoubleTy() ||
           (type.isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, type.getIntegerBitWidth()));
}

uint64_t cost_of(const Instruction &instruction) {
    if (isa<PHINode, CastInst>(instruction) || isAssumeLikeIntrinsic(&instruction)) return 0;
    if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv)
        return division_cost;
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (!call || call->isInlineAsm()) return 1;
    if (!isa<IntrinsicInst>(call)) return call_cost;
    return call->getCalledFunction()->getName().contains("sqrt") ? division_cost : 1;
}
} // namespace

ferry::loop_body::loop_body(Loop &loop, ScalarEvolution &evolution)
    : loop(loop), evolution(evolution) {
    find_early_work();
    measure();
}

const SCEV *ferry::loop_body::step_of(Value *value) const {
    if (!evolution.isSCEVable(value->getType())) return nullptr;
    const auto *series = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(value));
    if (!series || series->getLoop() != &loop || !series->isAffine()) return nullptr;
    const SCEV *step = series->getStepRecurrence(evolution);
    const bool divides =
        SCEVExprContains(step, [](const SCEV *part) { return isa<SCEVUDivExpr>(part); });
    return divides ? nullptr : step;
}

// No index reads what another writes, so an access may pass those of other indices. It may not pass
// a conflicting one of its own, and a variable that is still in memory is one for all indices.
void ferry::loop_body::find_early_work() {
    BasicBlock *first = loop.getHeader();
    const bool has_variables =
        any_of(instructions(*first->getParent()),
               [](const Instruction &other) { return isa<AllocaInst>(other); });
    const auto is_late = [&](Value *value) {
        auto *source = dyn_cast<Instruction>(value);
        return source && source->getParent() == first && !early.contains(source);
    };
    bool follows_read = false, follows_effect = false;
    for (Instruction &instruction :
         make_range(first->begin(), first->getTerminator()->getIterator())) {
        if (isAssumeLikeIntrinsic(&instruction)) continue;
        bool is_early = isa<PHINode>(instruction) ? step_of(&instruction) != nullptr
                                                  : none_of(instruction.operands(), is_late);
        if (instruction.mayReadFromMemory() || instruction.mayHaveSideEffects()) {
            is_early =
                is_early && is_simple_access(instruction) && !follows_effect &&
                !(follows_read && isa<StoreInst>(instruction)) &&
                (!has_variables || comes_from_outside(getLoadStorePointerOperand(&instruction)));
            follows_read |= !is_early;
            follows_effect |= !is_early && instruction.mayHaveSideEffects();
        } else if (const auto *call = dyn_cast<CallInst>(&instruction)) {
            is_early = is_early && (isa<IntrinsicInst>(call) || !follows_effect);
        }
        if (is_early) early.insert(&instruction);
    }
}

void ferry::loop_body::measure() {
    const SmallVector<Loop *, 4> nest = loop.getLoopsInPreorder();
    for (BasicBlock *block : loop.blocks()) {
        uint64_t runs = 1;
        for (const Loop *inner : drop_begin(nest)) {
            const unsigned trips = evolution.getSmallConstantTripCount(inner);
            if (inner->contains(block))
                runs = std::min(runs * (trips ? trips : usual_trips), greatest_cost);
        }
        for (Instruction &instruction : block->instructionsWithoutDebug()) {
            size++;
            cost = std::min(cost + runs * cost_of(instruction), greatest_cost);
            Value *address = getLoadStorePointerOperand(&instruction);
            if (!address || loop.isLoopInvariant(address)) continue;
            const uint64_t bytes = bytes_of(instruction);
            const bool is_load = isa<LoadInst>(instruction),
                       is_early = early.contains(&instruction);
            if (is_load) loaded_bytes = std::min(loaded_bytes + runs * bytes, greatest_cost);
            if (is_load && is_early) early_bytes += bytes;
            if (is_early && step_of(address) && is_plain_number(*getLoadStoreType(&instruction))) {
                streams.insert(&instruction);
                narrowest = std::min(narrowest, bytes);
                widest = std::max(widest, bytes);
            } else {
                (is_load ? gathers : scatters) = true;
            }
        }
    }
}
