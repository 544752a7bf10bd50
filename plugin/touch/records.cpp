#include "records.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "guards.h"

#include "../version.h"

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
using touch::object; // Not LLVM's namespace.

// As in lib/touch/records.h.
enum use_kind { use_view, use_pointer, use_function, use_root, use_call, use_any_call };
enum { reads = 1, writes = 2, passes = 4, escapes = 8 };
enum { never, maybe, always, depends };
enum { is_constant_flag = 1, has_initial_flag = 2, has_pointers_flag = 4, is_marked_flag = 8 };

constexpr StringRef table_section = "ferry_impl_slot_tables";
constexpr StringRef variable_section = "ferry_impl_variables";
constexpr StringRef function_section = "ferry_impl_functions";
constexpr StringRef uses_suffix = ".ferry_uses", bytes_suffix = ".ferry_bytes";

struct use {
    use_kind kind = use_root;
    place source; // Its target is the root, if there is one.
    int access = 0;
    Function *callee = nullptr;
    int parameter = 0;
    int64_t callee_offset = -1;
    GlobalVariable *variable = nullptr;
    int64_t element_bytes = 0;
    bool has_known_index = true;
    guard when = {};

    auto key() const {
        return std::tie(kind, source.target, source.offset, source.stride, access, callee,
                        parameter, callee_offset, variable, has_known_index);
    }
};

// Turns the events of an analysis into uses, each with the condition under which it happens.
class use_list {
  public:
    use_list(flow &of, guards &with, bool of_kernel)
        : analysis(of), conditions(with), is_kernel(of_kernel) {}

    void add(const event &access) {
        const object *target = access.at.target;
        use made;
        made.access = access.kind == event::kinds::write ? writes : reads;
        if (access.kind == event::kinds::pass) return add_passed(access);
        if (access.kind == event::kinds::escape) {
            made.access = escapes;
            if (target->kind == object::kinds::root) add_root(made, access);
        } else if (target->kind == object::kinds::function) {
            made.kind = use_call;
            made.callee = cast<Function>(target->value);
            if (analysis.context.is_foreign(*made.callee)) insert(made, access);
        } else if (target->kind == object::kinds::pointee) {
            made.element_bytes = access.bytes;
            add_pointer(made, target->source, access);
        } else if (target->kind == object::kinds::root) {
            add_root(made, access);
        }
    }

    void add_unconditional(use made) {
        made.when = {ConstantInt::getTrue(analysis.context.module.getContext()),
                     conditions.never().must};
        merge(made);
    }

    SmallVector<use> uses;

  private:
    void add_pointer(use made, const place &source, const event &access) {
        const bool is_view =
            analysis.context.layout.member_at(source.target->type, source.offset).is_view;
        made.kind = access.kind == event::kinds::call ? use_function
                    : is_view                         ? use_view
                                                      : use_pointer;
        made.source = source;
        if (source.target->is_variable())
            made.variable = cast<GlobalVariable>(source.target->value);
        insert(made, access);
    }

    void add_root(use made, const event &access) {
        object *root = access.at.target;
        if (root->is_variable())
            made.variable = cast<GlobalVariable>(root->value);
        else if (is_kernel)
            return;
        made.source = {root};
        if (made.variable && made.access == reads) return; // Each one that is mentioned is read.
        add_unconditional(made);
    }

    // Code that cannot be seen gets a local variable, and with it the addresses that it holds.
    void add_held_roots(const event &access) {
        use made;
        made.access = escapes;
        event held = access;
        for (const auto &[by, list] : access.at.target->assignments)
            for (const object::assignment &store : list)
                for (const place &value : store.values) {
                    held.at = value;
                    if (!store.is_copy && value.target->kind == object::kinds::root)
                        add_root(made, held);
                }
    }

