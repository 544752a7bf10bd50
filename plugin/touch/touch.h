// The passes that tell the library what each launch touches, and that let device code reach the
// program's variables and functions. lib/touch/records.h describes what they leave in a program.
#ifndef FERRY_PLUGIN_TOUCH_H
#define FERRY_PLUGIN_TOUCH_H

#include <llvm/IR/PassManager.h>

#include "../passes/unit.h"

namespace ferry {
// Before optimisation, in the host's pass.
void record_touches(llvm::Module &module, const unit_record &unit,
                    llvm::FunctionAnalysisManager &analyses);

// Before optimisation, in every pass, for the kernel of a Ferry launch.
void share_tables(llvm::Function &kernel, const unit_record &unit);

// Before optimisation, in each device's pass.
void prepare_emulated_code(llvm::Module &module);
void reach_through_slots(llvm::Module &module, const unit_record &unit);

// After optimisation, in each device's pass.
void translate_function_pointers(llvm::Module &module);
void check_emulated_accesses(llvm::Module &module);
} // namespace ferry

#endif
