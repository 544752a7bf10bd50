// The library aligns its copy of a captured struct to 16 bytes, which is all that any load of a GPU
// needs. A type can ask for more, and a body that looks at the address must find that it has it.
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "passes.h"

using namespace llvm;

namespace {
constexpr Align given_alignment = Align::Constant<16>();

bool is_overaligned(const Argument &argument) {
    return ferry::is_captured_struct(argument) &&
           argument.getParamAlign().valueOrOne() > given_alignment;
}

void copy_if_misaligned(Argument &argument, Align alignment) {
    BasicBlock &entry = argument.getParent()->getEntryBlock();
    const uint64_t bytes = argument.getDereferenceableBytes();
    const SmallVector<Use *> uses(make_pointer_range(argument.uses()));
    IRBuilder<> builder(&entry.front());
    AllocaInst *room = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
    room->setAlignment(alignment);

    builder.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    Value *copy = builder.CreateAddrSpaceCast(room, argument.getType());
    Value *is_misaligned = builder.CreateIsNotNull(builder.CreateAnd(
        builder.CreatePtrToInt(&argument, builder.getInt64Ty()), alignment.value() - 1));
    Value *aligned = builder.CreateSelect(is_misaligned, copy, &argument);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(is_misaligned, builder.GetInsertPoint(), false));
    builder.CreateMemCpy(copy, alignment, &argument, given_alignment, bytes);
    for (Use *use : uses) use->set(aligned);
}
} // namespace

void ferry::align_captures(Function &kernel) {
    if (none_of(kernel.args(), is_overaligned) || !is_marked_kernel(kernel)) return;
    const bool has_wide_loads = Triple(kernel.getParent()->getTargetTriple()).isX86();
    for (Argument &argument : kernel.args()) {
        if (!is_overaligned(argument) || argument.use_empty()) continue;
        const Align alignment = argument.getParamAlign().valueOrOne();
        argument.removeAttr(Attribute::Alignment);
        argument.addAttr(Attribute::getWithAlignment(kernel.getContext(), given_alignment));
        if (has_wide_loads || PointerMayBeCaptured(&argument, true, true))
            copy_if_misaligned(argument, alignment);
    }
}
