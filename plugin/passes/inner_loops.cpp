// Shortens the waits of a body's own loops that gather, as in `sum += value[k] * x[column[k]]`.
//
// Each trip waits for memory twice: for the index, and then for the element. Unrolling overlaps a
// few trips, but leaves a short row to its remainder, and cannot pass a branch.
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "../version.h"
#include "widen.h"

using namespace llvm;
using ferry::loop_body;

namespace {
constexpr unsigned batch = 4, largest_batched_body = 32;

bool leads_to_load(const Value &value, const Loop &loop, int depth = 6) {
    return depth > 0 && any_of(value.users(), [&](const User *user) {
               const auto *next = cast<Instruction>(user);
               return loop.contains(next) &&
                      (isa<LoadInst>(next) ||
                       (isa<CastInst, BinaryOperator, GetElementPtrInst>(next) &&
                        leads_to_load(*next, loop, depth - 1)));
           });
}

// The loads at the start of a trip that no store can change, and whose values are indices.
SmallVector<LoadInst *> find_index_loads(const loop_body &body) {
    const bool writes = any_of(body.loop.blocks(), [](const BasicBlock *block) {
        return any_of(*block, [](const Instruction &each) {
            return each.mayWriteToMemory() && !isAssumeLikeIntrinsic(&each);
        });
    });
    SmallVector<LoadInst *> found;
    for (Instruction *stream : body.streams)
        if (auto *load = dyn_cast<LoadInst>(stream);
            load && leads_to_load(*load, body.loop) &&
            (!writes || load->hasMetadata(LLVMContext::MD_invariant_load)))
            found.push_back(load);
    return found;
}

Value *expand_before_loop(const loop_body &body, const SCEV *value) {
    BasicBlock *entry = body.loop.getLoopPreheader();
    return SCEVExpander(FERRY_EXPANDER_ARGUMENTS(body.evolution, "ahead"))
        .expandCodeFor(value, nullptr, entry->getTerminator());
}

// A trip past the end can repeat an earlier one's loads, and have its results dropped.
bool can_batch(const loop_body &body) {
    BasicBlock *block = body.loop.getHeader();
    const auto is_harmless = [&](Instruction &each) {
        if (isa<LoadInst>(each)) return body.early.contains(&each);
        return isa<PHINode, BranchInst>(each) || isa<DbgInfoIntrinsic>(each) ||
               (!each.mayReadFromMemory() && isSafeToSpeculativelyExecute(&each));
    };
    const auto is_carried = [&](PHINode &result) {
        return any_of(block->phis(), [&](PHINode &phi) {
            return !body.step_of(&phi) &&
                   phi.getIncomingValueForBlock(block) == result.getIncomingValueForBlock(block);
        });
    };
    return body.loop.getNumBlocks() == 1 && body.size <= largest_batched_body &&
           body.cost <= largest_batched_body && all_of(*block, is_harmless) &&
           all_of(body.loop.getExitBlock()->phis(), is_carried);
}

Value *advance(IRBuilder<> &builder, Value *value, Value *step) {
    return value->getType()->isPointerTy() ? builder.CreatePtrAdd(value, step)
                                           : builder.CreateAdd(value, step);
}

// Makes each trip a batch of several, of which the last may be partly empty.
void batch_trips(const loop_body &body) {
    BasicBlock *block = body.loop.getHeader(), *entry = body.loop.getLoopPreheader(),
               *exit = body.loop.getExitBlock();
    const SmallVector<PHINode *> phis(make_pointer_range(block->phis()));
    const SmallVector<Instruction *> work(make_pointer_range(
        make_range(block->getFirstNonPHIIt(), block->getTerminator()->getIterator())));
    DenseMap<Value *, Value *> steps;
    for (PHINode *phi : phis)
        if (const SCEV *step = body.step_of(phi)) steps[phi] = expand_before_loop(body, step);
    for (Instruction *stream : body.streams) {
        Value *address = getLoadStorePointerOperand(stream);
        steps[address] = expand_before_loop(body, body.step_of(address));
    }
    Value *later_trips = expand_before_loop(body, body.evolution.getBackedgeTakenCount(&body.loop));
    PHINode *left = IRBuilder<>(&block->front()).CreatePHI(later_trips->getType(), 2);
    Instruction *back = block->getTerminator();
    IRBuilder<> builder(back);
    const auto remain = [&](unsigned trips) {
        return builder.CreateICmpUGE(left, ConstantInt::get(left->getType(), trips));
    };

    // The loads of all trips come first. A stream's address follows from that of the first trip.
    ValueToValueMapTy maps[batch];
    const auto repeat = [&](Instruction *instruction, unsigned n) {
        Instruction *copy = builder.Insert(instruction->clone());
        RemapInstruction(copy, maps[n],
                         RemapFlags(+RF_NoModuleLevelChanges | +RF_IgnoreMissingLocals));
        maps[n][instruction] = copy;
        return copy;
    };
    const auto in_trip = [&](Value *first, unsigned n) {
        Value *distance =
            builder.CreateMul(steps[first], ConstantInt::get(steps[first]->getType(), n));
        return advance(
            builder, first,
            builder.CreateSelect(remain(n), distance, Constant::getNullValue(distance->getType())));
    };
    for (PHINode *phi : phis)
        for (unsigned n = 1; n < batch && steps.contains(phi); n++) maps[n][phi] = in_trip(phi, n);
    for (Instruction *instruction : work) {
        if (!body.early.contains(instruction)) continue;
        builder.SetInsertPoint(instruction->getNextNode());
        for (unsigned n = 1; n < batch; n++) {
            Value *address = body.streams.contains(instruction)
                                 ? in_trip(getLoadStorePointerOperand(instruction), n)
                                 : nullptr;
            Instruction *copy = repeat(instruction, n);
            if (address) copy->setOperand(0, address);
        }
    }

    builder.SetInsertPoint(back);
    DenseMap<Value *, Value *> next; // For each phi, its value after the trips so far.
    for (PHINode *phi : phis) next[phi] = phi->getIncomingValueForBlock(block);
    for (unsigned n = 1; n < batch; n++) {
        for (PHINode *phi : phis)
            if (!steps.contains(phi)) maps[n][phi] = next[phi];
        for (Instruction *instruction : work)
            if (!body.early.contains(instruction)) repeat(instruction, n);
        for (PHINode *phi : phis) {
            Value *original = phi->getIncomingValueForBlock(block),
                  *copy = maps[n].lookup(original);
            next[phi] = steps.contains(phi)
                            ? advance(builder, next[phi], steps[phi])
                            : builder.CreateSelect(remain(n), copy ? copy : original, next[phi]);
        }
    }
    for (PHINode &result : exit->phis())
        for (PHINode *phi : phis)
            if (!steps.contains(phi) &&
                result.getIncomingValueForBlock(block) == phi->getIncomingValueForBlock(block))
                result.setIncomingValueForBlock(block, next[phi]);
    for (PHINode *phi : phis) phi->setIncomingValueForBlock(block, next[phi]);
    left->addIncoming(later_trips, entry);
    left->addIncoming(builder.CreateSub(left, ConstantInt::get(left->getType(), batch)), block);
    builder.CreateCondBr(remain(batch), block, exit)
        ->setMetadata(LLVMContext::MD_loop, ferry::final_loop_properties(block->getContext()));
    back->eraseFromParent();
}
} // namespace

