// Makes NVIDIA's atomics as cheap as CUDA's.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include "passes.h"

using namespace llvm;

namespace {
constexpr unsigned global_memory = 1;

// The rest of the name of PTX's `red` for this operation, but for its width. Empty if it has none.
StringRef reduction_for(AtomicRMWInst::BinOp operation) {
    constexpr std::pair<AtomicRMWInst::BinOp, StringRef> names[] = {
        {AtomicRMWInst::Add, "add.u"}, {AtomicRMWInst::FAdd, "add.f"},
        {AtomicRMWInst::Min, "min.s"}, {AtomicRMWInst::UMin, "min.u"},
        {AtomicRMWInst::Max, "max.s"}, {AtomicRMWInst::UMax, "max.u"},
        {AtomicRMWInst::And, "and.b"}, {AtomicRMWInst::Or, "or.b"},
        {AtomicRMWInst::Xor, "xor.b"}};
    for (const auto &[each, name] : names)
        if (each == operation) return name;
    return {};
}
} // namespace

// An atomic asks which memory it is in; see FERRY_IMPL_DEVICE_ATOMIC. The host cannot give shared.
bool ferry::place_atomics(Function &kernel) {
    if (!kernel.getName().starts_with(kernel_prefix) || kernel.hasLocalLinkage()) return false;
    bool changed = false;
    for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
        auto *question = dyn_cast<IntrinsicInst>(&instruction);
        if (!question || question->getIntrinsicID() != Intrinsic::nvvm_isspacep_shared ||
            !comes_from_host(*question->getArgOperand(0)))
            continue;
        question->replaceAllUsesWith(ConstantInt::getFalse(kernel.getContext()));
        question->eraseFromParent();
        changed = true;
    }
    return changed;
}

// In relocatable code ptxas has memory answer every atomic, though nothing reads the answer.
bool ferry::drop_atomic_results(Function &function) {
    if (!Triple(function.getParent()->getTargetTriple()).isNVPTX()) return false;
    bool changed = false;
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
        auto *atomic = dyn_cast<AtomicRMWInst>(&instruction);
        if (!atomic || !atomic->use_empty() || atomic->getPointerAddressSpace() != global_memory ||
            atomic->getOrdering() != AtomicOrdering::Monotonic)
            continue;
        Type *type = atomic->getType();
        const StringRef name = reduction_for(atomic->getOperation());
        const StringRef operand = type->isFloatTy()       ? "f"
                                  : type->isDoubleTy()    ? "d"
                                  : type->isIntegerTy(32) ? "r"
                                  : type->isIntegerTy(64) ? "l"
                                                          : "";
        if (name.empty() || operand.empty()) continue;
        IRBuilder<> builder(atomic);
        Value *address = atomic->getPointerOperand();
        builder.CreateCall(
            InlineAsm::get(
                FunctionType::get(builder.getVoidTy(), {address->getType(), type}, false),
                ("red.global." + name + Twine(type->getScalarSizeInBits()) + " [$0], $1;").str(),
                ("l," + operand + ",~{memory}").str(), true),
            {address, atomic->getValOperand()});
        atomic->eraseFromParent();
        changed = true;
    }
    return changed;
}
