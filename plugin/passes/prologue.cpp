// The library launches NVIDIA kernels itself, and needs each to begin with two steps.
//
// From sm_90 on it lets a kernel be scheduled while the one before it is still ending, so each must
// wait for that one's stores. And a fault is reported without its kernel, so each leaves a tag in
// pinned memory. The tag and its address come in the first parameter, which is libomptarget's own
// and which a bare kernel does not use. lib/backend/cuda/launch.c is the other side of both.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "passes.h"

using namespace llvm;

namespace {
constexpr StringRef has_prologue = "ferry-prologue";
constexpr unsigned first_dependent_launch = 90;
constexpr unsigned tag_shift = 48;
constexpr unsigned global_memory = 1;

// The library removes the comment's mark when it compiles portable IR for a later GPU.
void wait_for_earlier_kernel(IRBuilder<> &builder, const Function &kernel) {
    unsigned architecture = 0;
    StringRef processor = kernel.getFnAttribute("target-cpu").getValueAsString();
    if (processor.consume_front("sm_")) processor.consumeInteger(10, architecture);
    const char *text =
        architecture >= first_dependent_launch ? "griddepcontrol.wait;" : "//griddepcontrol.wait;";
    builder.CreateCall(
        InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), text, "~{memory}", true));
}

// What the builder adds next runs only in the threads whose registers are all 0.
void continue_if_zero(IRBuilder<> &builder, ArrayRef<Intrinsic::ID> registers) {
    SmallVector<Value *> values;
    for (const Intrinsic::ID each : registers)
        values.push_back(builder.CreateIntrinsic(builder.getInt32Ty(), each, {}));
    Value *is_first = builder.CreateIsNull(builder.CreateOr(values));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_first, builder.GetInsertPoint(), false));
}

void store_tag(IRBuilder<> &builder, Function &kernel) {
    if (kernel.hasFnAttribute(ferry::bounds_attribute)) { // Most blocks then read one register.
        continue_if_zero(builder, {Intrinsic::nvvm_read_ptx_sreg_ctaid_x});
        continue_if_zero(
            builder, {Intrinsic::nvvm_read_ptx_sreg_ctaid_y, Intrinsic::nvvm_read_ptx_sreg_ctaid_z,
                      Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                      Intrinsic::nvvm_read_ptx_sreg_tid_z});
    } else {
        continue_if_zero(
            builder, {Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_x});
    }
    Value *word = builder.CreatePtrToInt(kernel.getArg(0), builder.getInt64Ty());
    Value *address = builder.CreateIntToPtr(builder.CreateAnd(word, (1ULL << tag_shift) - 1),
                                            builder.getPtrTy(global_memory));
    Value *tag = builder.CreateTrunc(builder.CreateLShr(word, tag_shift), builder.getInt32Ty());
    builder.CreateStore(tag, address, true);
}
} // namespace

void ferry::add_prologue(Function &kernel) {
    if (kernel.hasFnAttribute(has_prologue) || !is_marked_kernel(kernel)) return;
    kernel.addFnAttr(has_prologue);
    kernel.removeFnAttr(Attribute::Memory);
    kernel.removeFnAttr(Attribute::NoSync);
    kernel.setAttributes(kernel.getAttributes().removeParamAttributes(kernel.getContext(), 0));
    BasicBlock &entry = kernel.getEntryBlock();
    const SmallVector<Instruction *> locals(
        make_pointer_range(make_filter_range(entry, [](const Instruction &each) {
            return isa<AllocaInst>(each) && cast<AllocaInst>(each).isStaticAlloca();
        })));
    for (Instruction *local : reverse(locals)) local->moveBefore(entry, entry.begin());
    IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    wait_for_earlier_kernel(builder, kernel);
    store_tag(builder, kernel);
}
