// The interpreter's control flow.
#include "interpreter.h"
#include "syntax.h"

using namespace clang;
using namespace ferry;

namespace {
constexpr int most_trips = 5;

// Whether the cases cover every value, as those of `switch (i % 3)` or of an enumeration can.
bool is_exhaustive(const SwitchStmt *statement, const term *selector) {
    int64_t cases = 0;
    for (const SwitchCase *label = statement->getSwitchCaseList(); label;
         label = label->getNextSwitchCase(), cases++)
        if (isa<DefaultStmt>(label)) return true;
    return statement->isAllEnumCasesCovered() ||
           (selector->operation == BO_Rem && selector->right->is(cases)) ||
           (selector->operation == BO_And && selector->right->is(cases - 1));
}
} // namespace

object *interpreter::create(const void *identity, QualType type) {
    object *made = &objects[identity];
    now.forget(made);
    *made = {nullptr, bits_of(type), terms.tick(), terms.unknown()};
    scope.push_back(made);
    return made;
}

object *interpreter::object_of(const VarDecl *variable) {
    const auto [entry, is_new] = objects.try_emplace(variable->getCanonicalDecl());
    if (is_new) // It has static storage, or a lambda has captured it, so it is older than any
                // launch.

        entry->second = {is_internal(variable) ? nullptr : variable->getCanonicalDecl(),
                         bits_of(variable->getMostRecentDecl()->getType()),
                         0,
                         terms.opaque(reinterpret_cast<intptr_t>(variable), nullptr),
                         true,
                         true,
                         !variable->hasGlobalStorage()};
    return &entry->second;
}

void interpreter::declare(const VarDecl *variable) {
    if (variable->hasGlobalStorage()) return;
    if (const auto *array = context.getAsVariableArrayType(variable->getType()))
        if (array->getSizeExpr()) evaluate(array->getSizeExpr());
    object *made = create(variable->getCanonicalDecl(), variable->getType());
    if (!is_internal(variable)) made->variable = variable;
    const auto *construction = dyn_cast_or_null<CXXConstructExpr>(variable->getInit());
    const bool is_left_unset = construction && construction->getNumArgs() == 0 &&
                               construction->getConstructor()->isTrivial();
    if (variable->hasInit() && !is_left_unset)
        store(whole(made), evaluate(variable->getInit()), variable->getLocation());
    else if (variable->getType()->isPointerType() && !in_layer_header)
        now.pointers[{made, 0}] = {};
}

void interpreter::leave_scope(size_t size) {
    for (; scope.size() > size; scope.pop_back()) now.forget(scope.back());
}

interpreter::value interpreter::execute_block(const CompoundStmt *block) {
    const size_t size = scope.size();
    value last = {terms.constant(0)};
    for (const Stmt *statement : block->body()) {
        if (const auto *expression = dyn_cast<Expr>(statement))
            last = evaluate(expression);
        else
            execute(statement);
    }
    leave_scope(size);
    return last;
}

void interpreter::execute(const Stmt *statement) {
    if (!statement) return;
    steps++;
    if (const ForStmt *layer = as_layer(statement)) return execute_layer(layer);
    if (const OMPExecutableDirective *launch = as_launch(statement))
        return execute_launch(launch->getRawStmt());
    if (!isa<AttributedStmt, OMPExecutableDirective>(statement)) follows_layer = false;

    if (const auto *expression = dyn_cast<Expr>(statement)) {
        evaluate(expression);
    } else if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
        execute_block(block);
    } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
        for (const Decl *declaration : declarations->decls())
            if (const auto *variable = dyn_cast<VarDecl>(declaration)) declare(variable);
    } else if (const auto *choice = dyn_cast<IfStmt>(statement)) {
        execute_if(choice);
    } else if (const auto *counted = dyn_cast<ForStmt>(statement)) {
        const size_t size = scope.size();
        execute(counted->getInit());
        execute(counted->getConditionVariableDeclStmt());
        execute_loop(counted->getCond(), counted->getBody(), counted->getInc(), true);
        leave_scope(size);
    } else if (const auto *loop = dyn_cast<WhileStmt>(statement)) {
        execute(loop->getConditionVariableDeclStmt());
        execute_loop(loop->getCond(), loop->getBody(), nullptr, true);
    } else if (const auto *each = dyn_cast<CXXForRangeStmt>(statement)) {
        execute_range_loop(each);
    } else if (const auto *repeat = dyn_cast<DoStmt>(statement)) {
        execute_loop(repeat->getCond(), repeat->getBody(), nullptr, false);
    } else if (const auto *selection = dyn_cast<SwitchStmt>(statement)) {
        execute_switch(selection);
    } else if (const auto *label = dyn_cast<SwitchCase>(statement)) {
        execute_case(label);
    } else if (isa<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, LabelStmt>(statement)) {
        execute_jump(statement);
    } else if (const auto *assembly = dyn_cast<GCCAsmStmt>(statement)) {
        for (const Expr *input : assembly->inputs()) evaluate(input);
        for (const Expr *output : assembly->outputs())
            store(locate(output), {terms.unknown()}, output->getExprLoc());
    } else {
        for_each_child(statement, [&](const Stmt *child) { execute(child); });
    }
}

