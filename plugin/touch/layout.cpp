#include "layout.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
bool has_tag(const Type *type, StringRef prefix) {
    const auto *record = dyn_cast<StructType>(type);
    return record && record->hasName() && record->getName().starts_with(prefix);
}

bool is_view(const Type *type) {
    return has_tag(type, "struct.ferry_impl_view_") && type->getStructNumElements() > 0 &&
           type->getStructElementType(0)->isPointerTy();
}

// LLVM keeps only one member of a union, which need not be the one in use.
bool is_union(const Type *type) { return has_tag(type, "union."); }

// The operand that an outlined function gets for `parameter`, from a call or from libomp.
Value *operand_for(Argument &parameter) {
    Function *function = parameter.getParent();
    if (!function->getName().contains("omp_outlined")) return nullptr;
    for (Use &use : function->uses()) {
        auto *call = dyn_cast<CallBase>(use.getUser());
        if (!call) continue;
        // libomp supplies the first two, and takes the rest after the function.
        const unsigned number = call->isCallee(&use)
                                    ? parameter.getArgNo()
                                    : use.getOperandNo() + parameter.getArgNo() - 1;
        if (number < call->arg_size()) return call->getArgOperand(number);
    }
    return nullptr;
}

Value *only_value_of(Value *address) {
    Value *stored = nullptr;
    if (!isa<AllocaInst>(address->stripPointerCasts())) return nullptr;
    for (User *user : address->users()) {
        auto *store = dyn_cast<StoreInst>(user);
        if (!store || store->getPointerOperand() != address) continue;
        if (stored) return nullptr;
        stored = store->getValueOperand();
    }
    return stored;
}
} // namespace

layouts::layouts(Module &module) : data(module.getDataLayout()) {
    for (Function &function : module)
        for (Instruction &instruction : instructions(function)) {
            auto *address = dyn_cast<GetElementPtrInst>(&instruction);
            if (!address || !address->hasName() || address->getNumIndices() != 2) continue;
            auto *record = dyn_cast<StructType>(address->getSourceElementType());
            const auto *field = dyn_cast<ConstantInt>(address->getOperand(2));
            if (!record || !field || address->getName().contains('.')) continue;
            // LLVM numbers the later uses of a name in a function, so the shortest is the true one.
            std::string &name = names[{record, field->getZExtValue()}];
            if (name.empty() || address->getName().size() < name.size()) name = address->getName();
        }
}

int64_t layouts::size_of(Type *type) const {
    return type && type->isSized() ? static_cast<int64_t>(data.getTypeAllocSize(type)) : 0;
}

std::string layouts::name_of(StructType *type, unsigned field) const {
    if (has_tag(type, "struct.ferry_impl_pair_")) return field == 0 ? ".host" : ".device";
    const auto found = names.find({type, field});
    if (found != names.end()) return "." + found->second;
    return ".(member " + std::to_string(field + 1) + ")";
}

member layouts::member_at(Type *type, int64_t offset) const {
    member found;
    found.offset = offset;
    while (type && offset >= 0 && !is_union(type)) {
        if (offset == 0 && (is_view(type) || type->isPointerTy())) {
            found.is_pointer = true;
            found.is_view = is_view(type);
            break;
        }
        if (auto *array = dyn_cast<ArrayType>(type)) {
            type = array->getElementType();
            if (size_of(type) == 0) break;
            found.offset -= offset - offset % size_of(type);
            offset %= size_of(type);
            found.path += "[]";
            continue;
        }
        auto *record = dyn_cast<StructType>(type);
        if (!record || offset >= size_of(record)) break;
        const StructLayout *fields = data.getStructLayout(record);
        const unsigned field = fields->getElementContainingOffset(offset);
        found.path += name_of(record, field);
        offset -= static_cast<int64_t>(fields->getElementOffset(field));
        type = record->getElementType(field);
    }
    return found;
}

