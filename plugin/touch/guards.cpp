#include "guards.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
constexpr int deepest_choice = 6;

bool is_constant(const Value *value, bool truth) {
    const auto *constant = dyn_cast<ConstantInt>(value);
    return constant && constant->isOne() == truth;
}

// A division must not trap where the body would have avoided it.
bool can_repeat(const Instruction &instruction) {
    if (instruction.isIntDivRem()) {
        const auto *divisor = dyn_cast<ConstantInt>(instruction.getOperand(1));
        return divisor && divisor->getSExtValue() > 0;
    }
    return isa<BinaryOperator>(instruction) || isa<UnaryOperator>(instruction) ||
           isa<CastInst>(instruction) || isa<CmpInst>(instruction) || isa<SelectInst>(instruction);
}
} // namespace

guards::guards(flow &of, bool has_roots)
    : analysis(of), reads_roots(has_roots), builder(of.context.module.getContext()) {
    auto *type =
        FunctionType::get(builder.getInt32Ty(),
                          {builder.getPtrTy(), builder.getInt64Ty(), builder.getInt64Ty()}, false);
    function = Function::Create(type, GlobalValue::InternalLinkage, "ferry_impl_certainty",
                                of.context.module);
    function->addFnAttr(Attribute::NoInline);
    function->addFnAttr(Attribute::OptimizeNone);
    builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", function));
}

Value *guards::both(Value *a, Value *b) {
    if (is_constant(a, true) || is_constant(b, false) || a == b) return b;
    if (is_constant(b, true) || is_constant(a, false)) return a;
    return builder.CreateAnd(a, b);
}

Value *guards::any(Value *a, Value *b) {
    if (is_constant(a, false) || is_constant(b, true) || a == b) return b;
    if (is_constant(b, false) || is_constant(a, true)) return a;
    return builder.CreateOr(a, b);
}

guard guards::never() { return {builder.getFalse(), builder.getFalse()}; }
guard guards::either(guard a, guard b) { return {any(a.may, b.may), any(a.must, b.must)}; }

Value *guards::read(const place &at, Type *type) {
    const object *root = at.target;
    Value *start = root->value;
    if (!root->is_variable()) {
        if (!reads_roots) return nullptr;
        roots_read.insert(root->number);
        start = builder.CreateLoad(
            builder.getPtrTy(),
            builder.CreateConstGEP1_64(builder.getPtrTy(), function->getArg(0), root->number));
    }
    return builder.CreateAlignedLoad(
        type, builder.CreateConstGEP1_64(builder.getInt8Ty(), start, at.offset), Align(1));
}

Value *guards::work_out(Value *value, frame *within) {
    if (auto *parameter = dyn_cast<Argument>(value)) {
        const unsigned number = parameter->getArgNo();
        if (within->is_shared || parameter->hasByValAttr()) return nullptr;
        if (within->caller)
            return number < within->call->arg_size()
                       ? known(within->call->getArgOperand(number), within->caller)
                       : nullptr;
        object *root = analysis.roots[number];
        const bool is_scalar = root && parameter->getDereferenceableBytes() == 0;
        return is_scalar ? read({root}, value->getType()) : nullptr;
    }
    auto *instruction = cast<Instruction>(value);
    if (auto *load = dyn_cast<LoadInst>(instruction)) {
        const places from = analysis.places_of(load->getPointerOperand(), within);
        if (from.size() != 1 || within->is_shared || !load->isSimple()) return nullptr;
        const place source =
            analysis.unchanged_source(from[0], analysis.context.layout.size_of(load->getType()));
        return source.target ? read(source, load->getType()) : nullptr;
    }
    if (auto *hint = dyn_cast<IntrinsicInst>(instruction))
        return hint->getIntrinsicID() == Intrinsic::expect ? known(hint->getArgOperand(0), within)
                                                           : nullptr;
    if (!can_repeat(*instruction)) return nullptr;
    SmallVector<Value *, 3> operands;
    for (Value *operand : instruction->operands())
        if (!operands.emplace_back(known(operand, within))) return nullptr;
    if (auto *comparison = dyn_cast<CmpInst>(instruction))
        return builder.CreateCmp(comparison->getPredicate(), operands[0], operands[1]);
    if (auto *conversion = dyn_cast<CastInst>(instruction))
        return builder.CreateCast(conversion->getOpcode(), operands[0], value->getType());
    if (isa<SelectInst>(instruction))
        return builder.CreateSelect(operands[0], operands[1], operands[2]);
    return builder.CreateNAryOp(instruction->getOpcode(), operands);
}

