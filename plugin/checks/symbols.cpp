#include "symbols.h"

#include <llvm/Demangle/Demangle.h>

#include "syntax.h"

using namespace clang;

namespace {
std::string symbol_of(const NamedDecl &declaration) {
    const auto *label = declaration.getMostRecentDecl()->getAttr<AsmLabelAttr>();
    if (label) return label->getLabel().str();
    if (!declaration.getASTContext().getLangOpts().CPlusPlus) return declaration.getName().str();
    return ASTNameGenerator(declaration.getASTContext()).getName(&declaration);
}

bool is_private(const NamedDecl &declaration) {
    return !declaration.getIdentifier() || declaration.getName().starts_with("ferry_impl_") ||
           declaration.getName().starts_with("__") || declaration.getName().starts_with("omp_");
}

bool is_marked(const ValueDecl &declaration) {
    const auto mark =
        OMPDeclareTargetDeclAttr::getActiveAttr(cast<ValueDecl>(declaration.getMostRecentDecl()));
    return mark && (*mark)->getDevType() == OMPDeclareTargetDeclAttr::DT_Any;
}

bool is_exported(const FunctionDecl &function) {
    return function.isExternallyVisible() &&
           (!function.isInlined() || function.isInlineDefinitionExternallyVisible());
}

class symbol_finder {
  public:
    explicit symbol_finder(const ASTContext &context) {
        add_variables_of(*context.getTranslationUnitDecl());
        for (const FunctionDecl *function : ferry::functions_in(context)) {
            if ((function->getIdentifier() && is_private(*function)) ||
                context.getSourceManager().isInSystemHeader(function->getLocation()))
                continue;
            if (is_marked(*function) && !is_private(*function))
                marked_functions.push_back(function);
            search(function->getBody());
            add_statics(*function);
        }
    }

    llvm::SetVector<const VarDecl *> variables;
    std::vector<const FunctionDecl *> marked_functions;
    std::vector<std::string> statics, constants; // Of functions, as LLVM names them.
    llvm::SetVector<const FunctionDecl *> called, addressed;
    bool uses_function_pointers = false;

  private:
    void add_variables_of(const DeclContext &scope) {
        for (const Decl *declaration : scope.decls()) {
            if (const auto *variable = dyn_cast<VarDecl>(declaration);
                variable && !variable->isTemplated()) {
                add(*variable);
                search(variable->getInit());
            }
            const SourceManager &sources = declaration->getASTContext().getSourceManager();
            if (isa<LinkageSpecDecl>(declaration) ||
                (isa<NamespaceDecl, CXXRecordDecl>(declaration) &&
                 !sources.isInSystemHeader(declaration->getLocation())))
                add_variables_of(*cast<DeclContext>(declaration));
        }
    }

    void add(const VarDecl &variable) {
        const bool is_defined = variable.isThisDeclarationADefinition() != VarDecl::DeclarationOnly;
        if (is_private(variable) || variable.getTLSKind() != VarDecl::TLS_None ||
            variable.hasAttr<OMPThreadPrivateDeclAttr>() || ferry::has_cuda_mark(variable))
            return;
        if (variable.isUsed() || (is_defined && is_marked(variable)))
            variables.insert(variable.getCanonicalDecl());
    }

    // LLVM numbers those that share a name, and not always alike in each pass.
    void add_statics(const FunctionDecl &function) {
        for (const VarDecl *variable : statics_here) {
            const auto is_namesake = [&](const VarDecl *other) {
                return other->getIdentifier() == variable->getIdentifier();
            };
            const bool is_cxx = function.getASTContext().getLangOpts().CPlusPlus;
            const std::string name = is_cxx
                                         ? symbol_of(*variable)
                                         : (symbol_of(function) + "." + variable->getName()).str();
            if (variable->isConstexpr()) constants.push_back(name);
            if (!is_private(*variable) && variable->getTLSKind() == VarDecl::TLS_None &&
                !ferry::has_cuda_mark(*variable) &&
                !variable->getType().isConstant(function.getASTContext()) &&
                llvm::count_if(statics_here, is_namesake) == 1)
                statics.push_back(name);
        }
        statics_here.clear();
    }

    llvm::SetVector<const VarDecl *> statics_here;

