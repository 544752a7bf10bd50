// Ferry's loop hints are requests, and its flags silence the compiler about those that it cannot
// meet. Under -flto the linker would try them again, and warn. So they are used up beforehand.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>

#include "passes.h"

using namespace llvm;

namespace {
bool is_demand(const Metadata *property) {
    const auto *node = dyn_cast_or_null<MDNode>(property);
    const auto *name =
        node && node->getNumOperands() > 0 ? dyn_cast<MDString>(node->getOperand(0)) : nullptr;
    if (!name) return false;
    if (name->getString() == "llvm.loop.vectorize.enable")
        return mdconst::extract<ConstantInt>(node->getOperand(1))->isOne();
    return name->getString() == "llvm.loop.unroll.full" ||
           name->getString() == "llvm.loop.unroll.enable";
}

bool has_demand(const BasicBlock &block) {
    const MDNode *loop = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
    return loop && any_of(loop->operands(), is_demand);
}

// The first operand of a loop's metadata is the node itself.
MDNode *without_demands(const MDNode &loop) {
    SmallVector<Metadata *> kept;
    for (Metadata *property : loop.operands())
        if (!is_demand(property)) kept.push_back(property);
    MDNode *changed = MDNode::getDistinct(loop.getContext(), kept);
    changed->replaceOperandWith(0, changed);
    return changed;
}
} // namespace

bool ferry::use_up_hints(Function &function, FunctionAnalysisManager &analyses) {
    // Clang gives this flag to a module that the linker will optimise.
    if (!function.getParent()->getModuleFlag("EnableSplitLTOUnit") || none_of(function, has_demand))
        return false;
    // ThinLTO has not vectorised yet, and only the hint allows a floating-point sum to be
    // reordered.
    analyses.invalidate(function, LoopVectorizePass({true, true}).run(function, analyses));
    DenseMap<const MDNode *, MDNode *> replaced;
    for (BasicBlock &block : function) {
        if (!has_demand(block)) continue;
        const MDNode *loop = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
        MDNode *&changed = replaced[loop];
        if (!changed) changed = without_demands(*loop);
        block.getTerminator()->setMetadata(LLVMContext::MD_loop, changed);
    }
    return true;
}
