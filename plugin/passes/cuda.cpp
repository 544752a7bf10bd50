// Gives CUDA's kinds of variable their memory, and its kernels their properties.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "marks.h"
#include "passes.h"

using namespace llvm;
using namespace ferry;

namespace {
constexpr unsigned shared_memory = 3, constant_memory = 4;
constexpr StringRef annotations_name = "llvm.global.annotations";

StringRef text_of(const Constant &annotation) {
    StringRef text;
    getConstantStringInfo(annotation.getOperand(1)->stripPointerCasts(), text);
    return text;
}

// They would keep every function alive.
void erase_annotations(Module &module) {
    GlobalVariable *list = module.getNamedGlobal(annotations_name);
    if (!list) return;
    SmallVector<Constant *> kept;
    for (Value *each : list->getInitializer()->operand_values())
        if (!text_of(*cast<Constant>(each)).starts_with("ferry_impl_"))
            kept.push_back(cast<Constant>(each));
    list->eraseFromParent();
    if (kept.empty()) return;
    Constant *rest = ConstantArray::get(ArrayType::get(kept[0]->getType(), kept.size()), kept);
    (new GlobalVariable(module, rest->getType(), false, GlobalValue::AppendingLinkage, rest,
                        annotations_name))
        ->setSection("llvm.metadata");
}

GlobalVariable &move_to(GlobalVariable &variable, unsigned space, Constant *value) {
    Module &module = *variable.getParent();
    auto *moved = new GlobalVariable(module, variable.getValueType(), variable.isConstant(),
                                     variable.getLinkage(), value, "", &variable,
                                     GlobalValue::NotThreadLocal, space);
    moved->setAlignment(module.getDataLayout().getPreferredAlign(&variable));
    moved->takeName(&variable);
    // On AMD, each use casts the variable from global memory to a generic address.
    Type *generic = PointerType::get(module.getContext(), 0);
    ConstantExpr::getPointerBitCastOrAddrSpaceCast(&variable, generic)
        ->replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(moved, generic));
    removeFromUsedLists(module, [&](Constant *used) { return used == moved || used == &variable; });
    variable.removeDeadConstantUsers();
    if (variable.use_empty()) variable.eraseFromParent();
    return *moved;
}

// CUDA allows a shared variable only a constructor that does nothing.
void skip_constructor(GlobalVariable &variable) {
    StringRef name = variable.getName();
    GlobalVariable *guard = name.consume_front("_Z")
                                ? variable.getParent()->getNamedGlobal(("_ZGV" + name).str())
                                : nullptr;
    if (!guard) return;
    convertUsersOfConstantsToInstructions(guard);
    SmallSetVector<Function *, 2> functions;
    for (User *user : guard->users())
        if (auto *instruction = dyn_cast<Instruction>(user))
            functions.insert(instruction->getFunction());
    for (Function *function : functions) {
        SmallVector<LoadInst *> tests;
        for (Instruction &instruction : instructions(*function))
            if (auto *load = dyn_cast<LoadInst>(&instruction);
                load && load->getPointerOperand()->stripPointerCasts() == guard)
                tests.push_back(load);
        for (LoadInst *test : tests)
            replaceAndRecursivelySimplify(test, ConstantInt::get(test->getType(), 1));
        removeUnreachableBlocks(*function);
    }
}

// ptxas joins neighbouring loads only if it knows their alignment, and programs count on it too.
void place_shared_variable(GlobalVariable &variable) {
    constexpr uint64_t widest_load = 16;
    skip_constructor(variable);
    variable.setSection("");
    Type *type = variable.getValueType();
    GlobalVariable &moved = move_to(variable, shared_memory, UndefValue::get(type));
    moved.setLinkage(GlobalValue::InternalLinkage);
    if (moved.getParent()->getDataLayout().getTypeAllocSize(type) >= widest_load)
        moved.setAlignment(std::max(moved.getAlign().valueOrOne(), Align(widest_load)));
}