    void search(const Stmt *statement) {
        if (!statement) return;
        if (const auto *region = dyn_cast<CapturedStmt>(statement))
            return search(region->getCapturedStmt());
        if (const auto *reference = dyn_cast<DeclRefExpr>(statement)) {
            if (const auto *function = dyn_cast<FunctionDecl>(reference->getDecl()))
                addressed.insert(function->getCanonicalDecl());
            const auto *variable = dyn_cast<VarDecl>(reference->getDecl());
            if (variable && variable->isLocalExternDecl()) add(*variable);
            if (variable && variable->isStaticLocal()) statics_here.insert(variable);
        }
        if (const auto *call = dyn_cast<CallExpr>(statement)) {
            if (const FunctionDecl *callee = ferry::callee_of(call)) {
                called.insert(callee->getCanonicalDecl());
                for (const Expr *argument : call->arguments()) search(argument);
                if (const auto *method = dyn_cast<CXXMemberCallExpr>(call))
                    search(method->getImplicitObjectArgument());
                return;
            }
            uses_function_pointers = true;
        }
        if (const auto *binary = dyn_cast<BinaryOperator>(statement);
            binary && binary->isEqualityOp())
            uses_function_pointers |= binary->getLHS()->getType()->isFunctionPointerType();
        for (const Stmt *child : statement->children()) search(child);
    }
};

// A device has its own copy of a marked constant, which cannot go stale. Nor does a linked variable
// need a slot, since no loop may use it.
std::string describe_variable(const VarDecl &variable, bool takes_unmarked) {
    const auto mark =
        OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable.getMostRecentDecl());
    const ASTContext &context = variable.getASTContext();
    if (mark ? !is_marked(variable) || *mark == OMPDeclareTargetDeclAttr::MT_Link ||
                   variable.getType().isConstant(context)
             : !takes_unmarked)
        return "";
    return "slot " + symbol_of(variable) + (mark ? " marked\n" : " unmarked\n");
}

// LLVM keeps no names for the members of a file-scope variable. An array's first element stands
// for all.
std::string describe_pointers(const VarDecl &variable, QualType type, int64_t offset,
                              const std::string &path) {
    const ASTContext &context = variable.getASTContext();
    if (const ArrayType *array = context.getAsArrayType(type))
        return describe_pointers(variable, array->getElementType(), offset, path + "[]");
    const RecordDecl *record =
        type->isStructureOrClassType() ? type->getAsRecordDecl()->getDefinition() : nullptr;
    if (type->isPointerType() || (record && record->getName().starts_with("ferry_impl_view_")))
        return ("member " + llvm::demangle(symbol_of(variable)) + ":" + Twine(offset) + " " + path +
                "\n")
            .str();
    std::string text;
    if (!record) return text;
    for (const FieldDecl *field : record->fields())
        text += describe_pointers(variable, field->getType(),
                                  offset + static_cast<int64_t>(context.getFieldOffset(field) / 8),
                                  field->getName().empty() ? path
                                                           : path + "." + field->getName().str());
    return text;
}

std::string describe_const_parameters(const FunctionDecl &function) {
    std::string text;
    if (function.hasBody() || is_private(function)) return text;
    for (const auto &[number, parameter] :
         llvm::enumerate(function.getMostRecentDecl()->parameters()))
        if (parameter->getType()->isPointerType() &&
            parameter->getType()->getPointeeType().isConstant(function.getASTContext()))
            text += ("reads " + symbol_of(function) + " " + Twine(number) + "\n").str();
    return text;
}
} // namespace

std::string ferry::describe_host_symbols(ASTContext &context, bool has_kernels) {
    const symbol_finder found(context);
    std::string text, slots;
    for (const FunctionDecl *function : found.marked_functions) {
        if (!is_exported(*function) && !found.addressed.contains(function->getCanonicalDecl()))
            continue;
        text += "device " + symbol_of(*function) + "\n";
        slots += "slot " + symbol_of(*function) + " function\n";
    }
    if (has_kernels)
        for (const FunctionDecl *function : found.called)
            text += describe_const_parameters(*function);
    const bool has_code = has_kernels || !slots.empty();
    // Without Ferry's headers, nothing would send the values to the file's own target regions.
    const bool has_headers = context.Idents.find("ferry_impl_launch") != context.Idents.end();
    for (const VarDecl *variable : found.variables) {
        slots += describe_variable(*variable, has_kernels ? has_headers : has_code);
        if (has_code) text += describe_pointers(*variable, variable->getType(), 0, "");
    }
    if (has_code)
        for (const std::string &name : found.statics) slots += "slot " + name + " marked\n";
    if (has_kernels)
        for (const std::string &name : found.constants) slots += "constant " + name + "\n";
    if (has_code && found.uses_function_pointers) slots += "pointers translated\n";
    return context.getLangOpts().OMPTargetTriples.empty() ? text : text + slots;
}

std::string ferry::adopt_host_symbols(CompilerInstance &compiler, const unit_record &host) {
    std::string text;
    for (const StringRef word : {"slot", "pointers", "reads", "constant"})
        for (const StringRef line : host.lines(word)) text += (word + " " + line + "\n").str();
    const SmallVector<StringRef> needed = host.lines("device");
    if (needed.empty()) return text;
    ASTContext &context = compiler.getASTContext();
    for (const FunctionDecl *defined : functions_in(context)) {
        auto *function = const_cast<FunctionDecl *>(defined);
        if (is_private(*function) || function->isExternallyVisible() ||
            !llvm::is_contained(needed, symbol_of(*function)))
            continue;
        function->addAttr(UsedAttr::CreateImplicit(context));
        compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(function));
    }
    return text;
}