    void add_passed(const event &access) {
        const place &at = access.at;
        use made;
        made.access = passes;
        made.callee = cast<CallBase>(access.instruction)->getCalledFunction();
        if (made.callee && !analysis.context.is_foreign(*made.callee)) made.callee = nullptr;
        made.parameter = static_cast<int>(access.parameter);
        if (at.target->kind == object::kinds::function) return;
        if (at.target->kind == object::kinds::pointee) {
            if (access.bytes > 0) made.access = reads;
            return add_pointer(made, at.target->source, access);
        }
        if (at.target->kind == object::kinds::root && access.bytes == 0) add_root(made, access);
        if (at.target->kind == object::kinds::local) add_held_roots(access);
        // The struct's address is passed, so each pointer in it may be followed.
        const int64_t end = access.bytes > 0 ? at.offset + access.bytes : INT64_MAX;
        for (const member &field :
             analysis.context.layout.pointers_in(at.target->type, at.offset, end)) {
            place word = at;
            word.offset = field.offset;
            made.callee_offset = field.offset - at.offset;
            for (const place &pointee : analysis.contents_of(word))
                if (pointee.target->kind == object::kinds::pointee)
                    add_pointer(made, pointee.target->source, access);
        }
    }

    void insert(use made, const event &access) {
        made.when = conditions.of(access);
        if (made.source.stride > 0)
            made.has_known_index = conditions.select_element(made.source, made.when);
        merge(made);
    }

    void merge(const use &made) {
        auto *old = find_if(uses, [&](const use &other) { return other.key() == made.key(); });
        if (old == uses.end())
            uses.push_back(made);
        else
            old->when = conditions.either(old->when, made.when);
    }

    flow &analysis;
    guards &conditions;
    const bool is_kernel;
};

int certainty_of(guard when) {
    const auto *may = dyn_cast<ConstantInt>(when.may), *must = dyn_cast<ConstantInt>(when.must);
    if (!may || !must) return depends;
    return must->isOne() ? always : may->isOne() ? maybe : never;
}

int64_t grain_of(Type *type, const layouts &layout) {
    if (type->isArrayTy()) return grain_of(type->getArrayElementType(), layout);
    int64_t grain = type->isStructTy() ? 8 : layout.size_of(type);
    for (Type *field : type->subtypes()) grain = std::min(grain, grain_of(field, layout));
    return std::max<int64_t>(grain, 1);
}
} // namespace

recorder::recorder(flow_context &shared, const unit_record &of)
    : context(shared), unit(of), slots(of) {
    if (slots.exists()) table = describe_slots();
}

GlobalVariable *recorder::define(Constant *value, const Twine &name, bool is_constant) {
    return new GlobalVariable(context.module, value->getType(), is_constant,
                              GlobalValue::PrivateLinkage, value, name);
}

// A symbol of the same executable or library, whose address is null if no file defines it.
GlobalVariable *recorder::elsewhere(const Twine &name) {
    if (GlobalVariable *old = context.module.getNamedGlobal(name.str())) return old;
    auto *symbol = new GlobalVariable(context.module, Type::getInt8Ty(context.module.getContext()),
                                      false, GlobalValue::ExternalWeakLinkage, nullptr, name);
    symbol->setVisibility(GlobalValue::HiddenVisibility);
    return symbol;
}

Constant *recorder::text(StringRef words) {
    GlobalVariable *bytes = define(ConstantDataArray::getString(context.module.getContext(), words),
                                   ".ferry.text", true);
    bytes->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    bytes->setAlignment(Align(1));
    return bytes;
}

Constant *recorder::number(int64_t value, unsigned bits) {
    return ConstantInt::getSigned(IntegerType::get(context.module.getContext(), bits), value);
}

Constant *recorder::pointer_or_null(Constant *pointer) {
    return pointer ? pointer
                   : Constant::getNullValue(PointerType::get(context.module.getContext(), 0));
}

Constant *recorder::binary() {
    constexpr StringRef name = "ferry_impl_own_records";
    if (GlobalVariable *old = context.module.getNamedGlobal(name)) return old;
    GlobalVariable *records = define(
        ConstantStruct::getAnon(
            {elsewhere("__start_" + variable_section), elsewhere("__stop_" + variable_section),
             elsewhere("__start_" + function_section), elsewhere("__stop_" + function_section),
             elsewhere("__start_" + table_section), elsewhere("__stop_" + table_section),
             pointer_or_null(nullptr), number(0)}),
        name, false);
    records->setLinkage(GlobalValue::WeakAnyLinkage);
    records->setVisibility(GlobalValue::HiddenVisibility);
    return records;
}

