// Makes a loop of one block take several indices in each trip, instruction by instruction, so that
// all their loads come before any of their stores.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "widen.h"

#include "../version.h"

using namespace llvm;

namespace {
class widener {
  public:
    widener(Loop &loop, ScalarEvolution &evolution, unsigned indices)
        : loop(loop), evolution(evolution), body(loop.getHeader()), indices(indices),
          expander(FERRY_EXPANDER_ARGUMENTS(evolution, "overlap")), copies(indices) {}

    // Whether each index can run without the results of the last, but for sums in registers.
    bool is_possible() {
        if (isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop)) ||
            !expander.isSafeToExpand(evolution.getBackedgeTakenCount(&loop)))
            return false;
        for (Instruction &instruction : *body) {
            const auto is_carried = [&](const Value *value) { return carried.contains(value); };
            if (isa<PHINode>(instruction) ? !step_of(&instruction)
                                          : any_of(instruction.operands(), is_carried))
                carried.insert(&instruction);
            if (is_carried(&instruction) && instruction.mayReadOrWriteMemory()) return false;
        }
        return true;
    }

    //     entry -> wide* -> rest -> body* -> exit, where either loop may be skipped
    void apply() {
        BasicBlock *entry = loop.getLoopPreheader(), *exit = loop.getExitBlock();
        Value *later_trips = expand_steps_and_trips(entry->getTerminator());
        LLVMContext &context = body->getContext();
        BasicBlock *wide = BasicBlock::Create(context, "wide", body->getParent(), body);
        BasicBlock *rest = BasicBlock::Create(context, "rest", body->getParent(), body);
        const auto count = [&](unsigned n) { return ConstantInt::get(later_trips->getType(), n); };

        entry->getTerminator()->eraseFromParent();
        IRBuilder<> builder(entry);
        builder.CreateCondBr(builder.CreateICmpUGE(later_trips, count(indices - 1)), wide, body);

        builder.SetInsertPoint(wide);
        PHINode *later = builder.CreatePHI(later_trips->getType(), 2);
        for (PHINode &phi : body->phis()) copies[0][&phi] = builder.CreatePHI(phi.getType(), 2);
        copy_body(builder);
        later->addIncoming(later_trips, entry);
        later->addIncoming(builder.CreateSub(later, count(indices)), wide);
        builder.CreateCondBr(builder.CreateICmpUGE(later, count(2 * indices - 1)), wide, rest)
            ->setMetadata(LLVMContext::MD_loop, loop_properties());

        builder.SetInsertPoint(rest);
        builder.CreateCondBr(builder.CreateICmpULT(later, count(indices)), exit, body);
        for (PHINode &phi : body->phis()) {
            auto *first = cast<PHINode>(copies[0][&phi]);
            Value *next = copy_of(phi.getIncomingValueForBlock(body), indices - 1);
            first->addIncoming(phi.getIncomingValueForBlock(entry), entry);
            first->addIncoming(next, wide);
            phi.addIncoming(next, rest);
            if (!carried.contains(&phi)) ferry::hide_progress(*first, wide);
        }
        for (PHINode &phi : exit->phis())
            phi.addIncoming(copy_of(phi.getIncomingValueForBlock(body), indices - 1), rest);
        body->getTerminator()->setMetadata(LLVMContext::MD_loop, loop_properties());
    }

  private:
    // What a value gains from one index to the next, or null if that is not always the same.
    const SCEV *step_of(Value *value) {
        if (!evolution.isSCEVable(value->getType())) return nullptr;
        const auto *series = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(value));
        if (!series || series->getLoop() != &loop || !series->isAffine()) return nullptr;
        const SCEV *step = series->getStepRecurrence(evolution);
        return expander.isSafeToExpand(step) ? step : nullptr;
    }

    // Returns the number of trips after the first.
    Value *expand_steps_and_trips(Instruction *place) {
        for (Instruction &instruction : *body) {
            Value *value =
                isa<PHINode>(instruction) ? &instruction : getLoadStorePointerOperand(&instruction);
            if (const SCEV *step = value ? step_of(value) : nullptr)
                steps[value] = expander.expandCodeFor(step, nullptr, place);
        }
        return expander.expandCodeFor(evolution.getBackedgeTakenCount(&loop), nullptr, place);
    }

    Value *copy_of(Value *value, unsigned index) const {
        Value *copy = copies[index].lookup(value);
        return copy ? copy : value;
    }

    void copy(IRBuilder<> &builder, Instruction &instruction, unsigned index) {
        auto *phi = dyn_cast<PHINode>(&instruction);
        if (phi && index == 0) return;
        Value *result = nullptr;
        if (Value *step = index > 0 ? steps.lookup(&instruction) : nullptr) {
            Value *last = copy_of(&instruction, index - 1);
            result = last->getType()->isPointerTy() ? builder.CreatePtrAdd(last, step)
                                                    : builder.CreateAdd(last, step);
        } else if (phi) {
            result = copy_of(phi->getIncomingValueForBlock(body), index - 1);
        } else {
            Instruction *clone = builder.Insert(instruction.clone());
            for (Use &operand : clone->operands()) operand = copy_of(operand, index);
            result = clone;
        }
        copies[index][&instruction] = result;
    }

    // Sums keep their order, and so their rounding.
    void copy_body(IRBuilder<> &builder) {
        const auto all = make_range(body->begin(), body->getTerminator()->getIterator());
        for (Instruction &instruction : all)
            for (unsigned index = 0; index < indices; index++)
                if (!carried.contains(&instruction)) copy(builder, instruction, index);
        for (unsigned index = 0; index < indices; index++)
            for (Instruction &instruction : all)
                if (carried.contains(&instruction)) copy(builder, instruction, index);
    }

    // Neither loop is to be unrolled, or overlapped again.
    MDNode *loop_properties() const {
        LLVMContext &context = body->getContext();
        return makePostTransformationMetadata(
            context, nullptr, {},
            MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable")));
    }

    Loop &loop;
    ScalarEvolution &evolution;
    BasicBlock *body;
    unsigned indices;
    SCEVExpander expander;
    SmallPtrSet<const Value *, 8> carried; // What depends on the last index, other than by a step.
    DenseMap<Value *, Value *> steps;
    SmallVector<DenseMap<Value *, Value *>> copies; // For each index of the wide loop.
};

} // namespace

bool ferry::widen_loop(Loop &loop, ScalarEvolution &evolution, unsigned indices) {
    widener job(loop, evolution, indices);
    if (!job.is_possible()) return false;
    job.apply();
    return true;
}

void ferry::hide_progress(PHINode &index, BasicBlock *latch) {
    Type *type = index.getType();
    if (!type->isIntegerTy(64) || !Triple(index.getModule()->getTargetTriple()).isNVPTX()) return;
    IRBuilder<> builder(latch->getTerminator());
    CallInst *same = builder.CreateCall(
        InlineAsm::get(FunctionType::get(type, {type}, false), "", "=l,0", false),
        index.getIncomingValueForBlock(latch));
    same->setDoesNotAccessMemory();
    same->setDoesNotThrow();
    index.setIncomingValueForBlock(latch, same);
}
