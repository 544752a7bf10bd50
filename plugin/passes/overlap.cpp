// A GPU thread that takes several indices waits for each one's loads in turn, because a compiler
// must assume that the last index's stores changed them. That leaves too few loads in flight for a
// body that reads little. This chooses the marked loops whose indices can overlap, and how many.
//
// `#pragma clang loop vectorize(assume_safety)` cannot serve. It makes the indices share a body's
// local arrays, multiplies the registers of a heavy body, and works out each address afresh.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "passes.h"
#include "widen.h"

using namespace llvm;

namespace {
// FERRY_IMPL_INDEPENDENT, in impl/walk.h.
constexpr StringRef mark_name = "llvm.loop.pipeline.initiationinterval";
constexpr uint64_t mark_value = 0xfe44;
constexpr StringRef overlap_attribute = "ferry-overlap";

// With about 2000 threads on a multiprocessor, this many bytes for each fill the way to memory.
// More cost registers, and were slower.
constexpr uint64_t bytes_in_flight = 32;
constexpr unsigned most_indices = 8, most_instructions = 256;

bool is_simple_access(const Instruction &instruction) {
    if (const auto *load = dyn_cast<LoadInst>(&instruction)) return load->isSimple();
    const auto *store = dyn_cast<StoreInst>(&instruction);
    return store && store->isSimple();
}

// Within a global or a captured struct, or behind a pointer that the host gave the kernel.
bool comes_from_outside(const Value *address) {
    const Value *object = getUnderlyingObject(address);
    if (const auto *load = dyn_cast<LoadInst>(object))
        if (const auto *holder = dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand())))
            return ferry::is_captured_struct(*holder);
    return isa<Argument, GlobalVariable>(object);
}

// A variable that is still in memory here would be one for all the overlapped indices.
bool may_use_local_memory(const BasicBlock &body) {
    const auto is_variable = [](const Instruction &other) { return isa<AllocaInst>(other); };
    const auto is_doubtful = [](const Instruction &other) {
        const Value *address = getLoadStorePointerOperand(&other);
        return address && !comes_from_outside(address);
    };
    return any_of(body, is_doubtful) && any_of(instructions(*body.getParent()), is_variable);
}

// 1 if the body is better left as it is.
unsigned indices_to_overlap(const BasicBlock &body) {
    const DataLayout &layout = body.getModule()->getDataLayout();
    uint64_t loaded = 0;
    unsigned size = 0;
    for (const Instruction &instruction : body.instructionsWithoutDebug()) {
        if (!is_simple_access(instruction) &&
            (instruction.mayReadFromMemory() || instruction.mayHaveSideEffects()))
            return 1;
        if (isa<LoadInst>(instruction)) loaded += layout.getTypeStoreSize(instruction.getType());
        size++;
    }
    unsigned indices = 1;
    while (loaded > 0 && 2 * indices <= most_indices && 2 * indices * loaded <= bytes_in_flight &&
           2 * indices * size <= most_instructions)
        indices *= 2;
    return indices;
}

// Where a loop asks to be unrolled, Clang keeps the mark for the loop that comes of that.
bool is_marked_loop(const Loop &loop) {
    MDNode *properties = findOptionMDForLoop(&loop, "llvm.loop.unroll.followup_all");
    properties = properties ? dyn_cast<MDNode>(properties->getOperand(1)) : loop.getLoopID();
    const MDNode *hint = findOptionMDForLoopID(properties, mark_name);
    return hint && mdconst::extract<ConstantInt>(hint->getOperand(1))->equalsInt(mark_value);
}

bool has_no_branches(const Loop &loop) { return loop.getNumBlocks() == 1 && loop.getExitBlock(); }

// A scan asks to be unrolled for the sake of its first pass. LLVM may decline to unroll the final
// one, whose length is not known, and the offload linker would then warn.
void drop_request_to_unroll(Loop &loop) {
    loop.setLoopID(makePostTransformationMetadata(loop.getHeader()->getContext(), loop.getLoopID(),
                                                  {"llvm.loop.unroll.enable"}, {}));
}

void rewrite_loop(Loop &loop, ScalarEvolution &evolution) {
    BasicBlock *header = loop.getHeader(), *latch = loop.getLoopLatch();
    SmallVector<PHINode *> counters;
    for (PHINode &phi : header->phis())
        if (evolution.isSCEVable(phi.getType()) && isa<SCEVAddRecExpr>(evolution.getSCEV(&phi)))
            counters.push_back(&phi);

    if (evolution.getSmallConstantTripCount(&loop) == 0) drop_request_to_unroll(loop);
    const unsigned indices =
        has_no_branches(loop) && !may_use_local_memory(*header) ? indices_to_overlap(*header) : 1;
    if (indices > 1 && ferry::widen_loop(loop, evolution, indices))
        header->getParent()->addFnAttr(overlap_attribute, std::to_string(indices));
    for (PHINode *counter : counters) ferry::hide_progress(*counter, latch);
}
} // namespace

// Each change spoils the analyses, so the loops are found one at a time.
bool ferry::overlap_indices(Function &kernel, FunctionAnalysisManager &analyses) {
    SmallPtrSet<const BasicBlock *, 4> seen;
    const auto is_next = [&](const Loop *loop) {
        return is_marked_loop(*loop) && seen.insert(loop->getHeader()).second;
    };
    for (;; analyses.invalidate(kernel, PreservedAnalyses::none())) {
        LoopInfo &nest = analyses.getResult<LoopAnalysis>(kernel);
        const SmallVector<Loop *, 4> loops = nest.getLoopsInPreorder();
        const auto *next = find_if(loops, is_next);
        if (next == loops.end()) return !seen.empty();
        ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
        DominatorTree &dominators = analyses.getResult<DominatorTreeAnalysis>(kernel);
        simplifyLoop(*next, &dominators, &nest, &evolution, nullptr, nullptr, false);
        formLCSSA(**next, dominators, &nest, &evolution);
        if ((*next)->isLoopSimplifyForm()) rewrite_loop(**next, evolution);
    }
}

unsigned ferry::overlap_of(const Function &kernel) {
    return kernel.getFnAttributeAsParsedInteger(overlap_attribute, 1);
}
