// Recognises the expansions of Ferry's macros in Clang's syntax tree, by the names that they
// declare.
#ifndef FERRY_PLUGIN_CHECKS_SYNTAX_H
#define FERRY_PLUGIN_CHECKS_SYNTAX_H

#include "precompiled.h"

namespace ferry {
// The functions that a file defines. In C++ they include methods, lambdas and the instances of
// templates, but nothing of the standard library.
std::vector<const clang::FunctionDecl *> functions_in(const clang::ASTContext &context);

llvm::StringRef name_of(const clang::NamedDecl *declaration);
// Whether the name is one of Ferry's private ones.
bool is_internal(const clang::NamedDecl *declaration);
// Whether a function is Ferry's, public or private.
bool is_ferrys(const clang::FunctionDecl *function);

// A layer is one of the `for` statements that Ferry's loops and block macros are built from.
const clang::ForStmt *as_layer(const clang::Stmt *statement);
// The first variable that a layer declares, or null.
const clang::VarDecl *variable_of(const clang::ForStmt *layer);
bool declares_index(const clang::ForStmt *layer);
bool declares_final(const clang::ForStmt *layer);
bool is_team_loop(const clang::ForStmt *layer);
bool is_team_once(const clang::ForStmt *layer);

// The target directive of one of Ferry's launches, and not one of the user's own.
const clang::OMPExecutableDirective *as_launch(const clang::Stmt *statement);

// A `switch` that only carries an annotation for the passes.
bool is_marker(const clang::Stmt *statement);

// The function that a call names, also through the comma and _Generic of a type-generic macro.
const clang::FunctionDecl *callee_of(const clang::CallExpr *call);

// Visits the children that can run: not the operand of sizeof, but the body of a directive.
void for_each_child(const clang::Stmt *statement,
                    llvm::function_ref<void(const clang::Stmt *)> visit);

// The first variable of the user's that an expression names, for a message. It may be null.
const clang::VarDecl *variable_in(const clang::Stmt *expression);

// The public macro of Ferry's whose expansion holds `place`, or an empty string.
llvm::StringRef macro_around(clang::SourceLocation place, const clang::ASTContext &context);
// Whether the token at `place` was written in one of Ferry's private macros.
bool is_spelt_by_ferry(clang::SourceLocation place, const clang::ASTContext &context);

// Whether ferry-nvcc has annotated it, as a device variable or a kernel's body for example.
bool has_cuda_mark(const clang::Decl &declaration, llvm::StringRef mark = "ferry_impl_");
} // namespace ferry

#endif