void interpreter::execute_if(const IfStmt *statement) {
    execute(statement->getInit());
    execute(statement->getConditionVariableDeclStmt());
    state other;
    const bool is_same_for_all = is_uniform(branch(statement->getCond(), other));
    if (is_same_for_all) regions.back().uniform_branches++;
    execute(statement->getThen());
    std::swap(now, other);
    execute(statement->getElse());
    if (is_same_for_all) regions.back().uniform_branches--;
    now.join(std::move(other), terms, is_same_for_all ? divergence::uniform : divergence::varying);
}

void interpreter::execute_switch(const SwitchStmt *statement) {
    execute(statement->getInit());
    execute(statement->getConditionVariableDeclStmt());
    const term *selector = evaluate(statement->getCond()).number;
    const bool is_same_for_all = is_uniform(selector);
    state entry = std::exchange(now, state());
    enclosing.push_back({{}, {}, &entry, selector});
    if (is_same_for_all) regions.back().uniform_branches++;
    execute(statement->getBody());
    if (is_same_for_all) regions.back().uniform_branches--;
    now.join(std::move(enclosing.back().broken), terms);
    enclosing.pop_back();
    if (!is_exhaustive(statement, selector))
        now.join(std::move(entry), terms,
                 is_same_for_all || (selector->is_constant() && !regions.empty())
                     ? divergence::uniform
                     : divergence::varying);
}

void interpreter::execute_case(const SwitchCase *label) {
    const auto owner = std::find_if(enclosing.rbegin(), enclosing.rend(),
                                    [](const exits &left) { return left.switch_entry; });
    state entry = *owner->switch_entry;
    const auto *single = dyn_cast<CaseStmt>(label);
    if (single && !single->caseStmtIsGNURange()) {
        const int64_t number =
            single->getLHS()->EvaluateKnownConstInt(context).extOrTrunc(64).getExtValue();
        entry.assume(terms.apply(BO_EQ, owner->switch_value, terms.constant(number)), true, terms);
    }
    now.join(std::move(entry), terms);
    execute(label->getSubStmt());
}

void interpreter::execute_jump(const Stmt *jump) {
    frame &current = frames.back();
    state *landing = &current.returned;
    if (const auto *label = dyn_cast<LabelStmt>(jump)) {
        const bool is_loop = !current.passed_labels.insert(label->getDecl()).second;
        now.join(std::exchange(current.at_label[label->getDecl()], state()), terms);
        if (is_loop && current.jumps_back) widen_all();
        return execute(label->getSubStmt());
    }
    if (const auto *go = dyn_cast<GotoStmt>(jump)) {
        landing = &current.at_label[go->getLabel()];
        current.jumps_back |= context.getSourceManager().isBeforeInTranslationUnit(
            go->getLabel()->getLocation(), go->getGotoLoc());
    } else if (isa<BreakStmt>(jump)) {
        landing = &enclosing.back().broken;
    } else if (isa<ContinueStmt>(jump)) {
        landing = &std::find_if(enclosing.rbegin(), enclosing.rend(), [](const exits &left) {
                       return !left.switch_entry;
                   })->continued;
    } else if (const Expr *result = cast<ReturnStmt>(jump)->getRetValue()) {
        const value returned = evaluate(result);
        store(whole(&objects[current.function]), returned, jump->getBeginLoc());
    }
    landing->join(std::exchange(now, state()), terms);
}

// A jump to an earlier label makes a loop, which a second pass over the function follows.
void interpreter::execute_function() {
    const state entry = now;
    execute(frames.back().function->getBody());
    if (frames.back().jumps_back && steps < most_steps) {
        frames.back().returned.join(std::exchange(now, entry), terms);
        execute(frames.back().function->getBody());
    }
    now.join(std::move(frames.back().returned), terms);
}

