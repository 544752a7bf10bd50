#include "syntax.h"

using namespace clang;

namespace {
// The outermost operands of a layer's condition name a private variable. A user's loop can have one
// only deeper down, inside a macro such as FERRY_AT.
bool tests_internal_variable(const Expr *condition) {
    if (!condition) return false;
    condition = condition->IgnoreParenImpCasts();
    if (const auto *reference = dyn_cast<DeclRefExpr>(condition))
        return isa<VarDecl>(reference->getDecl()) && ferry::is_internal(reference->getDecl());
    if (const auto *binary = dyn_cast<BinaryOperator>(condition))
        return tests_internal_variable(binary->getRHS()) ||
               tests_internal_variable(binary->getLHS());
    if (const auto *unary = dyn_cast<UnaryOperator>(condition))
        return tests_internal_variable(unary->getSubExpr());
    if (const auto *member = dyn_cast<MemberExpr>(condition))
        return tests_internal_variable(member->getBase());
    return false;
}

const Expr *initialiser_of(const ForStmt *layer) {
    const VarDecl *variable = ferry::variable_of(layer);
    return variable && variable->hasInit()
               ? variable->getInit()->IgnoreImplicit()->IgnoreParenImpCasts()
               : nullptr;
}

// The name of the macro in whose definition, or argument, the token at `place` stands.
StringRef expanded_macro(SourceLocation place, const ASTContext &context) {
    const SourceManager &sources = context.getSourceManager();
    const SourceLocation name =
        sources.getSpellingLoc(sources.getImmediateExpansionRange(place).getBegin());
    return {sources.getCharacterData(name),
            Lexer::MeasureTokenLength(name, sources, context.getLangOpts())};
}

void add_functions(const Decl *declaration, std::vector<const FunctionDecl *> &found) {
    if (const auto *befriended = dyn_cast<FriendDecl>(declaration)) {
        if (const Decl *inner = befriended->getFriendDecl()) add_functions(inner, found);
    } else if (const auto *functions = dyn_cast<FunctionTemplateDecl>(declaration)) {
        for (const FunctionDecl *instance : functions->specializations())
            if (functions->isCanonicalDecl() && instance->isTemplateInstantiation())
                add_functions(instance, found);
    } else if (const auto *classes = dyn_cast<ClassTemplateDecl>(declaration)) {
        for (const ClassTemplateSpecializationDecl *instance : classes->specializations())
            if (classes->isCanonicalDecl() && !instance->isExplicitInstantiationOrSpecialization())
                add_functions(instance, found);
    }
    const auto *scope = dyn_cast<DeclContext>(declaration);
    if (!scope || scope->isDependentContext()) return;
    const SourceManager &sources = declaration->getASTContext().getSourceManager();
    if (isa<NamespaceDecl>(scope) && sources.isInSystemHeader(declaration->getLocation())) return;
    const auto *function = dyn_cast<FunctionDecl>(scope);
    if (function && function->doesThisDeclarationHaveABody() && function->getBody())
        found.push_back(function);
    for (const Decl *inner : scope->decls()) add_functions(inner, found);
}

// The function behind a constant that FERRY_IMPL_BY_TYPE gives in C++.
const FunctionDecl *function_in(const VarDecl *constant) {
    const APValue *value = constant && constant->isConstexpr() && constant->hasInit()
                               ? constant->evaluateValue()
                               : nullptr;
    if (!value || !value->isLValue()) return nullptr;
    return dyn_cast_or_null<FunctionDecl>(value->getLValueBase().dyn_cast<const ValueDecl *>());
}
} // namespace

std::vector<const FunctionDecl *> ferry::functions_in(const ASTContext &context) {
    std::vector<const FunctionDecl *> found;
    add_functions(context.getTranslationUnitDecl(), found);
    return found;
}

StringRef ferry::name_of(const NamedDecl *declaration) {
    return declaration && declaration->getIdentifier() ? declaration->getName() : "";
}

bool ferry::is_internal(const NamedDecl *declaration) {
    return name_of(declaration).starts_with("ferry_impl_");
}

bool ferry::is_ferrys(const FunctionDecl *function) {
    return name_of(function).starts_with("ferry_");
}

const VarDecl *ferry::variable_of(const ForStmt *layer) {
    const auto *declaration = dyn_cast_or_null<DeclStmt>(layer->getInit());
    return declaration ? dyn_cast<VarDecl>(*declaration->decl_begin()) : nullptr;
}

const ForStmt *ferry::as_layer(const Stmt *statement) {
    const auto *loop = dyn_cast<ForStmt>(statement);
    return loop && (is_internal(variable_of(loop)) || tests_internal_variable(loop->getCond()))
               ? loop
               : nullptr;
}

bool ferry::declares_index(const ForStmt *layer) {
    return name_of(variable_of(layer)) == "ferry_impl_point_";
}