// The last trip loads its own values again.
void ferry::load_ahead(const loop_body &body, ArrayRef<LoadInst *> loads) {
    BasicBlock *header = body.loop.getHeader(), *entry = body.loop.getLoopPreheader(),
               *latch = body.loop.getLoopLatch();
    SmallVector<std::pair<Value *, Value *>> places; // The first address of each, and its step.
    for (LoadInst *load : loads) {
        const auto *series =
            cast<SCEVAddRecExpr>(body.evolution.getSCEV(load->getPointerOperand()));
        places.emplace_back(expand_before_loop(body, series->getStart()),
                            expand_before_loop(body, series->getStepRecurrence(body.evolution)));
    }
    Value *later_trips = expand_before_loop(body, body.evolution.getBackedgeTakenCount(&body.loop));
    IRBuilder<> builder(header, header->begin());
    PHINode *left = builder.CreatePHI(later_trips->getType(), 2);
    builder.SetInsertPoint(header, header->getFirstNonPHIIt());
    Value *goes_on = builder.CreateIsNotNull(left);
    left->addIncoming(later_trips, entry);
    left->addIncoming(builder.CreateSub(left, ConstantInt::get(left->getType(), 1)), latch);
    for (const auto &[load, place] : zip(loads, places)) {
        PHINode *value = IRBuilder<>(header, header->begin()).CreatePHI(load->getType(), 2);
        load->replaceAllUsesWith(value);
        Instruction *first = IRBuilder<>(entry->getTerminator()).Insert(load->clone());
        first->setOperand(0, place.first);
        builder.SetInsertPoint(load);
        Value *step = builder.CreateSelect(goes_on, place.second,
                                           Constant::getNullValue(place.second->getType()));
        load->setOperand(0, builder.CreatePtrAdd(load->getPointerOperand(), step));
        value->addIncoming(first, entry);
        value->addIncoming(load, latch);
    }
}

void ferry::hasten_inner_loop(const loop_body &body) {
    const SmallVector<LoadInst *> indices = find_index_loads(body);
    if (indices.empty() || !can_widen(body)) return;
    if (!can_batch(body))
        load_ahead(body, indices);
    else if (body.evolution.getSmallConstantTripCount(&body.loop) == 0)
        batch_trips(body);
}