void recorder::enlist(Constant *record, StringRef section) {
    GlobalVariable *entry = define(record, ".ferry.entry", false);
    entry->setSection(section);
    entry->setAlignment(Align(8));
    entries.push_back(entry);
}

// libomptarget finds the device's array by name, as that of a variable under `declare target`.
Constant *recorder::describe_slots() {
    auto *type = ArrayType::get(pointer_or_null(nullptr)->getType(), slots.length());
    GlobalVariable *twin = define(Constant::getNullValue(type), ".ferry.slots", false);
    add_variable_entry(*twin, slots.symbol, context.layout.size_of(type));
    Constant *record =
        define(ConstantStruct::getAnon({twin, text(slots.symbol)}), ".ferry.table", true);
    enlist(record, table_section);
    return record;
}

Constant *recorder::describe_variable(GlobalVariable &variable) {
    if (Constant *old = variables.lookup(&variable)) return old;
    Type *type = variable.getValueType();
    const int64_t bytes = context.layout.size_of(type);
    const bool has_pointers = !context.layout.pointers_in(type, 0, INT64_MAX).empty();
    const slot own = slots.find(variable.getName());
    // Only a marked variable starts with a value on the device.
    Constant *value =
        own.is_marked && variable.hasInitializer() ? variable.getInitializer() : nullptr;
    const int flags = (variable.isConstant() ? is_constant_flag : 0) |
                      (value ? has_initial_flag : 0) | (has_pointers ? has_pointers_flag : 0) |
                      (own.is_marked ? is_marked_flag : 0);
    Constant *record = define(
        ConstantStruct::getAnon(
            {text(demangle(variable.getName())), pointer_or_null(own.number > 0 ? table : nullptr),
             number(own.number), &variable, number(bytes),
             pointer_or_null(bytes == 0 ? elsewhere(variable.getName() + bytes_suffix) : nullptr),
             pointer_or_null(value && !value->isNullValue() ? define(value, ".ferry.initial", true)
                                                            : nullptr),
             number(type->isSized() ? grain_of(type, context.layout) : 1), number(flags),
             pointer_or_null(nullptr)}),
        ".ferry.variable", false);
    enlist(record, variable_section);
    return variables[&variable] = record;
}

// Another file may declare the array without its size.
void recorder::describe_size(GlobalVariable &variable) {
    GlobalVariable *size = define(number(context.layout.size_of(variable.getValueType())),
                                  variable.getName() + bytes_suffix, true);
    size->setLinkage(GlobalValue::WeakAnyLinkage);
    size->setVisibility(GlobalValue::HiddenVisibility);
}

std::string recorder::name_of(const place &source) const {
    const object &root = *source.target;
    const member found = context.layout.member_at(root.type, source.offset);
    const std::string key = root.name + ":" + std::to_string(found.offset) + " ";
    for (StringRef line : unit.lines("member"))
        if (root.is_variable() && line.consume_front(key)) return root.name + line.str();
    return root.name.substr(root.is_variable() ? root.name.find('.') + 1 : 0) + found.path;
}

