// Keeps LLVM 19 and the GPUs from changing the meaning of ordinary C.
//
// Portable IR and -foffload-lto are optimised again without the plug-in, so each repair leaves a
// form that LLVM does not turn back. tests/codegen/test_repairs.c has the C that needs each one.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "passes.h"

using namespace llvm;

namespace {
constexpr unsigned shared_memory = 3;

template <typename kind> SmallVector<kind *> find_all(Module &module) {
    SmallVector<kind *> found;
    for (Function &function : module)
        for (Instruction &instruction : instructions(function))
            if (auto *match = dyn_cast<kind>(&instruction)) found.push_back(match);
    return found;
}

void replace(Instruction &instruction, Value *value) {
    instruction.replaceAllUsesWith(value);
    instruction.eraseFromParent();
}

bool allows_approximation(const Function &function) {
    return function.getFnAttribute("approx-func-fp-math").getValueAsBool() ||
           function.getFnAttribute("unsafe-fp-math").getValueAsBool();
}

// Clang 19 never asks libdevice for its correctly rounded square root.
void round_square_roots(Module &module) {
    Function *approximate = module.getFunction("__nv_sqrtf");
    if (!approximate) return;
    for (User *user : make_early_inc_range(approximate->users()))
        if (auto *call = dyn_cast<CallInst>(user);
            call && !allows_approximation(*call->getFunction()))
            replace(*call, IRBuilder<>(call).CreateUnaryIntrinsic(Intrinsic::sqrt,
                                                                  call->getArgOperand(0)));
}

// For AMD, Clang 19 passes a large struct by casting its address to private memory, without moving
// it there. That is wrong for one in global memory, as a const capture or a view's element is.
void copy_struct_arguments(Module &module) {
    const DataLayout &layout = module.getDataLayout();
    for (CallBase *call : find_all<CallBase>(module)) {
        for (Use &argument : call->args()) {
            const unsigned number = call->getArgOperandNo(&argument);
            Type *type = call->getAttributes().getParamByRefType(number);
            auto *cast = dyn_cast<AddrSpaceCastOperator>(argument.get());
            if (!type || !cast || cast->getDestAddressSpace() != layout.getAllocaAddrSpace() ||
                isa<AllocaInst>(cast->stripPointerCasts()))
                continue;
            const Align alignment = call->getParamAlign(number).valueOrOne();
            AllocaInst *copy =
                IRBuilder<>(&call->getFunction()->getEntryBlock().front()).CreateAlloca(type);
            copy->setAlignment(std::max(alignment, copy->getAlign()));
            IRBuilder<>(call).CreateMemCpy(copy, alignment, cast->getPointerOperand(), alignment,
                                           layout.getTypeAllocSize(type));
            argument.set(copy);
        }
    }
}

Value *convert_to_real(IRBuilder<> &builder, Value *integer, Type *type, bool is_signed) {
    const unsigned bits = integer->getType()->getIntegerBitWidth();
    if (bits == 1)
        return builder.CreateSelect(integer, ConstantFP::get(type, is_signed ? -1 : 1),
                                    ConstantFP::get(type, 0));
    // By the result's width, the operand's width and the operand's sign.
    constexpr Intrinsic::ID conversions[2][2][2] = {
        {{Intrinsic::nvvm_ui2f_rn, Intrinsic::nvvm_i2f_rn},
         {Intrinsic::nvvm_ull2f_rn, Intrinsic::nvvm_ll2f_rn}},
        {{Intrinsic::nvvm_ui2d_rn, Intrinsic::nvvm_i2d_rn},
         {Intrinsic::nvvm_ull2d_rn, Intrinsic::nvvm_ll2d_rn}}};
    integer = builder.CreateIntCast(integer, builder.getIntNTy(bits > 32 ? 64 : 32), is_signed);
    // A half overflows before a float needs rounding.
    return builder.CreateFPTrunc(
        builder.CreateIntrinsic(conversions[type->isDoubleTy()][bits > 32][is_signed], {}, integer),
        type);
}

// NVIDIA's back end converts a one-bit -1 to +1.0 (LLVM's pull request 110866), and converts to one
// bit by comparing with 0 (200718). Later optimisation can narrow any integer to one bit, and can
// make an unsigned conversion signed, so all become the instructions that they stand for.
Value *repair_conversion(CastInst &cast) {
    IRBuilder<> builder(&cast);
    Value *from = cast.getOperand(0);
    Type *type = cast.getType(), *element = type->getScalarType();
    if (isa<FPToSIInst, FPToUIInst>(cast) && element->isIntegerTy(1))
        return builder.CreateTrunc(builder.CreateFPToSI(from, type->getWithNewBitWidth(32)), type);
    if (!isa<SIToFPInst, UIToFPInst>(cast) || from->getType()->getScalarSizeInBits() > 64 ||
        !(element->isHalfTy() || element->isFloatTy() || element->isDoubleTy()))
        return nullptr;
    const bool is_signed = isa<SIToFPInst>(cast);
    const auto *vector = dyn_cast<FixedVectorType>(type);
    if (!vector) return convert_to_real(builder, from, type, is_signed);
    Value *result = PoisonValue::get(type);
    for (unsigned lane = 0; lane < vector->getNumElements(); lane++)
        result = builder.CreateInsertElement(
            result,
            convert_to_real(builder, builder.CreateExtractElement(from, lane), element, is_signed),
            lane);
    return result;
}

// Adds by compare and exchange before `place`, and returns the old value. It stores nothing if the
// sum is unchanged, so adding 0 costs only a load.
Value *add_by_exchange(const AtomicRMWInst &add, Instruction *place) {
    Value *address = add.getOperand(0);
    BasicBlock *before = place->getParent(), *done = before->splitBasicBlock(place);
    BasicBlock *retry = BasicBlock::Create(add.getContext(), "", done->getParent(), done);
    BasicBlock *exchange = BasicBlock::Create(add.getContext(), "", done->getParent(), done);
    before->getTerminator()->setSuccessor(0, retry);

    IRBuilder<> builder(before->getTerminator());
    LoadInst *first = builder.CreateAlignedLoad(builder.getInt32Ty(), address, add.getAlign());
    first->setAtomic(AtomicOrdering::Monotonic, add.getSyncScopeID());
    builder.SetInsertPoint(retry);
    PHINode *seen = builder.CreatePHI(builder.getInt32Ty(), 2);
    Value *old = builder.CreateBitCast(seen, add.getType());
    Value *sum = builder.CreateBitCast(builder.CreateFAdd(old, add.getOperand(1)), seen->getType());
    const bool is_relaxed = add.getOrdering() == AtomicOrdering::Monotonic;
    builder.CreateCondBr(is_relaxed ? builder.CreateICmpEQ(sum, seen) : builder.getFalse(), done,
                         exchange);

    builder.SetInsertPoint(exchange);
    Value *outcome =
        builder.CreateAtomicCmpXchg(address, seen, sum, add.getAlign(), add.getOrdering(),
                                    AtomicOrdering::Monotonic, add.getSyncScopeID());
    seen->addIncoming(first, before);
    seen->addIncoming(builder.CreateExtractValue(outcome, 0), exchange);
    builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), done, retry);
    return old;
}