void place_dynamic_array(GlobalVariable &array, Function &start) {
    array.removeDeadConstantUsers();
    convertUsersOfConstantsToInstructions(&array);
    DenseMap<Function *, Value *> addresses;
    for (User *each : SmallSetVector<User *, 8>(array.user_begin(), array.user_end())) {
        auto *user = dyn_cast<Instruction>(each);
        if (!user) continue;
        BasicBlock &entry = user->getFunction()->getEntryBlock();
        IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
        if (DISubprogram *scope = user->getFunction()->getSubprogram())
            builder.SetCurrentDebugLocation(DILocation::get(user->getContext(), 0, 0, scope));
        Value *&address = addresses[user->getFunction()];
        if (!address) address = builder.CreateCall(&start);
        if (isa<AddrSpaceCastInst>(user) && user->getType() == address->getType()) {
            user->replaceAllUsesWith(address);
            user->eraseFromParent();
        } else {
            user->replaceUsesOfWith(&array, address);
        }
    }
    if (array.use_empty()) array.eraseFromParent();
}

// A variable of one file gets a name that no other file has.
std::string exported_name(const GlobalVariable &variable, const unit_record &unit) {
    const SmallVector<StringRef> identity = unit.lines("identity");
    const bool is_local = variable.hasLocalLinkage() && !identity.empty();
    return (variable.getName() + (is_local ? "_" + identity[0].str() : "")).str();
}

// Another file could not know that a variable is in constant memory.
void export_variable(GlobalVariable &given, bool is_constant, const unit_record &unit) {
    const bool moves = is_constant && unit.lines("cuda")[0] == "whole" &&
                       Triple(given.getParent()->getTargetTriple()).isNVPTX();
    GlobalVariable &variable =
        moves ? move_to(given, constant_memory, given.getInitializer()) : given;
    variable.setName(exported_name(variable, unit));
    variable.setLinkage(variable.hasLocalLinkage() || variable.hasExternalLinkage()
                            ? GlobalValue::ExternalLinkage
                            : GlobalValue::WeakAnyLinkage);
    variable.setVisibility(GlobalValue::ProtectedVisibility);
    variable.setExternallyInitialized(!variable.isConstant());
    if (variable.isConstant() && !variable.hasExternalLinkage())
        variable.setLinkage(GlobalValue::WeakODRLinkage);
}

void register_variables(Module &module, ArrayRef<GlobalVariable *> variables,
                        const unit_record &unit) {
    if (variables.empty()) return;
    IRBuilder<> builder(module.getContext());
    Function *constructor =
        Function::Create(FunctionType::get(builder.getVoidTy(), false),
                         GlobalValue::InternalLinkage, "ferry_impl_add_variables", module);
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", constructor));
    for (GlobalVariable *variable : variables) {
        const uint64_t size = module.getDataLayout().getTypeAllocSize(variable->getValueType());
        if (size == 0) continue;
        builder.CreateCall(module.getOrInsertFunction("ferry_impl_cuda_add_variable",
                                                      builder.getVoidTy(), builder.getPtrTy(),
                                                      builder.getInt64Ty()),
                           {variable, builder.getInt64(size)});
        if (!unit.lines("identity").empty())
            add_variable_entry(*variable, exported_name(*variable, unit), size);
    }
    builder.CreateRetVoid();
    constexpr int before_programs_own = 101;
    appendToGlobalCtors(module, constructor, before_programs_own);
}

SmallVector<GlobalVariable *> variables_in(Module &module, StringRef section) {
    SmallVector<GlobalVariable *> found;
    for (GlobalVariable &variable : module.globals())
        if (variable.getSection() == section) found.push_back(&variable);
    return found;
}

// A function's own variables keep no name that the host could give.
SmallVector<GlobalVariable *> variables_with(Module &module, StringRef mark) {
    SmallVector<GlobalVariable *> found;
    for (GlobalObject *object : annotated(module, mark))
        if (auto *variable = dyn_cast<GlobalVariable>(object);
            variable && !variable->isDeclaration() && !variable->getName().starts_with("_ZZ"))
            found.push_back(variable);
    return found;
}

// Older CUDA code passes values between the lanes of a warp through volatile variables, and counts
// on the lanes to keep in step. On the CPU they do so by taking turns at each such access.
void keep_lanes_in_step(Module &module, ArrayRef<GlobalObject *> roots) {
    SmallSetVector<Function *, 16> reached;
    for (GlobalObject *root : roots)
        if (auto *function = dyn_cast<Function>(root)) reached.insert(function);
    for (size_t n = 0; n < reached.size(); n++) {
        for (Instruction &instruction : instructions(*reached[n])) {
            const auto *call = dyn_cast<CallBase>(&instruction);
            if (call && call->getCalledFunction()) reached.insert(call->getCalledFunction());
            const Value *address = getLoadStorePointerOperand(&instruction);
            if (!instruction.isVolatile() || !address ||
                isa<AllocaInst>(getUnderlyingObject(address)))
                continue;
            IRBuilder<> builder(&instruction);
            builder
                .CreateCall(
                    module.getOrInsertFunction("ferry_impl_emulated_pause", builder.getVoidTy()))
                ->setDoesNotThrow();
        }
    }
}