described recorder::describe(Function &function, ArrayRef<Type *> types, roles role, Constant *id) {
    const bool is_kernel = role != roles::function;
    flow analysis(context, function, types, is_kernel);
    guards conditions(analysis, is_kernel);
    use_list list(analysis, conditions, is_kernel);
    if (role != roles::region)
        for (const event &access : analysis.events) list.add(access);
    const mentions &mentioned = context.mentions_of(function);
    const int access =
        mentioned.has_hidden_calls || role == roles::region ? reads | escapes : reads;
    for (GlobalVariable *variable : mentioned.variables)
        list.add_unconditional({use_root, {}, access, nullptr, 0, -1, variable});
    bool uses_pointers = analysis.calls_indirectly;
    for (Function *addressed : mentioned.addressed) {
        uses_pointers |= addressed != &function && slots.translates;
        if (!addressed->isDeclarationForLinker()) functions.insert(addressed);
    }
    for (Function *callee : mentioned.foreign)
        if (none_of(list.uses,
                    [&](const use &old) { return old.kind == use_call && old.callee == callee; }))
            list.add_unconditional({use_call, {}, reads, callee});
    if (uses_pointers) list.add_unconditional({use_any_call, {}});

    described result;
    SmallVector<Constant *> records;
    SmallVector<guard> guarded;
    for (use &next : list.uses) {
        // A team's loop may have no indices, and a function may not be called.
        if (mentioned.has_team_loop || !is_kernel) next.when.must = conditions.never().must;
        if (certainty_of(next.when) == never) continue;
        const object *root = next.source.target;
        const bool is_followed = next.kind < use_root;
        if (is_followed && !next.variable) result.roots.insert(root->number);
        result.reaches_program |= next.variable || next.kind >= use_function;
        guarded.push_back(next.when);
        records.push_back(ConstantStruct::getAnon(
            {pointer_or_null(is_followed ? text(name_of(next.source)) : nullptr),
             pointer_or_null(next.variable ? describe_variable(*next.variable) : nullptr),
             pointer_or_null(next.callee ? elsewhere(next.callee->getName() + uses_suffix)
                                         : nullptr),
             number(next.source.offset), number(next.source.stride), number(next.source.count),
             number(next.element_bytes), number(next.callee_offset),
             number(root ? root->number : -1, 32), number(next.parameter, 32),
             number(next.kind, 32), number(next.access, 32), number(certainty_of(next.when), 32),
             number(next.has_known_index, 32)}));
    }
    Function *certainty = conditions.finish(guarded);
    result.roots.set_union(conditions.roots_read);
    if (records.empty() && is_kernel) return result;
    Constant *array = nullptr;
    if (!records.empty())
        array = define(
            ConstantArray::get(ArrayType::get(records[0]->getType(), records.size()), records),
            ".ferry.use", true);
    result.uses = define(ConstantStruct::getAnon(
                             {pointer_or_null(array), number(static_cast<int64_t>(records.size())),
                              pointer_or_null(certainty), binary(), pointer_or_null(id),
                              number(result.reaches_program), pointer_or_null(nullptr)}),
                         ".ferry.uses", false);
    return result;
}

described recorder::describe_kernel(Function &kernel, ArrayRef<Type *> types, Constant *id) {
    return describe(kernel, types, roles::kernel, id);
}

described recorder::describe_region(Function &region) {
    return describe(region, {}, roles::region, nullptr);
}

void recorder::describe_function(Function &function) {
    auto *uses = cast<GlobalVariable>(describe(function, {}, roles::function, nullptr).uses);
    if (!function.hasLocalLinkage()) {
        uses->setName(function.getName() + uses_suffix);
        uses->setLinkage(GlobalValue::WeakAnyLinkage);
        uses->setVisibility(GlobalValue::HiddenVisibility);
    }
    const int64_t own = slots.find(function.getName()).number;
    enlist(define(ConstantStruct::getAnon(
                      {&function, pointer_or_null(own > 0 ? table : nullptr), number(own), uses}),
                  ".ferry.function", true),
           function_section);
}

void recorder::describe_file() {
    Module &module = context.module;
    for (const StringRef name : unit.lines("device"))
        if (Function *function = module.getFunction(name);
            function && !function->isDeclarationForLinker())
            functions.insert(function);
    // Describing one may add others.
    for (size_t n = 0; n < functions.size(); n++) describe_function(*functions[n]);
    SmallVector<GlobalVariable *> defined;
    for (GlobalVariable &variable : module.globals())
        if (!variable.isDeclaration() && is_program_variable(variable))
            defined.push_back(&variable);
    for (GlobalVariable *variable : defined) {
        if (slots.find(variable->getName()).is_marked && !variable->getName().contains('.'))
            describe_variable(*variable);
        if (!variable->hasLocalLinkage() && variable->getValueType()->isAggregateType() &&
            !unit.lines("identity").empty())
            describe_size(*variable);
    }
    if (!entries.empty()) appendToUsed(module, entries);
}
