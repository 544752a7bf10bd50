// What Ferry's plug-in checks in Clang's front end. No check changes the code.
#ifndef FERRY_PLUGIN_CHECKS_CHECKS_H
#define FERRY_PLUGIN_CHECKS_CHECKS_H

#include "diagnostics.h"

namespace ferry {
// Refuses a `break` or `continue` that one of Ferry's macros would take.
void check_jumps(const clang::FunctionDecl &function, reporter &errors);

// NVIDIA's limit on the private memory of one thread.
constexpr int64_t most_thread_bytes = 512 << 10;
std::string too_large_for_a_thread(const clang::VarDecl *variable, int64_t bytes);

// Refuses what a launch in these functions reaches and cannot run.
void check_device_code(llvm::ArrayRef<const clang::FunctionDecl *> functions, reporter &errors);

// Refuses writes that would be lost, carried between indices, or repeated by a scan.
void check_writes(llvm::ArrayRef<const clang::FunctionDecl *> functions, reporter &errors);

// Has a device's pass add to the dependency file of the earlier passes, which it would replace.
void keep_earlier_dependencies(clang::CompilerInstance &compiler);
} // namespace ferry

#endif
