// A kernel on the host's cores must run the code under `#ifdef __CUDA_ARCH__`, which the host's
// pass does not see. For a file that tests that macro, ferry-nvcc compiles the source again with it
// defined, and this takes the device code from there.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

#include "passes.h"

using namespace llvm;
using namespace ferry;

namespace {
constexpr StringRef twin_suffix = ".kernel";

std::unique_ptr<Module> read_module(LLVMContext &context, StringRef path) {
    auto bytes = MemoryBuffer::getFile(path);
    auto module = bytes ? expectedToOptional(parseBitcodeFile(**bytes, context)) : std::nullopt;
    if (!module) context.emitError("ferry: cannot read the kernels for the host from " + path);
    return module ? std::move(*module) : nullptr;
}

// Functions that a kernel of another file, or a pointer, may lead to have both versions behind one
// name.
void enter_twin(Function &function, Function &twin, bool is_kernel) {
    if (is_kernel) {
        const GlobalValue::LinkageTypes linkage = function.getLinkage();
        function.deleteBody();
        function.setLinkage(linkage);
    }
    BasicBlock *own = is_kernel ? nullptr : &function.getEntryBlock();
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function, own));
    if (DISubprogram *scope = function.getSubprogram())
        builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), 0, 0, scope));
    if (own) {
        BasicBlock *entry = builder.GetInsertBlock();
        while (isa<AllocaInst>(own->front())) own->front().moveBefore(*entry, entry->end());
        Value *is_running = builder.CreateCall(function.getParent()->getOrInsertFunction(
            "ferry_impl_emulated_is_running", builder.getInt8Ty()));
        BasicBlock *theirs = BasicBlock::Create(function.getContext(), "", &function, own);
        builder.CreateCondBr(builder.CreateIsNotNull(is_running), theirs, own);
        builder.SetInsertPoint(theirs);
    }
    CallInst *call =
        builder.CreateCall(&twin, SmallVector<Value *>(make_pointer_range(function.args())));
    call->setAttributes(twin.getAttributes().removeFnAttributes(function.getContext()));
    if (call->getType()->isVoidTy())
        builder.CreateRetVoid();
    else
        builder.CreateRet(call);
}

bool needs_twin(const Function &function) {
    const auto is_call_or_mark = [](const Use &use) {
        const auto *call = dyn_cast<CallBase>(use.getUser());
        return call && call->isCallee(&use);
    };
    // Its annotation is one use.
    return !function.isDeclaration() &&
           (function.hasExternalLinkage() ||
            count_if(function.uses(), std::not_fn(is_call_or_mark)) > 1);
}

// Both versions use the host's variables. All else of theirs stays apart. Returns the linkages that
// the host's variables must get back.
SmallVector<std::pair<GlobalVariable *, GlobalValue::LinkageTypes>>
share_variables(Module &host, Module &kernels) {
    SmallVector<std::pair<GlobalVariable *, GlobalValue::LinkageTypes>> shared;
    for (GlobalVariable &variable : make_early_inc_range(kernels.globals()))
        if (variable.hasAppendingLinkage()) variable.eraseFromParent();
    for (GlobalValue &value : kernels.global_values()) {
        if (value.isDeclaration()) continue;
        if (auto *object = dyn_cast<GlobalObject>(&value)) object->setComdat(nullptr);
        auto *variable = dyn_cast<GlobalVariable>(&value);
        GlobalVariable *own = variable ? host.getNamedGlobal(value.getName()) : nullptr;
        if (!own || variable->isConstant() || own->hasPrivateLinkage()) {
            value.setLinkage(GlobalValue::InternalLinkage);
            continue;
        }
        variable->setInitializer(nullptr);
        variable->clearMetadata();
        variable->setLinkage(GlobalValue::ExternalLinkage);
        shared.emplace_back(own, own->getLinkage());
        own->setLinkage(GlobalValue::ExternalLinkage);
    }
    return shared;
}
} // namespace

void ferry::link_cpu_kernels(Module &module, const unit_record &unit) {
    const SmallVector<StringRef> path = unit.lines("kernels");
    if (path.empty() || module.getModuleFlag("openmp-device")) return;
    std::unique_ptr<Module> kernels = read_module(module.getContext(), path[0]);
    if (!kernels || kernels->empty()) return;
    unit_record::take_from(*kernels);
    const auto shared = share_variables(module, *kernels);

    const SmallVector<GlobalObject *> bodies = annotated(module, "ferry_impl_kernel_body");
    SmallVector<Function *> entries;
    for (GlobalObject *object :
         to_vector(concat<GlobalObject *const>(bodies, annotated(module, "ferry_impl_device")))) {
        auto *function = dyn_cast<Function>(object);
        const bool is_kernel = is_contained(bodies, object);
        if (!function || !(is_kernel || needs_twin(*function))) continue;
        Function *twin = kernels->getFunction(function->getName());
        if (twin && !twin->isDeclaration() && twin->arg_size() == function->arg_size()) {
            twin->setName(function->getName() + twin_suffix);
            twin->setLinkage(GlobalValue::ExternalLinkage);
            module.getOrInsertFunction(twin->getName(), function->getFunctionType());
            entries.push_back(function);
        } else if (is_kernel) {
            module.getContext().emitError(
                "ferry: the kernel in '" + demangle(function->getName()) +
                "' is missing or has other parameters when __CUDA_ARCH__ is "
                "defined; define and launch it outside that test");
        }
    }
    Linker::linkModules(module, std::move(kernels), Linker::LinkOnlyNeeded);
    for (const auto &[variable, linkage] : shared) variable->setLinkage(linkage);
    for (Function *function : entries) {
        Function &twin = *module.getFunction((function->getName() + twin_suffix).str());
        twin.setLinkage(GlobalValue::InternalLinkage);
        enter_twin(*function, twin, is_contained(bodies, function));
    }
}