// Returns the paths that left by `break`.
state interpreter::execute_body(const Stmt *body) {
    enclosing.emplace_back();
    execute(body);
    exits left = std::move(enclosing.back());
    enclosing.pop_back();
    now.join(std::move(left.continued), terms);
    return std::move(left.broken);
}

void interpreter::widen_all() {
    for (const auto &[variable, number] : now.values)
        if (variable->variable && !variable->variable->getType().isConstQualified())
            now.widen(variable, terms);
}

// Widens what a trip of a loop has changed. Returns whether another trip can show anything new.
bool interpreter::widen_changes(const state &before, std::set<object *> &widened) {
    bool is_new = now.lost.size() != before.lost.size() || !now.has_same_targets(before);
    for (const auto &[variable, number] : now.values) {
        if (number == before.value_of(variable)) continue;
        now.widen(variable, terms);
        is_new |= widened.insert(variable).second;
    }
    return is_new;
}

// With no condition and no first test it is a team's loop, which may give a thread no index.
void interpreter::execute_loop(const Expr *condition, const Stmt *body, const Expr *step,
                               bool tests_first) {
    const bool is_teams = !condition && !tests_first;
    const auto test = [&](state &otherwise) {
        if (is_teams) otherwise = now;
        return condition  ? branch(condition, otherwise)
               : is_teams ? terms.unknown()
                          : terms.constant(1);
    };
    state skipped, finished;
    const term *enters = tests_first || is_teams ? test(skipped) : terms.constant(1);
    const bool is_loop = !condition || tests_first ||
                         !isa<IntegerLiteral, CXXBoolLiteralExpr>(condition->IgnoreImpCasts());

    std::set<object *> widened;
    const bool peels = is_precise && (!regions.empty() || !now.lost.empty()) && steps < most_steps;
    if (is_loop && !peels) {
        widen_all();
        for (const auto &[variable, number] : now.values) widened.insert(variable);
    }
    loops += is_loop;
    for (int trip = 1;; trip++) {
        const state before = is_loop ? now : state();
        const size_t size = scope.size();
        follows_layer = is_teams;
        finished.join(execute_body(body), terms);
        if (step) evaluate(step);
        leave_scope(size);
        state ended;
        test(ended);
        ended.join(std::move(finished), terms, divergence::varying_loop);
        finished = std::move(ended);
        if (!now.is_reachable || !widen_changes(before, widened) || trip == most_trips ||
            steps >= most_steps)
            break;
        if (trip == most_trips - 1) widen_all();
    }
    loops -= is_loop;

    // Code after a launch is taken to enter its loops, like code whose every index agrees.
    const bool is_entered = regions.empty() || is_uniform(enters);
    now = std::move(finished);
    now.join(std::move(skipped), terms,
             is_entered ? divergence::uniform_loop : divergence::varying_loop);
    if (loops == (regions.empty() ? 0 : regions.back().loops))
        for (auto &[bits, known] : now.definitions)
            if (known.is_presumed == definition::in_loop) known.is_presumed = definition::never;
}

// Most layers run once, and only their first clause can hold an expression of the user's.
void interpreter::execute_layer(const ForStmt *layer) {
    const unsigned outer_macro_time = macro_time;
    if (!follows_layer) macro_time = terms.tick();
    const size_t size = scope.size();
    const bool was_in_header = std::exchange(in_layer_header, true);
    state others;
    if (is_team_once(layer))
        branch(variable_of(layer)->getInit(), others);
    else
        execute(layer->getInit());
    in_layer_header = was_in_header;
    // The layers' conditions and steps change these variables.
    for (size_t n = size; n < scope.size(); n++) now.values.erase(scope[n]);

    if (declares_index(layer) && !regions.empty() && loops == regions.back().loops)
        regions.back().has_indices = true;
    if (declares_final(layer)) {
        now.values[object_of(variable_of(layer))] = terms.constant(0);
        execute_first_pass(layer);
        now.values[object_of(variable_of(layer))] = terms.constant(1);
    }
    follows_layer = true;
    if (is_team_loop(layer)) {
        execute_loop(nullptr, layer->getBody(), nullptr, false);
    } else {
        state broken = execute_body(layer->getBody());
        now.join(std::move(broken), terms);
    }
    follows_layer = false;
    macro_time = outer_macro_time;
    now.join(std::move(others), terms);
    leave_scope(size);
}