// A GPU's atomic addition of floats in main memory takes a subnormal operand or sum for 0. With an
// addend of at least 2^-101 neither matters: a subnormal is then less than half a unit in the last
// place, and a sum that cancels is 0 or normal. CUDA defines its own atomicAdd as the GPU does it.
void keep_subnormals(AtomicRMWInst &add) {
    if (add.getOperation() != AtomicRMWInst::FAdd || !add.getType()->isFloatTy() ||
        add.getPointerAddressSpace() == shared_memory || allows_approximation(*add.getFunction()) ||
        add.getFunction()->hasFnAttribute(ferry::cuda_source_attribute))
        return;
    constexpr float least_safe_addend = 0x1p-101f;
    if (const auto *addend = dyn_cast<ConstantFP>(add.getValOperand());
        addend && std::abs(addend->getValue().convertToFloat()) >= least_safe_addend)
        return;
    IRBuilder<> builder(&add);
    Value *is_tiny =
        builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, add.getValOperand()),
                              ConstantFP::get(add.getType(), least_safe_addend));
    Instruction *slow = nullptr, *fast = nullptr;
    SplitBlockAndInsertIfThenElse(is_tiny, &add, &slow, &fast,
                                  MDBuilder(add.getContext()).createUnlikelyBranchWeights());
    Value *old = add_by_exchange(add, slow);
    PHINode *result = IRBuilder<>(&add).CreatePHI(add.getType(), 2);
    add.replaceAllUsesWith(result);
    add.moveBefore(*fast->getParent(), fast->getIterator());
    result->addIncoming(old, slow->getParent());
    result->addIncoming(&add, fast->getParent());
    if (result->use_empty()) result->eraseFromParent();
}

