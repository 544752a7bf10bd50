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
constexpr llvm::StringRef dense_suffix = "_dense";

// Of a CUDA-style kernel: its launch bounds, and whether ferry-nvcc compiled it.
constexpr llvm::StringRef bounds_attribute = "ferry-bounds", cuda_source_attribute = "ferry-cuda";

// A kernel's capture that holds views, with the attribute that lists them; see views.h.
struct view_capture {
    llvm::Function *kernel;
    unsigned index;
    llvm::Attribute views;
};
llvm::SmallVector<view_capture> captures_with_views(llvm::Module &module, const unit_record &unit);

// Whether `function` is the kernel of a Ferry launch.
bool is_marked_kernel(const llvm::Function &function);
bool is_captured_struct(const llvm::Argument &argument);

// Whether an address in a kernel is in a captured struct, or behind a pointer that the host gave.
bool comes_from_host(const llvm::Value &address);

// A kernel's own parameter, or a new one of some type.
struct parameter {
    parameter(llvm::Argument &own) : type(own.getType()), was(&own) {}
    parameter(llvm::Type *type) : type(type) {}
    llvm::Type *type;
    llvm::Argument *was = nullptr;
};

// Moves a function's body, name and properties to one with these parameters, and perhaps another
// type of result. With `keeps_address` a declaration remains, for the optimiser to remove.
llvm::Function &change_parameters(llvm::Function &function, llvm::ArrayRef<parameter> parameters,
                                  llvm::Type *result = nullptr, bool keeps_address = false);

// In the order in which they run. Those with a result return whether they changed anything.
void link_cpu_kernels(llvm::Module &module, const unit_record &unit);
void restore_c_names(llvm::Module &module);
void prepare_cuda_code(llvm::Module &module, const unit_record &unit);
void declare_alignments(llvm::Module &module, const unit_record &unit);
void declare_views(llvm::Module &module, const unit_record &unit);
void declare_host_views(llvm::Module &module, const unit_record &unit);
void follow_host_order(llvm::Module &module, const unit_record &unit);
bool separate_kernels(llvm::Module &module, const unit_record &record);
void link_device_library(llvm::Module &module, const unit_record &unit);
void repair_before_optimising(llvm::Module &module);
void pass_awkward_structs_plainly(llvm::Module &module);
bool forget_address_spaces(llvm::Function &function);
bool isolate_captures(llvm::Function &kernel);
bool place_atomics(llvm::Function &kernel);
bool load_captures_first(llvm::Function &kernel);
llvm::SmallVector<llvm::Function *> add_dense_copies(llvm::Module &module);
llvm::SmallVector<llvm::Function *> add_host_copies(llvm::Module &module,
                                                    llvm::FunctionAnalysisManager &analyses);
bool keep_nests_rolled(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
bool tune_cuda_kernel(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);
bool overlap_indices(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);
bool pass_captures_as_parameters(llvm::Module &module);
void align_captures(llvm::Function &kernel);
bool inline_divisions(llvm::Module &module);
void repair_after_optimising(llvm::Module &module);
void avoid_assembler_faults(llvm::Function &function);
void bypass_parallel_regions(llvm::Function &function);
void initialise_constants(llvm::Module &module, const unit_record &unit);
bool keep_loops_scalar(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
bool inline_joins(llvm::Function &kernel);
void limit_registers(llvm::Function &kernel);
bool drop_atomic_results(llvm::Function &function);
bool use_up_hints(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
void record_traits(llvm::Module &module);
void add_prologue(llvm::Function &kernel); // For NVIDIA alone.

// The functions and variables that have this annotation of ferry-nvcc's.
llvm::SmallVector<llvm::GlobalObject *> annotated(llvm::Module &module, llvm::StringRef mark);

// Whether a marked kernel will get metadata, and the part of that which lib/abi/body.h describes.
bool gets_metadata(const llvm::Function &kernel);
llvm::StringRef describe_body(const llvm::Function &kernel);

// The copy that dense.cpp made of a kernel, or null, and what a copy assumes about its views.
llvm::Function *dense_copy_of(const llvm::Function &kernel);
llvm::StringRef assumptions_of(const llvm::Function &kernel);
} // namespace ferry

#endif
