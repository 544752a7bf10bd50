// The parts of the interpreter that only C++ needs. A reference is followed as a pointer, and a
// lambda that a body defines names the variables around it directly.
#include "interpreter.h"
#include "syntax.h"

using namespace clang;
using namespace ferry;

namespace {
// The expression inside one that adds nothing to its value, or null.
const Expr *unwrapped(const Expr *expression) {
    if (const auto *full = dyn_cast<FullExpr>(expression)) return full->getSubExpr();
    if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(expression)) return bound->getSubExpr();
    if (const auto *implied = dyn_cast<CXXDefaultArgExpr>(expression)) return implied->getExpr();
    const auto *reference = dyn_cast<DeclRefExpr>(expression);
    const auto *binding = reference ? dyn_cast<BindingDecl>(reference->getDecl()) : nullptr;
    return binding ? binding->getBinding() : nullptr;
}

// The assignment of a plain struct, which C++ writes as a call.
const CXXOperatorCallExpr *as_plain_assignment(const Expr *expression) {
    const auto *call = dyn_cast<CXXOperatorCallExpr>(expression);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    return callee && call->getOperator() == OO_Equal && callee->isTrivial() ? call : nullptr;
}
} // namespace

// A launch copies what a captured reference refers to, as if that were the variable.
interpreter::place interpreter::locate_referent(const VarDecl *reference) {
    object *holder = object_of(reference);
    const int64_t bits = bits_of(reference->getType().getNonReferenceType());
    const auto bound = now.pointers.find({holder, 0});
    place found = {bound == now.pointers.end() ? targets(1) : bound->second, now.value_of(holder),
                   bits};
    const region *launch = current_launch();
    if (!launch || holder->time > launch->time) return found;
    for (target &one : found.where) {
        one.is_original = false;
        if (one.bounds.base) continue;
        // Whoever owns it may read it later.
        const auto [entry, is_new] = objects.try_emplace(holder);
        if (is_new)
            entry->second = {reference, bits, 0, terms.opaque(0, found.address), false, true, true};
        one = whole(&entry->second).where[0];
    }
    return found;
}

std::optional<interpreter::place> interpreter::locate_cplusplus(const Expr *expression) {
    if (const Expr *inner = unwrapped(expression)) return locate(inner);
    if (!expression->isGLValue()) return std::nullopt;
    if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expression))
        return locate(temporary->getSubExpr());
    if (const auto *cast = dyn_cast<CastExpr>(expression)) {
        place found = locate(cast->getSubExpr());
        found.bits = bits_of(cast->getType());
        return found;
    }
    if (isa<CallExpr, ConditionalOperator>(expression))
        return follow(evaluate(expression), bits_of(expression->getType()));
    if (const auto *binary = dyn_cast<BinaryOperator>(expression)) {
        evaluate(binary->isAssignmentOp() ? binary : binary->getLHS());
        return locate(binary->isAssignmentOp() ? binary->getLHS() : binary->getRHS());
    }
    const auto *unary = dyn_cast<UnaryOperator>(expression);
    if (!unary || !unary->isIncrementDecrementOp()) return std::nullopt;
    evaluate_unary(unary);
    return locate(unary->getSubExpr());
}

// An lvalue gives its address.
std::optional<interpreter::value> interpreter::evaluate_cplusplus(const Expr *expression) {
    if (const Expr *inner = unwrapped(expression)) return evaluate(inner);
    if (const auto *literal = dyn_cast<CXXBoolLiteralExpr>(expression))
        return value{terms.constant(literal->getValue())};
    if (isa<CXXThisExpr>(expression) && frames.back().self.number) return frames.back().self;
    if (const auto *conditional = dyn_cast<ConditionalOperator>(expression))
        return evaluate_conditional(conditional);
    if (isa<CXXThrowExpr>(expression)) now = state();
    if (const auto *copy = dyn_cast<CXXConstructExpr>(expression);
        copy && copy->getConstructor()->isCopyOrMoveConstructor())
        return load(locate(copy->getArg(0)), copy->getExprLoc());
    if (const CXXOperatorCallExpr *assignment = as_plain_assignment(expression)) {
        const Expr *left = assignment->getArg(0), *right = assignment->getArg(1);
        const value assigned = load(locate(right), right->getExprLoc());
        const place to = locate(left);
        name_destination(left);
        store(to, assigned, left->getExprLoc());
        return value{to.address, {{0, to.where}}};
    }
    if (!isa<LambdaExpr>(expression)) return std::nullopt;
    value closure = {terms.unknown()};
    for_each_child(expression, [&](const Stmt *captured) {
        for (const auto &[offset, pointees] : evaluate(cast<Expr>(captured)).pointers)
            add_targets(closure.pointers[unknown_offset], pointees);
    });
    return closure;
}

void interpreter::execute_range_loop(const CXXForRangeStmt *loop) {
    const size_t size = scope.size();
    execute(loop->getInit());
    for (const Stmt *declaration : {loop->getRangeStmt(), loop->getBeginStmt(), loop->getEndStmt()})
        execute(declaration);
    // The loop's variable stands for any element, and not only for the first.
    now.widen(object_of(cast<VarDecl>(loop->getBeginStmt()->getSingleDecl())), terms);
    execute(loop->getLoopVarStmt());
    execute_loop(loop->getCond(), loop->getBody(), loop->getInc(), true);
    leave_scope(size);
}
