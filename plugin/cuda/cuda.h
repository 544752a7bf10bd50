// The front end of ferry-nvcc. It rewrites a file's tokens after the preprocessor and before the
// parser, so macros may build any part of a launch, and each token keeps its place in the source.
#ifndef FERRY_PLUGIN_CUDA_CUDA_H
#define FERRY_PLUGIN_CUDA_CUDA_H

#include <clang/Lex/Preprocessor.h>

#include <vector>

namespace ferry {
using token_list = std::vector<clang::Token>;

struct cuda_options {
    bool is_relocatable = false; // Device functions serve other files too.
    bool is_device_code = false; // __CUDA_ARCH__ is defined.
    bool tests_architecture = false; // The program's own source mentions that macro.
};

// Turns CUDA's syntax into the C++ that <ferry/impl/nvcc/launch.h> describes.
token_list translate_cuda(clang::Preprocessor &preprocessor, const token_list &tokens,
                          cuda_options options);

// Each returns what Ferry lacks that this name or header belongs to, with the remedy, or nothing.
llvm::StringRef lack_behind_name(llvm::StringRef name);
llvm::StringRef lack_behind_header(llvm::StringRef header);
} // namespace ferry

#endif
