// What differs between the interfaces of LLVM 19 and LLVM 22.
#ifndef FERRY_PLUGIN_VERSION_H
#define FERRY_PLUGIN_VERSION_H

#include <llvm/ADT/MapVector.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#if LLVM_VERSION_MAJOR == 19
#define FERRY_PASS_PLUGIN_HEADER <llvm/Passes/PassPlugin.h>
#elif LLVM_VERSION_MAJOR == 22
#define FERRY_PASS_PLUGIN_HEADER <llvm/Plugins/PassPlugin.h>
#else
#error "ferry: the plug-in needs Clang 19 or Clang 22"
#endif

namespace ferry {
constexpr bool is_llvm_19 = LLVM_VERSION_MAJOR == 19;

// Where the records of a module's kernels and variables are, and which field holds the name.
constexpr llvm::StringRef entry_section =
    is_llvm_19 ? "omp_offloading_entries" : "llvm_offload_entries";
constexpr unsigned entry_name_field = is_llvm_19 ? 1 : 5;

#if LLVM_VERSION_MAJOR == 19
using scaled_indices = llvm::MapVector<llvm::Value *, llvm::APInt>;
inline void copy_debug_format(llvm::Function &to, const llvm::Function &from) {
    to.setIsNewDbgInfoFormat(from.IsNewDbgInfoFormat);
}
inline void add_variable_entry(llvm::GlobalVariable &variable, llvm::StringRef name,
                               uint64_t size) {
    llvm::offloading::emitOffloadingEntry(*variable.getParent(), &variable, name, size, 0, 0,
                                          entry_section);
}
// `what` is maxnreg, maxntid or minctasm.
inline void limit_nvidia_kernel(llvm::Function &kernel, llvm::StringRef what, unsigned most) {
    llvm::LLVMContext &context = kernel.getContext();
    llvm::Constant *limit = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), most);
    kernel.getParent()
        ->getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(llvm::MDNode::get(
            context, {llvm::ValueAsMetadata::get(&kernel),
                      llvm::MDString::get(context, what == "maxntid" ? "maxntidx" : what),
                      llvm::ValueAsMetadata::get(limit)}));
}
#define FERRY_EXPANDER_ARGUMENTS(evolution, name) evolution, (evolution).getDataLayout(), name
#define FERRY_DIAGNOSTIC_OPTIONS(engine) &(engine).getDiagnosticOptions()
#else
using scaled_indices = llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4>;
inline void copy_debug_format(llvm::Function &, const llvm::Function &) {}
inline void add_variable_entry(llvm::GlobalVariable &variable, llvm::StringRef name,
                               uint64_t size) {
    llvm::offloading::emitOffloadingEntry(*variable.getParent(), llvm::object::OFK_OpenMP,
                                          &variable, name, size, 0, 0);
}
inline void limit_nvidia_kernel(llvm::Function &kernel, llvm::StringRef what, unsigned most) {
    kernel.addFnAttr("nvvm." + what.str(), std::to_string(most));
}
#define FERRY_EXPANDER_ARGUMENTS(evolution, name) evolution, name
#define FERRY_DIAGNOSTIC_OPTIONS(engine) (engine).getDiagnosticOptions()
#endif
} // namespace ferry

#endif
