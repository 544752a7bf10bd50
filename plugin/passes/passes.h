// The rewrites of Ferry's Clang plug-in. Those that make code right apply to all of a device's
// code, at every level of optimisation. Those that make it fast apply to the kernels of Ferry's
// macros.
#ifndef FERRY_PLUGIN_PASSES_H
#define FERRY_PLUGIN_PASSES_H

#include <llvm/IR/PassManager.h>

#include "../version.h"
#include "unit.h"

namespace ferry {
constexpr llvm::StringRef kernel_prefix = "__omp_offloading_";

// Whether `function` is the kernel of a Ferry launch.
bool is_marked_kernel(const llvm::Function &function);
bool is_captured_struct(const llvm::Argument &argument);

// A kernel's own parameter, or a new one of some type.
struct parameter {
    parameter(llvm::Argument &own) : type(own.getType()), was(&own) {}
    parameter(llvm::Type *type) : type(type) {}
    llvm::Type *type;
    llvm::Argument *was = nullptr;
};

// Moves a function's body, name and properties to one with these parameters, and perhaps another
// type of result.
llvm::Function &change_parameters(llvm::Function &function, llvm::ArrayRef<parameter> parameters,
                                  llvm::Type *result = nullptr);

// In the order in which they run. Those with a result return whether they changed anything.
void restore_c_names(llvm::Module &module);
void declare_alignments(llvm::Module &module, const unit_record &unit);
void follow_host_order(llvm::Module &module, const unit_record &unit);
bool separate_kernels(llvm::Module &module, const unit_record &unit);
void link_device_library(llvm::Module &module, const unit_record &unit);
void repair_before_optimising(llvm::Module &module);
void pass_awkward_structs_plainly(llvm::Module &module);
bool isolate_captures(llvm::Function &kernel);
bool overlap_indices(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);
bool pass_captures_as_parameters(llvm::Module &module);
void align_captures(llvm::Function &kernel);
void repair_after_optimising(llvm::Module &module);
void avoid_assembler_faults(llvm::Function &function);
bool use_up_hints(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
void record_traits(llvm::Module &module);
void add_prologue(llvm::Function &kernel); // For NVIDIA alone.

// The indices that a thread of the kernel takes at once.
unsigned overlap_of(const llvm::Function &kernel);
} // namespace ferry

#endif