void restrict_arguments(Function &kernel, uint64_t bits) {
    for (Argument &argument : kernel.args()) {
        if (!argument.getName().starts_with("ferry_impl_arguments")) continue;
        if (bits & 1 && argument.getType()->isPointerTy()) argument.addAttr(Attribute::NoAlias);
        bits >>= 1;
    }
}

// See FERRY_IMPL_CUDA_MARK. With debug information, a kernel's body is in a function of its own.
void read_kernel_facts(Module &module, bool is_cuda_source) {
    for (Function &function : module) {
        for (Instruction &instruction : make_early_inc_range(instructions(function))) {
            if (mark_of(instruction) != "ferry_impl_cuda_facts") continue;
            Function *kernel = &function;
            while (kernel->hasLocalLinkage() && kernel->hasOneUser() &&
                   isa<CallBase>(kernel->user_back()))
                kernel = cast<CallBase>(kernel->user_back())->getFunction();
            const uint64_t facts = cast<ConstantInt>(instruction.getOperand(0))->getZExtValue();
            kernel->addFnAttr(bounds_attribute, std::to_string(facts & UINT32_MAX));
            if (is_cuda_source) kernel->addFnAttr(cuda_source_attribute);
            restrict_arguments(*kernel, facts >> 32);
            instruction.eraseFromParent();
        }
    }
}

// nvcc inlines nearly everything, and a call in relocatable code costs many registers.
void inline_eagerly(Module &module) {
    for (Function &function : module)
        if (!function.isDeclaration()) function.addFnAttr("function-inline-threshold", "50000");
}
} // namespace

SmallVector<GlobalObject *> ferry::annotated(Module &module, StringRef mark) {
    SmallSetVector<GlobalObject *, 8> found;
    if (GlobalVariable *list = module.getNamedGlobal(annotations_name))
        for (Value *each : list->getInitializer()->operand_values())
            if (auto *object = dyn_cast<GlobalObject>(
                    cast<Constant>(each)->getOperand(0)->stripPointerCasts());
                object && text_of(*cast<Constant>(each)) == mark)
                found.insert(object);
    return {found.begin(), found.end()};
}

void ferry::prepare_cuda_code(Module &module, const unit_record &unit) {
    const Triple triple(module.getTargetTriple());
    const bool is_cuda_source = !unit.lines("cuda").empty(),
               is_gpu = triple.isNVPTX() || triple.isAMDGCN();
    SmallVector<GlobalVariable *> variables = variables_with(module, "ferry_impl_device");
    const SmallVector<GlobalVariable *> constants = variables_with(module, "ferry_impl_constant");
    append_range(variables, constants);
    if (!is_gpu)
        keep_lanes_in_step(
            module, to_vector(concat<GlobalObject *>(annotated(module, "ferry_impl_kernel_body"),
                                                     annotated(module, "ferry_impl_device"))));
    if (is_cuda_source) erase_annotations(module);
    if (is_cuda_source && is_gpu) inline_eagerly(module);
    if (is_cuda_source && is_gpu) module.setModuleFlag(Module::Max, cuda_source_attribute, 1);
    if (is_gpu) read_kernel_facts(module, is_cuda_source);

    if (!module.getModuleFlag("openmp-device"))
        register_variables(module, variables, unit);
    else
        for (GlobalVariable *variable : variables)
            export_variable(*variable, is_contained(constants, variable), unit);

    Function *start = module.getFunction("ferry_impl_cuda_dynamic_start");
    if (start) removeFromUsedLists(module, [&](Constant *used) { return used == start; });
    for (GlobalVariable *variable : variables_in(module, "ferry_impl_shared"))
        place_shared_variable(*variable);
    for (GlobalVariable *array : variables_in(module, "ferry_impl_dynamic"))
        if (start) place_dynamic_array(*array, *start);
}
