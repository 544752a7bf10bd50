// Makes the emulated pass as strict as a GPU's: in what it may touch, and in what it may link.
// lib/backend/emulated/memory.h has the other half.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/TargetParser/Triple.h>

#include "../device/functions.h"
#include "layout.h"
#include "touch.h"

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
constexpr StringRef spelling_kind = "ferry.pointer";

bool is_emulated(const Module &module) {
    return module.getModuleFlag("openmp-device") && Triple(module.getTargetTriple()).isX86();
}

bool is_in_gpu_runtime(StringRef name) {
    if (name.starts_with("__ctype") || name.starts_with("__isoc") || name == "__errno_location" ||
        (name.ends_with("printf_chk") && name != "__printf_chk"))
        return false;
    return is_reserved(name) || exists_on_devices(name) || name == "printf" || name == "malloc" ||
           name == "free" || name.starts_with("ompx_");
}

// How the source spells the variable at `address`, in unoptimised code. Empty if it is not plain.
std::string spell(const Value *address, int depth) {
    if (isa<AllocaInst>(address) || isa<GlobalVariable>(address) || isa<Argument>(address))
        return is_reserved(address->getName()) ? "" : address->getName().split('.').first.str();
    const auto *step = dyn_cast<GetElementPtrInst>(address);
    if (!step || depth > 8) return "";
    const auto *load = dyn_cast<LoadInst>(step->getPointerOperand());
    const std::string base =
        spell(load ? load->getPointerOperand() : step->getPointerOperand(), depth + 1);
    if (base.empty() || step->getName().starts_with("arraydecay")) return base;
    if (!step->getSourceElementType()->isStructTy() || step->getNumIndices() != 2)
        return base + "[]";
    return base + (load ? "->" : ".") + step->getName().rtrim("0123456789").str();
}

// The operands through which `instruction` touches memory, or that lead to the code that it calls.
SmallVector<Use *, 2> followed_operands(Instruction &instruction) {
    if (isa<LoadInst>(instruction) && instruction.hasMetadata(LLVMContext::MD_nosanitize))
        return {};
    if (isa<StoreInst>(instruction)) return {&instruction.getOperandUse(1)};
    if (isa<LoadInst>(instruction) || isa<AtomicRMWInst>(instruction) ||
        isa<AtomicCmpXchgInst>(instruction))
        return {&instruction.getOperandUse(0)};
    auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || call->isInlineAsm()) return {};
    SmallVector<Use *, 2> operands;
    if (call->isIndirectCall()) operands.push_back(&call->getCalledOperandUse());
    const Function *callee = call->getCalledFunction();
    const StringRef name = callee && callee->isDeclaration() ? callee->getName() : "";
    const bool is_library = isa<AnyMemIntrinsic>(call) || exists_on_devices(name) ||
                            name == "bcmp" || name.starts_with("__atomic") ||
                            name.starts_with("llvm.masked");
    for (Use &operand : call->args())
        if (operand->getType()->isPointerTy() &&
            (is_library || call->isByValArgument(operand.getOperandNo())))
            operands.push_back(&operand);
    return operands;
}

bool is_surely_in_reach(const Value *address) {
    const Value *start = getUnderlyingObject(address);
    if (const auto *parameter = dyn_cast<Argument>(start)) return parameter->hasByValAttr();
    if (const auto *call = dyn_cast<CallBase>(start))
        return call->getIntrinsicID() == Intrinsic::threadlocal_address ||
               call->getCalledOperand()->getName() == "ferry_impl_emulated_self";
    return isa<AllocaInst>(start) || isa<GlobalValue>(start);
}

class instrumenter {
  public:
    explicit instrumenter(Module &of) : module(of), builder(of.getContext()) {}

    void check(Use &operand) {
        auto *instruction = cast<Instruction>(operand.getUser());
        const auto *call = dyn_cast<CallBase>(instruction);
        builder.SetInsertPoint(instruction);
        Value *address = operand.get();
        if (auto *copy = dyn_cast<AnyMemIntrinsic>(instruction)) // No byte, no access.
            address =
                builder.CreateSelect(builder.CreateIsNull(copy->getLength()), text(""), address);
        const MDNode *spelling = instruction->getMetadata(spelling_kind);
        Type *pointer = builder.getPtrTy();
        const FunctionCallee checker = module.getOrInsertFunction(call && call->isCallee(&operand)
                                                                      ? "ferry_impl_emulated_callee"
                                                                      : "ferry_impl_emulated_reach",
                                                                  pointer, pointer, pointer);
        operand.set(builder.CreateCall(
            checker, {address, spelling ? text(cast<MDString>(spelling->getOperand(0))->getString())
                                        : Constant::getNullValue(pointer)}));
    }

  private:
    Constant *text(StringRef words) {
        Constant *&known = texts[words];
        if (!known) known = builder.CreateGlobalString(words, ".ferry.text", 0, &module);
        return known;
    }

    Module &module;
    IRBuilder<> builder;
    StringMap<Constant *> texts;
};
} // namespace

// The linker must find a hidden or protected symbol in the image itself, and not in a shared
// library.
void ferry::prepare_emulated_code(Module &module) {
    if (!is_emulated(module)) return;
    for (GlobalVariable &variable : module.globals())
        if (variable.isDeclaration() && is_program_variable(variable))
            variable.setVisibility(GlobalValue::ProtectedVisibility);
    for (Function &function : module) {
        if (function.isDeclaration() && !is_in_gpu_runtime(function.getName()))
            function.setVisibility(GlobalValue::HiddenVisibility);
        for (Instruction &instruction : instructions(function)) {
            const SmallVector<Use *, 2> operands = followed_operands(instruction);
            const auto *load = operands.size() == 1
                                   ? dyn_cast<LoadInst>(getUnderlyingObject(operands[0]->get()))
                                   : nullptr;
            const std::string spelling = load ? spell(load->getPointerOperand(), 0) : "";
            if (!spelling.empty())
                instruction.setMetadata(
                    spelling_kind,
                    MDNode::get(module.getContext(), MDString::get(module.getContext(), spelling)));
        }
    }
}

void ferry::check_emulated_accesses(Module &module) {
    if (!is_emulated(module)) return;
    SmallVector<Use *> operands;
    for (Function &function : module)
        for (Instruction &instruction : instructions(function))
            for (Use *operand : followed_operands(instruction))
                if (!is_surely_in_reach(operand->get())) operands.push_back(operand);
    instrumenter checks(module);
    for (Use *operand : operands) checks.check(*operand);
    for (const StringRef name : {"malloc", "free"})
        if (Function *function = module.getFunction(name); function && function->isDeclaration())
            function->setName("ferry_impl_emulated_" + name);
}
