// The copies of functions that the analysis reads, and what each function mentions.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "flow.h"

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
constexpr StringRef ferry_branch = "ferry.branch";

// Whether an unoptimised condition reads only Ferry's own variables.
bool is_ferry_condition(const Value *value, int depth) {
    if (isa<AllocaInst>(value) || isa<Argument>(value) || isa<GlobalValue>(value))
        return is_reserved(value->getName());
    const auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction) return true;
    if (const auto *call = dyn_cast<CallBase>(instruction))
        return is_reserved(call->getCalledOperand()->getName());
    return depth < 16 &&
           all_of(
               instruction->operands(),
               [&](const Value *operand) { return is_ferry_condition(operand, depth + 1); });
}

void tag_ferry_branches(Function &copy) {
    for (BasicBlock &block : copy) {
        Instruction *last = block.getTerminator();
        if (last->getNumSuccessors() > 1 && is_ferry_condition(last->getOperand(0), 0))
            last->setMetadata(ferry_branch, MDNode::get(copy.getContext(), {}));
    }
}

// Adds the functions and variables in `constant`, and those that a constant's value leads to.
void add_globals(Constant *constant, SetVector<Constant *> &found) {
    if (isa<ConstantData>(constant)) return;
    if (isa<GlobalValue>(constant) && !found.insert(constant)) return;
    if (auto *variable = dyn_cast<GlobalVariable>(constant)) {
        if (variable->hasInitializer() &&
            (variable->isConstant() || !is_program_variable(*variable)))
            add_globals(variable->getInitializer(), found);
    } else if (!isa<GlobalValue>(constant)) {
        for (Value *operand : constant->operands())
            if (auto *part = dyn_cast<Constant>(operand)) add_globals(part, found);
    }
}
} // namespace

flow_context::flow_context(Module &of, FunctionAnalysisManager &with)
    : module(of), analyses(with), layout(of) {}

flow_context::~flow_context() {
    for (const auto &[function, copy] : copies) {
        analyses.clear(*copy, copy->getName());
        copy->eraseFromParent();
    }
}

Function *flow_context::copy_of(Function &function) {
    Function *&copy = copies[&function];
    if (copy) return copy;
    ValueToValueMapTy values;
    copy = CloneFunction(&function, values);
    tag_ferry_branches(*copy);
    analyses.invalidate(*copy, SROAPass(SROAOptions::PreserveCFG).run(*copy, analyses));
    return copy;
}

ArrayRef<Instruction *> flow_context::steps_of(Function &copy) {
    std::vector<Instruction *> &list = steps[&copy];
    if (!list.empty()) return list;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&copy))
        for (Instruction &instruction : *block) {
            const Type *type = instruction.getType();
            if (instruction.isLifetimeStartOrEnd() || instruction.isDebugOrPseudoInst()) continue;
            if (instruction.mayReadOrWriteMemory() || isa<CallBase>(instruction) ||
                isa<ReturnInst>(instruction) || type->isPointerTy() || type->isIntegerTy(64) ||
                type->isAggregateType())
                list.push_back(&instruction);
        }
    return list;
}

bool flow_context::is_ferry_branch(const Instruction &branch) {
    return branch.getMetadata(ferry_branch);
}

bool flow_context::is_foreign(Function &function) {
    LibFunc known;
    return function.isDeclaration() && !is_reserved(function.getName()) &&
           !analyses.getResult<TargetLibraryAnalysis>(function).getLibFunc(function, known);
}

const mentions &flow_context::mentions_of(Function &function) {
    const auto [entry, is_new] = closures.try_emplace(&function);
    mentions &all = entry->second;
    if (!is_new) return all;
    SetVector<Function *> reached;
    reached.insert(&function);
    for (size_t n = 0; n < reached.size(); n++) {
        Function *next = reached[n];
        if (is_foreign(*next)) all.foreign.insert(next);
        all.has_hidden_calls |=
            next->getName().contains("omp_outlined") || next->getName().contains("omp_task_entry");
        if (!is_reserved(next->getName()) && next->hasAddressTaken()) all.addressed.insert(next);
        all.has_team_loop |= next->getName().starts_with("ferry_impl_team");
        const auto [own, is_unread] = operands.try_emplace(next);
        if (is_unread)
            for (Instruction &instruction : instructions(*next))
                for (Value *operand : instruction.operands())
                    if (auto *constant = dyn_cast<Constant>(operand))
                        add_globals(constant, own->second);
        for (Constant *global : own->second) {
            if (auto *callee = dyn_cast<Function>(global)) reached.insert(callee);
            auto *variable = dyn_cast<GlobalVariable>(global);
            if (variable && is_program_variable(*variable)) all.variables.insert(variable);
        }
    }
    return all;
}
