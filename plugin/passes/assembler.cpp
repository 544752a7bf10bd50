// Avoids the PTX that NVIDIA's assembler, ptxas, gets wrong. The replacements are inline assembly,
// which LLVM cannot turn back. tests/codegen/test_repairs.c has the C that needs each one.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "passes.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {
// Applies pure PTX to an integer, or to each lane of a vector of them.
Value *apply_ptx(IRBuilder<> &builder, StringRef text, Value *value) {
    Type *type = value->getType();
    if (const auto *vector = dyn_cast<FixedVectorType>(type)) {
        for (unsigned lane = 0; lane < vector->getNumElements(); lane++)
            value = builder.CreateInsertElement(
                value, apply_ptx(builder, text, builder.CreateExtractElement(value, lane)), lane);
        return value;
    }
    const StringRef registers = type->isIntegerTy(16)   ? "=h,h"
                                : type->isIntegerTy(32) ? "=r,r"
                                                        : "=l,l";
    CallInst *call = builder.CreateCall(
        InlineAsm::get(FunctionType::get(type, type, false), text, registers, false), value);
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    return call;
}

Value *in_32_bits(IRBuilder<> &builder, StringRef operation, Value *value) {
    return apply_ptx(builder,
                     ("{ .reg .b32 wide; cvt.s32.s16 wide, $1; " + operation +
                      ".s32 wide, wide; cvt.u16.u32 $0, wide; }")
                         .str(),
                     value);
}

// ptxas holds a 16-bit value in 32 bits, and forgets to cut it down in two cases: the negative of
// -32768, and a byte of a function's argument that is extended as it is read.
Value *repair_short(Instruction &instruction, bool is_kernel) {
    IRBuilder<> builder(&instruction);
    Value *x = nullptr;
    const APInt *factor = nullptr;
    if (match(&instruction, m_Neg(m_Value(x)))) return in_32_bits(builder, "neg", x);
    if (match(&instruction, m_Intrinsic<Intrinsic::abs>(m_Value(x))))
        return in_32_bits(builder, "abs", x);
    if (match(&instruction, m_Mul(m_Value(x), m_APInt(factor))) && factor->isNegatedPowerOf2())
        return in_32_bits(builder, "neg", builder.CreateShl(x, factor->countr_zero()));
    if (!is_kernel && match(&instruction, m_SExt(m_Value(x))) &&
        x->getType()->isIntOrIntVectorTy(8))
        return apply_ptx(builder, "cvt.s16.s8 $0, $1;",
                         builder.CreateZExt(x, instruction.getType()));
    return nullptr;
}

bool is_real(const Value *value) {
    const Type *type = value->getType()->getScalarType();
    return type->isFloatTy() || type->isDoubleTy();
}

Value *bits_in_new_register(IRBuilder<> &builder, Value *real) {
    const unsigned bits = real->getType()->getScalarSizeInBits();
    return apply_ptx(
        builder, bits == 32 ? "mov.b32 $0, $1;" : "mov.b64 $0, $1;",
        builder.CreateBitCast(real, real->getType()->getWithNewType(builder.getIntNTy(bits))));
}

// LLVM 22 keeps reals and integers in the same registers. When it stores part of a real's bits,
// ptxas converts the number to an integer instead, unless the bits have first been moved.
Value *repair_bits_of_real(Instruction &instruction) {
    IRBuilder<> builder(&instruction);
    if (isa<BitCastInst>(instruction) && is_real(instruction.getOperand(0)) &&
        !is_real(&instruction))
        return builder.CreateBitCast(bits_in_new_register(builder, instruction.getOperand(0)),
                                     instruction.getType());
    auto *store = dyn_cast<StoreInst>(&instruction);
    Value *value = store ? store->getValueOperand() : nullptr;
    // The back end splits a misaligned store, and sees through a store to a local variable.
    if (value && is_real(value) && !isa<Constant>(value) &&
        (8 * store->getAlign().value() < value->getType()->getScalarSizeInBits() ||
         isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand()))))
        store->setOperand(0, bits_in_new_register(builder, value));
    return nullptr;
}

// LLVM 22 turns `n < 64 ? x << n : 0` into a shift that gives 0 for a large count, but passes it
// only the low half of n.
void hide_long_shift_count(Instruction &shift) {
    if (!shift.isShift() || !shift.getType()->isIntegerTy(64) ||
        computeKnownBits(shift.getOperand(1), shift.getDataLayout()).countMaxActiveBits() <= 32)
        return;
    IRBuilder<> builder(&shift);
    Value *count = builder.CreateTrunc(shift.getOperand(1), builder.getInt32Ty());
    shift.setOperand(
        1, builder.CreateZExt(apply_ptx(builder, "mov.b32 $0, $1;", count), shift.getType()));
}
} // namespace

void ferry::avoid_assembler_faults(Function &function) {
    const bool is_kernel =
        function.getName().starts_with(kernel_prefix) && !function.hasLocalLinkage();
    for (Instruction *instruction :
         SmallVector<Instruction *>(make_pointer_range(instructions(function)))) {
        if (!is_llvm_19) hide_long_shift_count(*instruction);
        Value *repaired = is_llvm_19 ? nullptr : repair_bits_of_real(*instruction);
        if (!repaired && instruction->getType()->isIntOrIntVectorTy(16))
            repaired = repair_short(*instruction, is_kernel);
        if (!repaired) continue;
        instruction->replaceAllUsesWith(repaired);
        instruction->eraseFromParent();
    }
}
