// Tells the passes of plugin/touch/ which of a file's variables and functions device code may use.
#ifndef FERRY_PLUGIN_CHECKS_SYMBOLS_H
#define FERRY_PLUGIN_CHECKS_SYMBOLS_H

#include "../passes/unit.h"
#include "precompiled.h"

namespace ferry {
// Both return lines for the record of passes/unit.h. A device's pass repeats the host's lines, and
// makes Clang compile the functions among them that no kernel names.
std::string describe_host_symbols(clang::ASTContext &context, bool has_kernels);
std::string adopt_host_symbols(clang::CompilerInstance &compiler, const unit_record &host);
} // namespace ferry

#endif
