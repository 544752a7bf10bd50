// Finding one's way in C++ by its brackets, and writing new tokens.
#ifndef FERRY_PLUGIN_CUDA_TOKENS_H
#define FERRY_PLUGIN_CUDA_TOKENS_H

#include "cuda.h"

namespace ferry {
using token_span = llvm::ArrayRef<clang::Token>;

// Empty unless it is an identifier.
inline llvm::StringRef word_of(const clang::Token &token) {
    return token.is(clang::tok::identifier) ? token.getIdentifierInfo()->getName() : "";
}

// The bracket that closes the one at `open`, or else the last token.
size_t closing_bracket(token_span tokens, size_t open);

// Where the declaration begins that holds the token at `within`.
size_t start_of_declaration(token_span tokens, size_t within);

// The `{` of the function or lambda whose declaration holds the token at `within`. 0 if it has
// none.
size_t start_of_body(token_span tokens, size_t within);

// Where the name or expression begins that ends these tokens, as that before `<<<` does.
size_t start_of_callee(token_span tokens);

struct function_head {
    llvm::StringRef name;
    struct parameter {
        clang::Token name;
        bool is_pack;
    };
    std::vector<parameter> parameters; // Those that have a name.
};

// `head` ends before a function's body.
function_head read_function_head(token_span head);

// Appends the tokens of `text`, as if a macro at `place` had given them.
void append_text(token_list &tokens, clang::Preprocessor &preprocessor, const llvm::Twine &text,
                 clang::SourceLocation place);
} // namespace ferry

#endif