// Returns the order that an atomic access had.
AtomicOrdering relax(Instruction &access) {
    const auto exchange_order = [](auto &atomic) {
        const AtomicOrdering order = atomic.getOrdering();
        atomic.setOrdering(AtomicOrdering::Monotonic);
        return order;
    };
    if (auto *load = dyn_cast<LoadInst>(&access)) return exchange_order(*load);
    if (auto *store = dyn_cast<StoreInst>(&access)) return exchange_order(*store);
    if (auto *update = dyn_cast<AtomicRMWInst>(&access)) return exchange_order(*update);
    auto &exchange = cast<AtomicCmpXchgInst>(access);
    const AtomicOrdering order = exchange.getMergedOrdering();
    exchange.setSuccessOrdering(AtomicOrdering::Monotonic);
    exchange.setFailureOrdering(AtomicOrdering::Monotonic);
    return order;
}

// NVIDIA's back end drops the memory order of an atomic update, and crashes on that of a load, a
// store or a fence (98022, 98551, 126159). Each becomes a relaxed access between barriers.
void keep_memory_order(Instruction &access) {
    const auto barrier_before = [](Instruction *place) {
        IRBuilder<> builder(place);
        builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::nvvm_membar_sys, {});
    };
    if (auto *fence = dyn_cast<FenceInst>(&access)) {
        if (fence->getSyncScopeID() != SyncScope::SingleThread) barrier_before(fence);
        fence->eraseFromParent();
        return;
    }
    const AtomicOrdering order = relax(access);
    if (isReleaseOrStronger(order)) barrier_before(&access);
    if (isAcquireOrStronger(order)) barrier_before(access.getNextNode());
}

// NVIDIA's back end turns a large value that is loaded and then stored into a loop at the store,
// whether or not the two places overlap or the first has changed meanwhile (201177).
void keep_loaded_value(StoreInst &store) {
    constexpr uint64_t least_looped_bytes = 128;
    auto *load = dyn_cast<LoadInst>(store.getValueOperand());
    if (load && load->getType()->isVectorTy() &&
        store.getModule()->getDataLayout().getTypeStoreSize(load->getType()) >= least_looped_bytes)
        store.setOperand(0, IRBuilder<>(&store).CreateFreeze(load));
}

// The back ends turn `x < 0 ? x : 0` into a GPU's minimum, which takes -0 to be less than 0.
void keep_sign_of_zero(SelectInst &choice) {
    Value *left = nullptr, *right = nullptr;
    if (!choice.getType()->isFPOrFPVectorTy() || choice.hasNoSignedZeros()) return;
    const SelectPatternFlavor flavor = matchSelectPattern(&choice, left, right).Flavor;
    const auto is_never_zero = [](const Value *value) {
        const auto *constant = dyn_cast<ConstantFP>(value);
        return constant && !constant->isZero();
    };
    if ((flavor != SPF_FMINNUM && flavor != SPF_FMAXNUM) || is_never_zero(left) ||
        is_never_zero(right))
        return;
    Use &arm = choice.getOperandUse(isa<Constant>(choice.getTrueValue()) ? 2 : 1);
    arm.set(IRBuilder<>(&choice).CreateArithmeticFence(arm.get(), choice.getType()));
}

