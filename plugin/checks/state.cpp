#include "state.h"

using namespace ferry;

namespace {
// A variable whose values on two paths differ, and the term that stands for it where they meet.
struct merged_value {
    const term *on_path[2], *merged;
};

// Bounds the work at each meeting of paths.
constexpr size_t most_guards = 8;

std::vector<range> without(const std::vector<range> &ranges, const range &hole) {
    std::vector<range> rest;
    for (const range &bits : ranges) {
        if (!bits.overlaps(hole)) {
            rest.push_back(bits);
            continue;
        }
        if (bits.begin < hole.begin) rest.push_back({bits.base, bits.begin, hole.begin});
        if (hole.end < bits.end) rest.push_back({bits.base, hole.end, bits.end});
    }
    return rest;
}

template <typename Map, typename Key> void erase_between(Map &map, Key first, Key last) {
    map.erase(map.lower_bound(first), map.upper_bound(last));
}

// What one path knows about `bits`, which may be set there under other ranges.
std::optional<definition> definition_on(const state &path, const range &bits) {
    const auto found = path.definitions.find(bits);
    const bool has_own = found != path.definitions.end();
    if (has_own && found->second.certainty == definition::always && !found->second.element)
        return found->second;
    if (path.undefined(bits, definition::always).empty()) return definition();
    return has_own ? std::optional(found->second) : std::nullopt;
}

bool is_set(const std::optional<definition> &known) {
    return known && known->certainty == definition::always;
}

// Adds the guards under which `path` was taken and had set the range.
void add_guards(definition &to, const definition &known, const state &path, const state &other) {
    std::set<assumption> taken;
    for (const assumption &assumed : path.assumptions)
        if (!other.assumptions.count(assumed)) taken.insert(assumed);
    if (known.certainty == definition::always && !taken.empty()) to.guards.push_back(taken);
    for (std::set<assumption> guard : known.guards) {
        if (llvm::is_contained(to.guards, guard) || to.guards.size() >= most_guards) continue;
        to.guards.push_back(std::move(guard));
    }
}

// The constant that a variable holds on this path wherever the range is not set, if there is one.
std::optional<int64_t> value_when_unset(const term *value, const std::optional<definition> &known) {
    if (value->is_constant()) return value->number;
    if (known)
        for (const auto &[flag, constant] : known->flags)
            if (flag == value) return constant;
    return std::nullopt;
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): it cannot follow the elements of an array.
void add_flags(definition &to, const std::optional<definition> (&known)[2],
               const std::vector<merged_value> &values) {
    for (const merged_value &value : values) {
        const auto first = value_when_unset(value.on_path[0], known[0]);
        const auto second = value_when_unset(value.on_path[1], known[1]);
        const auto constant = is_set(known[0]) ? second : first;
        if (constant && (is_set(known[0]) || is_set(known[1]) || first == second))
            to.flags.emplace_back(value.merged, *constant);
    }
    for (int path = 0; path < 2; path++) {
        if (!known[path]) continue;
        const std::optional<definition> &other = known[1 - path];
        for (const auto &flag : known[path]->flags)
            if ((is_set(other) || (other && llvm::is_contained(other->flags, flag))) &&
                !llvm::is_contained(to.flags, flag))
                to.flags.push_back(flag);
    }
}

definition join_definitions(const range &bits, const state &first, const state &second,
                            const std::vector<merged_value> &values, divergence why) {
    const std::optional<definition> known[2] = {definition_on(first, bits),
                                                definition_on(second, bits)};
    const bool first_knows_more =
        known[0] && (!known[1] || known[0]->certainty >= known[1]->certainty);
    definition joined = *known[first_knows_more ? 0 : 1];
    const std::optional<definition> &lesser = known[first_knows_more ? 1 : 0];
    if (is_set(lesser)) {
        if (joined.element != lesser->element) joined.element = nullptr;
        return joined;
    }
    if (joined.certainty != definition::on_some_paths) {
        const bool loop_ran =
            first_knows_more && (why == divergence::uniform_loop ||
                                 (why == divergence::varying_loop && joined.is_array));
        if (loop_ran || joined.is_presumed != definition::never) return joined;
    }
    if (lesser)
        joined.certainty = lesser->certainty;
    else if (why == divergence::uniform)
        joined.certainty = std::min(joined.certainty, definition::by_all_indices_or_none);
    else
        joined.certainty = definition::on_some_paths;
    joined.guards.clear();
    joined.flags.clear();
    if (known[0]) add_guards(joined, *known[0], first, second);
    if (known[1]) add_guards(joined, *known[1], second, first);
    add_flags(joined, known, values);
    return joined;
}
// NOLINTEND(bugprone-unchecked-optional-access)

// A path on which a launch did not lose a write has a good value there.
void share_lost_writes(const state &from, state &to) {
    for (const auto &[bits, write] : from.lost)
        if (to.lost.try_emplace(bits, write).second) to.definitions.try_emplace(bits);
}

void join_pointers(state &to, const state &other) {
    const targets memory(1);
    for (auto &[slot, pointees] : to.pointers) {
        const auto found = other.pointers.find(slot);
        add_targets(pointees, found == other.pointers.end() ? memory : found->second);
    }
    for (const auto &[slot, pointees] : other.pointers) {
        const auto [entry, is_new] = to.pointers.try_emplace(slot, pointees);
        if (is_new) add_targets(entry->second, memory);
    }
}
} // namespace

