// Does for a CUDA-style kernel on NVIDIA what nvcc does, and programs are written to expect: it
// reads what the kernel never writes through the read-only cache, and it unrolls inner loops.
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "passes.h"

using namespace llvm;

namespace {
constexpr unsigned shared_memory = 3, longest_unrolled_body = 60;

// Barriers, shuffles and fences count as writes, but have no address to write to.
bool may_write_global_memory(const Instruction &instruction) {
    if (!instruction.mayWriteToMemory()) return false;
    if (const auto *call = dyn_cast<CallBase>(&instruction))
        return !isa<IntrinsicInst>(call) ||
               any_of(call->args(), [](const Use &each) { return each->getType()->isPointerTy(); });
    const Value *address = isa<StoreInst>(instruction)   ? instruction.getOperand(1)
                           : isa<FenceInst>(instruction) ? nullptr
                                                         : instruction.getOperand(0);
    return !address ||
           getUnderlyingObject(address, 0)->getType()->getPointerAddressSpace() != shared_memory;
}

// A copy of a vector type becomes a load and a store, so that the load can be marked.
void split_copy(MemCpyInst &copy) {
    constexpr uint64_t widest = 16;
    const auto *length = dyn_cast<ConstantInt>(copy.getLength());
    if (copy.isVolatile() || !length || length->getZExtValue() != widest ||
        copy.getSourceAlign().valueOrOne() < widest || copy.getDestAlign().valueOrOne() < widest)
        return;
    IRBuilder<> builder(&copy);
    LoadInst *load = builder.CreateAlignedLoad(FixedVectorType::get(builder.getInt32Ty(), 4),
                                               copy.getRawSource(), Align(widest));
    load->setAAMetadata(copy.getAAMetadata());
    builder.CreateAlignedStore(load, copy.getRawDest(), Align(widest))
        ->setAAMetadata(copy.getAAMetadata());
    copy.eraseFromParent();
}

bool reads_what_the_host_gave(const LoadInst &load) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(load.getPointerOperand(), objects, nullptr, 0);
    return load.isSimple() &&
           all_of(objects, [](const Value *object) { return ferry::comes_from_host(*object); });
}

// What `__restrict__` promises of an inlined function's parameters holds for one call only.
void mark_read_only_loads(Function &kernel, AAResults &aliases, const LoopInfo &loops) {
    constexpr size_t most_questions = 100000;
    SmallVector<const Instruction *> writers;
    SmallVector<LoadInst *> loads;
    bool trusts_scopes = true;
    for (Instruction &instruction : instructions(kernel)) {
        if (may_write_global_memory(instruction)) writers.push_back(&instruction);
        if (auto *load = dyn_cast<LoadInst>(&instruction); load && reads_what_the_host_gave(*load))
            loads.push_back(load);
        trusts_scopes &=
            !isa<NoAliasScopeDeclInst>(instruction) || !loops.getLoopFor(instruction.getParent());
    }
    if (writers.size() * loads.size() > most_questions) return;
    BatchAAResults batch(aliases);
    batch.enableCrossIterationMode();
    for (LoadInst *load : loads) {
        AAMDNodes scopes;
        if (trusts_scopes) {
            scopes.Scope = load->getMetadata(LLVMContext::MD_alias_scope);
            scopes.NoAlias = load->getMetadata(LLVMContext::MD_noalias);
        }
        const auto anywhere = MemoryLocation::getBeforeOrAfter(load->getPointerOperand(), scopes);
        if (none_of(writers, [&](const Instruction *writer) {
                return isModSet(batch.getModRefInfo(writer, anywhere));
            }))
            load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(kernel.getContext(), {}));
    }
}

// A loop whose count needs a division, as that over a grid does, seldom makes enough trips to pay.
unsigned unroll_count(const Loop &loop, ScalarEvolution &evolution) {
    if (!loop.isInnermost() || hasUnrollTransformation(&loop) != TM_Unspecified) return 0;
    const SCEV *count = evolution.getBackedgeTakenCount(&loop);
    const auto is_division = [](const SCEV *part) {
        return isa<SCEVUDivExpr>(part) && !isa<SCEVConstant>(cast<SCEVUDivExpr>(part)->getRHS());
    };
    if (isa<SCEVCouldNotCompute>(count) || SCEVExprContains(count, is_division)) return 0;
    size_t size = 0;
    bool loads = false;
    for (const BasicBlock *block : loop.blocks()) {
        size += block->sizeWithoutDebug();
        loads |= any_of(*block, IsaPred<LoadInst>);
    }
    if (!loads || size > longest_unrolled_body) return 0;
    const bool is_short = size <= longest_unrolled_body / 3;
    return !is_short ? 4 : isa<SCEVConstant>(count) ? 16 : 8;
}

// A count that comes from an argument may still become a constant, when its function is inlined.
bool counts_at_run_time(const Loop &loop, const Loop &outer, ScalarEvolution &evolution) {
    const SCEV *count = evolution.getBackedgeTakenCount(&loop);
    return !isa<SCEVCouldNotCompute>(count) && evolution.isLoopInvariant(count, &outer) &&
           SCEVExprContains(count, [](const SCEV *part) {
               const auto *unknown = dyn_cast<SCEVUnknown>(part);
               return unknown && isa<CallBase>(unknown->getValue());
           });
}
} // namespace

// Copies of a loop that stays a loop save nothing, and their addresses all take registers at once.
bool ferry::keep_nests_rolled(Function &function, FunctionAnalysisManager &analyses) {
    if (!function.getParent()->getModuleFlag(cuda_source_attribute)) return false;
    ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    bool changed = false;
    for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
        if (hasUnrollTransformation(loop) != TM_Unspecified ||
            none_of(loop->getLoopsInPreorder(), [&](const Loop *inner) {
                return inner != loop && counts_at_run_time(*inner, *loop, evolution);
            }))
            continue;
        loop->setLoopAlreadyUnrolled();
        changed = true;
    }
    return changed;
}

bool ferry::tune_cuda_kernel(Function &kernel, FunctionAnalysisManager &analyses) {
    if (!kernel.hasFnAttribute(bounds_attribute) ||
        !Triple(kernel.getParent()->getTargetTriple()).isNVPTX())
        return false;
    const LoopInfo &loops = analyses.getResult<LoopAnalysis>(kernel);
    for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
        if (auto *copy = dyn_cast<MemCpyInst>(&instruction)) split_copy(*copy);
    mark_read_only_loads(kernel, analyses.getResult<AAManager>(kernel), loops);
    ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
    for (Loop *loop : loops.getLoopsInPreorder())
        if (const unsigned count = unroll_count(*loop, evolution))
            addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
    return true;
}
