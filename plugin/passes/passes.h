// The rewrites of Ferry's Clang plug-in. They change the code only of kernels that Ferry's macros
// have marked, and a kernel without them is slower but gives the same results.
#ifndef FERRY_PLUGIN_PASSES_H
#define FERRY_PLUGIN_PASSES_H

#include <llvm/IR/PassManager.h>

namespace ferry {
constexpr llvm::StringRef kernel_prefix = "__omp_offloading_";

// Whether `function` is the kernel of a Ferry launch, once its body has been inlined.
bool is_marked_kernel(const llvm::Function &function);
bool is_captured_struct(const llvm::Argument &argument);

// In the order in which they run. Each returns whether it changed anything.
bool separate_header_kernels(llvm::Module &module);
bool isolate_captures(llvm::Function &kernel);
bool overlap_indices(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);
bool pass_captures_as_parameters(llvm::Module &module);

// The indices that a thread of the kernel takes at once.
unsigned overlap_of(const llvm::Function &kernel);
} // namespace ferry

#endif