// The value, if it is the same for every index and the launch can work it out; otherwise null.
Value *guards::known(Value *value, frame *within) {
    if (isa<Constant>(value)) return isa<UndefValue>(value) ? nullptr : value;
    const auto [old, is_new] = values.try_emplace({value, within}, nullptr);
    if (!is_new) return old->second;
    Value *result = work_out(value, within);
    if (result && (result->getType() != value->getType() || isa<UndefValue>(result)))
        result = nullptr;
    return values[{value, within}] = result;
}

guards::condition guards::on_edge(BasicBlock *from, BasicBlock *to, frame *within) {
    Instruction *last = from->getTerminator();
    if (last->getNumSuccessors() < 2) return {builder.getTrue(), true};
    Value *tested = known(last->getOperand(0), within);
    if (!tested) return {builder.getTrue(), flow_context::is_ferry_branch(*last)};
    if (auto *branch = dyn_cast<BranchInst>(last)) {
        if (branch->getSuccessor(0) == branch->getSuccessor(1)) return {builder.getTrue(), true};
        return {branch->getSuccessor(0) == to ? tested : builder.CreateNot(tested), true};
    }
    auto *choice = dyn_cast<SwitchInst>(last);
    if (!choice) return {builder.getTrue(), false};
    // The default is taken unless a case that leads elsewhere matches.
    const bool is_default = choice->getDefaultDest() == to;
    Value *matches = builder.getFalse();
    for (const auto &label : choice->cases())
        if ((label.getCaseSuccessor() == to) != is_default)
            matches = any(matches, builder.CreateICmpEQ(tested, label.getCaseValue()));
    return {is_default ? builder.CreateNot(matches) : matches, true};
}

// A block is reached through its immediate dominator: always, or else by one of its forward edges.
guards::condition guards::to_reach(BasicBlock *block, frame *within) {
    // While it is being worked out, a cycle of gotos finds this.
    const auto [old, is_new] =
        blocks.try_emplace({block, within}, condition{builder.getTrue(), false});
    if (!is_new) return old->second;
    FunctionAnalysisManager &analyses = analysis.context.analyses;
    const DominatorTree &tree = analyses.getResult<DominatorTreeAnalysis>(*within->function);
    condition result = {builder.getFalse(), true};
    if (block->isEntryBlock()) {
        if (within->caller && !within->is_shared)
            result = to_reach(within->call->getParent(), within->caller);
        else
            result = {builder.getTrue(), !within->is_shared};
    } else if (const DomTreeNode *node = tree.getNode(block)) {
        BasicBlock *above = node->getIDom()->getBlock();
        if (analyses.getResult<PostDominatorTreeAnalysis>(*within->function)
                .dominates(block, above))
            result = to_reach(above, within);
        else
            for (BasicBlock *from : predecessors(block)) {
                if (tree.dominates(block, from)) continue;
                const condition before = to_reach(from, within),
                                edge = on_edge(from, block, within);
                result = {any(result.holds, both(before.holds, edge.holds)),
                          result.is_complete && before.is_complete && edge.is_complete};
            }
    }
    return blocks[{block, within}] = result;
}

