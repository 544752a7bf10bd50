// Passes on a kernel's launch bounds, and keeps the dense copy of a heavy kernel from just missing
// a step of NVIDIA's occupancy.
//
// A multiprocessor holds 16 warps of 128 registers, but only 12 of a few more. The library runs the
// original kernel if the limit makes the copy spill. The assembler also takes a limit as an
// invitation, so a kernel that is far below it must get none.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "passes.h"

using namespace llvm;

namespace {
constexpr int most_registers = 128, least_pressure = 100;

// Roughly the most registers that hold floating-point values at once.
int register_pressure(Function &kernel) {
    SmallVector<Instruction *> order;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
        append_range(order, make_pointer_range(*block));
    const auto registers_of = [](const Value *value) {
        return value->getType()->isDoubleTy() ? 2 : value->getType()->isFloatTy() ? 1 : 0;
    };
    SmallPtrSet<const Value *, 32> live;
    int now = 0, most = 0;
    for (const Instruction *instruction : reverse(order)) {
        if (live.erase(instruction)) now -= registers_of(instruction);
        if (isa<PHINode>(instruction)) continue;
        for (const Value *operand : instruction->operands())
            if (isa<Instruction>(operand) && live.insert(operand).second)
                now += registers_of(operand);
        most = std::max(most, now);
    }
    return most;
}

// NVIDIA's linker refuses a limit that a callee exceeds.
bool is_call(const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && !isa<IntrinsicInst>(call) && !call->isInlineAsm();
}
} // namespace

void ferry::limit_registers(Function &kernel) {
    const uint64_t bounds = kernel.getFnAttributeAsParsedInteger(bounds_attribute);
    if (bounds & UINT16_MAX) limit_nvidia_kernel(kernel, "maxntid", bounds & UINT16_MAX);
    if (bounds >> 16) limit_nvidia_kernel(kernel, "minctasm", bounds >> 16);
    if (bounds) kernel.addFnAttr(bounds_attribute, "0"); // The passes may run again.
    if (!assumptions_of(kernel).empty() && none_of(instructions(kernel), is_call) &&
        register_pressure(kernel) >= least_pressure)
        limit_nvidia_kernel(kernel, "maxnreg", most_registers);
}