// PTX allows no dot in a name, and LLVM would leave one in the debug information.
void rename_statics(Module &module) {
    for (GlobalVariable &variable : module.globals()) {
        std::string name = variable.getName().str();
        std::replace(name.begin(), name.end(), '.', '$');
        if (variable.hasLocalLinkage() && variable.hasMetadata(LLVMContext::MD_dbg))
            variable.setName(name);
    }
}

// A GPU has no exceptions, so Clang should not have prepared the emulated one for them.
void remove_exception_handling(Module &module) {
    for (InvokeInst *call : find_all<InvokeInst>(module)) changeToCall(call);
    for (Function &function : module) {
        if (!function.hasPersonalityFn()) continue;
        removeUnreachableBlocks(function);
        function.setPersonalityFn(nullptr);
    }
    for (const char *name :
         {"__clang_call_terminate", "_ZSt9terminatev", "__cxa_begin_catch", "__gxx_personality_v0"})
        if (Function *function = module.getFunction(name); function && function->use_empty())
            function->eraseFromParent();
}
} // namespace

// A GPU's lanes are its vectors already. LLVM 19's AMD back end stops at the vectors of pointers to
// shared memory that the vectoriser makes, here or in the linker.
bool ferry::keep_loops_scalar(Function &function, FunctionAnalysisManager &analyses) {
    if (!Triple(function.getParent()->getTargetTriple()).isAMDGCN()) return false;
    const LoopInfo &nest = analyses.getResult<LoopAnalysis>(function);
    for (Loop *loop : nest.getLoopsInPreorder())
        addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
    return !nest.empty();
}

// LLVM 22's OpenMP optimiser notes which memory an access is in, even behind a function's
// parameter. Later passes then put a constant in the place of a local copy of it, or a copy in the
// place of a capture. The back end works out the same for itself, once nothing moves any more.
bool ferry::forget_address_spaces(Function &function) {
    if (is_llvm_19 || !Triple(function.getParent()->getTargetTriple()).isNVPTX()) return false;
    bool changed = false;
    for (Instruction &instruction : instructions(function)) {
        const bool is_access =
            isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction);
        if (!is_access) continue;
        Use &address = instruction.getOperandUse(isa<StoreInst>(instruction) ? 1 : 0);
        auto *cast = dyn_cast<AddrSpaceCastInst>(address.get());
        if (!cast || cast->getSrcAddressSpace() != 0) continue;
        address.set(cast->getPointerOperand());
        changed = true;
    }
    return changed;
}

void ferry::repair_before_optimising(Module &module) {
    const Triple triple(module.getTargetTriple());
    if (triple.isNVPTX()) round_square_roots(module), pass_awkward_structs_plainly(module);
    if (triple.isX86()) remove_exception_handling(module);
    if (triple.isAMDGCN()) copy_struct_arguments(module);
}

// The emulator keeps subnormals anyway, and takes that repair so that it is tested without a GPU.
void ferry::repair_after_optimising(Module &module) {
    for (AtomicRMWInst *add : find_all<AtomicRMWInst>(module)) keep_subnormals(*add);
    const Triple triple(module.getTargetTriple());
    if (triple.isNVPTX() || triple.isAMDGCN())
        for (SelectInst *choice : find_all<SelectInst>(module)) keep_sign_of_zero(*choice);
    if (!triple.isNVPTX()) return;
    rename_statics(module);
    for (Instruction *instruction : find_all<Instruction>(module)) {
        if (instruction->isAtomic())
            keep_memory_order(*instruction);
        else if (auto *store = dyn_cast<StoreInst>(instruction))
            keep_loaded_value(*store);
        else if (auto *cast = dyn_cast<CastInst>(instruction))
            if (Value *repaired = repair_conversion(*cast)) replace(*cast, repaired);
    }
    for (Function &function : module) avoid_assembler_faults(function);
}