// When `address` leads into `target`, where it is chosen among several, as in `(a ? p : q)[i]`.
Value *guards::carries(Value *address, frame *within, const object *target, int depth) {
    const places all = analysis.places_of(address, within);
    const auto is_target = [&](const place &at) { return at.target == target; };
    if (none_of(all, is_target)) return builder.getFalse();
    if (all_of(all, is_target) || depth > deepest_choice) return builder.getTrue();
    if (auto *offset = dyn_cast<GetElementPtrInst>(address))
        return carries(offset->getPointerOperand(), within, target, depth + 1);
    if (auto *parameter = dyn_cast<Argument>(address);
        parameter && within->caller && !within->is_shared)
        return carries(within->call->getArgOperand(parameter->getArgNo()), within->caller, target,
                       depth + 1);
    if (auto *choice = dyn_cast<SelectInst>(address)) {
        Value *tested = known(choice->getCondition(), within);
        if (!tested) return builder.getTrue();
        return builder.CreateSelect(tested,
                                    carries(choice->getTrueValue(), within, target, depth + 1),
                                    carries(choice->getFalseValue(), within, target, depth + 1));
    }
    auto *merge = dyn_cast<PHINode>(address);
    if (!merge) return builder.getTrue();
    Value *result = builder.getFalse();
    for (unsigned n = 0; n < merge->getNumIncomingValues(); n++) {
        BasicBlock *from = merge->getIncomingBlock(n);
        Value *taken =
            both(to_reach(from, within).holds, on_edge(from, merge->getParent(), within).holds);
        result = any(result,
                     both(taken, carries(merge->getIncomingValue(n), within, target, depth + 1)));
    }
    return result;
}

guard guards::of(const event &access) {
    const condition reached = to_reach(access.instruction->getParent(), access.within);
    Value *may = both(reached.holds, carries(access.address, access.within, access.at.target, 0));
    // An address that a choice made may be another, whose value the analysis does not know.
    Value *start = access.address;
    while (auto *offset = dyn_cast<GetElementPtrInst>(start)) start = offset->getPointerOperand();
    const bool is_certain =
        reached.is_complete && access.kind != event::kinds::pass && !isa<PHINode>(start) &&
        !isa<SelectInst>(start) && !isa<MemIntrinsic>(access.instruction) &&
        (!access.within->caller || !isa<Argument>(start) || known(start, access.within)) &&
        analysis.places_of(access.address, access.within).size() == 1;
    return {may, is_certain ? may : builder.getFalse()};
}

bool guards::select_element(const place &source, guard &when) {
    Value *index = source.index ? known(source.index, source.index_frame) : nullptr;
    if (!index) {
        when.must = builder.getFalse();
        return false;
    }
    Value *is_chosen = builder.CreateICmpEQ(builder.CreateSExtOrTrunc(index, builder.getInt64Ty()),
                                            function->getArg(2));
    when = {both(when.may, is_chosen), both(when.must, is_chosen)};
    return true;
}

Function *guards::finish(ArrayRef<guard> uses) {
    Value *answer = builder.getInt32(0);
    for (const auto &[number, when] : enumerate(uses)) {
        if (isa<ConstantInt>(when.may) && isa<ConstantInt>(when.must)) continue;
        Value *own = builder.CreateAdd(builder.CreateZExt(when.may, builder.getInt32Ty()),
                                       builder.CreateZExt(when.must, builder.getInt32Ty()));
        answer = builder.CreateSelect(
            builder.CreateICmpEQ(function->getArg(1), builder.getInt64(number)), own, answer);
    }
    if (isa<Constant>(answer)) {
        roots_read.clear();
        function->eraseFromParent();
        return nullptr;
    }
    builder.CreateRet(answer);
    for (Instruction &instruction : make_early_inc_range(reverse(function->getEntryBlock())))
        if (instruction.use_empty() && !instruction.isTerminator()) instruction.eraseFromParent();
    return function;
}