void layouts::list_pointers(Type *type, member at, SmallVector<member> &found) const {
    if (is_view(type) || type->isPointerTy()) {
        found.push_back(at);
    } else if (auto *array = dyn_cast<ArrayType>(type)) {
        at.stride = size_of(array->getElementType());
        at.count = static_cast<int64_t>(array->getNumElements());
        list_pointers(array->getElementType(), at, found);
    } else if (auto *record = dyn_cast<StructType>(type); record && !is_union(type)) {
        const int64_t start = at.offset;
        for (unsigned field = 0; field < record->getNumElements(); field++) {
            at.offset =
                start + static_cast<int64_t>(data.getStructLayout(record)->getElementOffset(field));
            list_pointers(record->getElementType(field), at, found);
        }
    }
}

SmallVector<member> layouts::pointers_in(Type *type, int64_t begin, int64_t end) const {
    SmallVector<member> found;
    if (type && type->isSized()) list_pointers(type, {}, found);
    erase_if(found, [&](const member &at) { return at.offset < begin || at.offset >= end; });
    return found;
}

int64_t layouts::elements_from(Type *type, int64_t offset, int64_t stride) const {
    int64_t count = 1;
    while (type && offset >= 0 && size_of(type) > offset && size_of(type) > stride) {
        if (auto *array = dyn_cast<ArrayType>(type)) {
            const int64_t size = size_of(array->getElementType());
            if (stride % size == 0) return (size_of(array) - offset + stride - 1) / stride;
            type = array->getElementType();
            offset %= size;
        } else if (auto *record = dyn_cast<StructType>(type)) {
            const StructLayout *fields = data.getStructLayout(record);
            const unsigned field = fields->getElementContainingOffset(offset);
            offset -= static_cast<int64_t>(fields->getElementOffset(field));
            type = record->getElementType(field);
        } else {
            break;
        }
    }
    return count;
}

int64_t layouts::offset_of(StringRef tag, StringRef name) const {
    for (const auto &[field, known] : names)
        if (known == name && field.first->hasName() && field.first->getName() == tag)
            return static_cast<int64_t>(
                data.getStructLayout(field.first)->getElementOffset(field.second));
    return -1;
}

Value *touch::original_of(Value *value) {
    for (;;) {
        Value *earlier = nullptr;
        if (auto *load = dyn_cast<LoadInst>(value))
            earlier = only_value_of(load->getPointerOperand());
        else if (auto *parameter = dyn_cast<Argument>(value))
            earlier = operand_for(*parameter);
        if (!earlier || earlier == value) return value;
        value = earlier;
    }
}

Type *touch::type_behind(Value *value) {
    value = original_of(value);
    if (auto *local = dyn_cast<AllocaInst>(value)) return local->getAllocatedType();
    if (auto *global = dyn_cast<GlobalVariable>(value)) return global->getValueType();
    if (auto *parameter = dyn_cast<Argument>(value))
        return parameter->getPointeeInMemoryValueType();
    return nullptr;
}

bool touch::is_reserved(StringRef name) {
    return name.starts_with("ferry_impl_") || name.starts_with("__") || name.starts_with("omp_") ||
           name.starts_with("llvm.") || name.starts_with(".");
}

// A function's own static is named <function>.<variable>. String literals and the compiler's tables
// also have a dot in the name, but are constant.
bool touch::is_program_variable(const GlobalVariable &variable) {
    const StringRef name = variable.getName();
    const auto [function, own] = name.split('.');
    if (!own.empty() && (variable.isConstant() || is_reserved(own) || own.contains('.') ||
                         !variable.getParent()->getFunction(function)))
        return false;
    return !name.empty() && !is_reserved(name) && !variable.isThreadLocal() &&
           variable.getAddressSpace() != 3 && !name.ends_with("_decl_tgt_ref_ptr") &&
           name != "stdin" && name != "stdout" && name != "stderr";
}