void ferry::add_targets(targets &to, const targets &more) {
    for (const target &added : more) {
        auto *const same = llvm::find_if(to, [&](const target &known) {
            return !(known.bounds < added.bounds) && !(added.bounds < known.bounds) &&
                   known.is_original == added.is_original;
        });
        if (same == to.end())
            to.push_back(added);
        else if (same->offset != added.offset)
            same->offset = unknown_offset;
    }
}

const term *state::value_of(object *variable) const {
    const auto found = values.find(variable);
    return found == values.end() ? variable->first_value : found->second;
}

void state::forget(object *variable) {
    values.erase(variable);
    erase_between(pointers, std::pair(variable, unknown_offset), std::pair(variable, INT64_MAX));
    const range first = {variable, 0, 0}, last = {variable, INT64_MAX, 0};
    if (!definitions.empty()) erase_between(definitions, first, last);
    if (!lost.empty()) erase_between(lost, first, last);
}

void state::widen(object *variable, term_table &terms) {
    const term *old = value_of(variable), *any = values[variable] = terms.unknown();
    for (auto &[bits, known] : definitions)
        for (auto &flag : known.flags)
            if (flag.first == old) flag.first = any;
    for (auto entry = pointers.lower_bound({variable, unknown_offset});
         entry != pointers.end() && entry->first.first == variable; ++entry)
        for (target &pointee : entry->second)
            if (pointee.is_element) pointee.offset = unknown_offset;
}

void state::assume(const term *condition, bool holds, term_table &terms) {
    if (const term *negated = term_table::negated_in(condition))
        return assume(negated, !holds, terms);
    if (condition->is_constant()) {
        if (condition->is(!holds)) *this = state();
        return;
    }
    assumptions.emplace(condition, holds);
    const auto is_met = [&](const std::set<assumption> &guard) {
        return std::includes(assumptions.begin(), assumptions.end(), guard.begin(), guard.end());
    };
    const auto is_raised = [&](const std::pair<const term *, int64_t> &flag) {
        return terms.substitute(condition, flag.first, terms.constant(flag.second))->is(!holds);
    };
    for (auto &[bits, known] : definitions) {
        if (llvm::none_of(known.guards, is_met) && llvm::none_of(known.flags, is_raised)) continue;
        known.certainty = definition::always;
        known.guards.clear();
        known.flags.clear();
    }
}

void state::join(state other, term_table &terms, divergence why) {
    if (!other.is_reachable) return;
    if (!is_reachable) {
        *this = std::move(other);
        return;
    }
    std::vector<merged_value> merged;
    for (const auto &[variable, value] : other.values)
        values.try_emplace(variable, variable->first_value);
    for (auto &[variable, value] : values) {
        const term *theirs = other.value_of(variable);
        if (value == theirs) continue;
        merged.push_back({{value, theirs}, terms.unknown()});
        value = merged.back().merged;
    }
    join_pointers(*this, other);
    share_lost_writes(other, *this);
    share_lost_writes(*this, other);

    std::map<range, definition> joined;
    for (const state *path : {this, &other})
        for (const auto &[bits, known] : path->definitions)
            if (!joined.count(bits))
                joined[bits] = join_definitions(bits, *this, other, merged, why);
    definitions = std::move(joined);
    for (auto assumed = assumptions.begin(); assumed != assumptions.end();)
        assumed = other.assumptions.count(*assumed) ? ++assumed : assumptions.erase(assumed);
}

void state::undefine(const range &bits) {
    std::map<range, definition> rest;
    for (const auto &[defined, known] : definitions)
        for (const range &part : without({defined}, bits)) rest.try_emplace(part, known);
    definitions = std::move(rest);
}

std::vector<range> state::undefined(const range &bits,
                                    definition::certainty_level certainty) const {
    std::vector<range> rest = {bits};
    for (auto entry = definitions.lower_bound({bits.base, 0, 0});
         entry != definitions.end() && entry->first.base == bits.base; ++entry)
        if (entry->second.certainty >= certainty && !entry->second.element)
            rest = without(rest, entry->first);
    return rest;
}

bool state::has_same_targets(const state &other) const {
    const auto bases = [](const state &path) {
        std::set<std::pair<object *, object *>> found;
        for (const auto &[slot, pointees] : path.pointers)
            for (const target &pointee : pointees)
                if (pointee.bounds.base) found.emplace(slot.first, pointee.bounds.base);
        return found;
    };
    return bases(*this) == bases(other);
}