bool ferry::declares_final(const ForStmt *layer) {
    const auto *pass = dyn_cast_or_null<DeclRefExpr>(initialiser_of(layer));
    return pass && name_of(pass->getDecl()) == "ferry_impl_pass_" &&
           !is_internal(variable_of(layer));
}

bool ferry::is_team_loop(const ForStmt *layer) {
    return name_of(variable_of(layer)) == "ferry_impl_share_";
}

bool ferry::is_team_once(const ForStmt *layer) {
    const auto *test = dyn_cast_or_null<BinaryOperator>(initialiser_of(layer));
    const auto *call = test ? dyn_cast<CallExpr>(test->getLHS()->IgnoreParenImpCasts()) : nullptr;
    return call && test->getOpcode() == BO_EQ && name_of(callee_of(call)) == "ferry_team_rank";
}

const OMPExecutableDirective *ferry::as_launch(const Stmt *statement) {
    if (!isa<OMPTargetDirective, OMPTargetTeamsDirective>(statement)) return nullptr;
    const auto *directive = cast<OMPExecutableDirective>(statement);
    for (const CapturedStmt::Capture &capture : directive->getInnermostCapturedStmt()->captures())
        if ((capture.capturesVariable() || capture.capturesVariableByCopy()) &&
            is_internal(capture.getCapturedVar()))
            return directive;
    return nullptr;
}

bool ferry::is_marker(const Stmt *statement) {
    const auto *selection = dyn_cast<SwitchStmt>(statement);
    const auto *call =
        selection ? dyn_cast<CallExpr>(selection->getCond()->IgnoreParenImpCasts()) : nullptr;
    return call && call->getBuiltinCallee() == Builtin::BI__builtin_annotation;
}

const FunctionDecl *ferry::callee_of(const CallExpr *call) {
    const Expr *callee = call->getCallee()->IgnoreParenImpCasts();
    for (const BinaryOperator *comma;
         (comma = dyn_cast<BinaryOperator>(callee)) && comma->isCommaOp();)
        callee = comma->getRHS()->IgnoreParenImpCasts();
    const Decl *named = callee->getReferencedDeclOfCallee();
    if (const auto *function = dyn_cast_or_null<FunctionDecl>(named)) return function;
    return function_in(dyn_cast_or_null<VarDecl>(named));
}

void ferry::for_each_child(const Stmt *statement, llvm::function_ref<void(const Stmt *)> visit) {
    switch (statement->getStmtClass()) {
    case Stmt::UnaryExprOrTypeTraitExprClass:
        return;
    case Stmt::GenericSelectionExprClass:
        return visit(cast<GenericSelectionExpr>(statement)->getResultExpr());
    case Stmt::ChooseExprClass:
        return visit(cast<ChooseExpr>(statement)->getChosenSubExpr());
    case Stmt::LambdaExprClass: // Its body is a function of its own.
        for (const Expr *captured : cast<LambdaExpr>(statement)->capture_inits())
            if (captured) visit(captured);
        return;
    case Stmt::PseudoObjectExprClass: // A call that `omp declare variant` has redirected.
        if (const Expr *result = cast<PseudoObjectExpr>(statement)->getResultExpr()) visit(result);
        return;
    default:
        break;
    }
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
        if (directive->hasAssociatedStmt()) visit(directive->getRawStmt());
        return;
    }
    for (const Stmt *child : statement->children())
        if (child) visit(child);
}

const VarDecl *ferry::variable_in(const Stmt *expression) {
    const auto *reference = dyn_cast<DeclRefExpr>(expression);
    if (reference && !is_internal(reference->getDecl()))
        return dyn_cast<VarDecl>(reference->getDecl());
    const VarDecl *found = nullptr;
    for_each_child(expression,
                   [&](const Stmt *child) { found = found ? found : variable_in(child); });
    return found;
}

StringRef ferry::macro_around(SourceLocation place, const ASTContext &context) {
    const SourceManager &sources = context.getSourceManager();
    for (; place.isMacroID(); place = sources.getImmediateMacroCallerLoc(place)) {
        if (sources.isMacroArgExpansion(place)) continue;
        const StringRef name = expanded_macro(place, context);
        if (name.starts_with("FERRY_") && !name.starts_with("FERRY_IMPL_")) return name;
    }
    return "";
}

bool ferry::is_spelt_by_ferry(SourceLocation place, const ASTContext &context) {
    const SourceManager &sources = context.getSourceManager();
    while (sources.isMacroArgExpansion(place)) place = sources.getImmediateSpellingLoc(place);
    return place.isMacroID() && expanded_macro(place, context).starts_with("FERRY_IMPL_");
}

bool ferry::has_cuda_mark(const Decl &declaration, StringRef mark) {
    return llvm::any_of(
        declaration.getMostRecentDecl()->specific_attrs<AnnotateAttr>(),
        [&](const AnnotateAttr *each) { return each->getAnnotation().starts_with(mark); });
}
