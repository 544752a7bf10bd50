// Two kinds of struct cannot be a function's argument or result on NVIDIA. LLVM 19 crashes on one
// that holds an array of 128-bit integers, and the 64-bit members of a packed one arrive damaged at
// -O0. Both are passed as plain bytes or words instead, in every file alike.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "passes.h"

using namespace llvm;

namespace {
bool is_awkward(const Type *type, bool is_in_array = false) {
    if (type->isIntegerTy(128)) return is_in_array;
    if (const auto *record = dyn_cast<StructType>(type); record && record->isPacked()) return true;
    return any_of(type->subtypes(), [&](const Type *part) {
        return is_awkward(part, is_in_array || type->isArrayTy());
    });
}

Type *as_array_of(unsigned bytes, Type *type, const Module &module) {
    return ArrayType::get(Type::getIntNTy(type->getContext(), 8 * bytes),
                          divideCeil(module.getDataLayout().getTypeAllocSize(type), bytes));
}

AttributeList pass_as_bytes(AttributeList attributes, unsigned count, const Module &module) {
    for (unsigned n = 0; n < count; n++)
        if (Type *type = attributes.getParamByValType(n);
            type && (is_awkward(type) || attributes.getParamAlignment(n).valueOrOne() <
                                             module.getDataLayout().getABITypeAlign(type)))
            attributes = attributes.replaceAttributeTypeAtIndex(
                module.getContext(), AttributeList::FirstArgIndex + n, Attribute::ByVal,
                as_array_of(1, type, module));
    return attributes;
}

// The bytes of `value` as another type. One of the two types is `words`.
Value *reinterpret(Value *value, Type *type, Type *words, Instruction *place) {
    constexpr Align alignment = Align::Constant<16>();
    AllocaInst *room = IRBuilder<>(&place->getFunction()->front().front()).CreateAlloca(words);
    room->setAlignment(alignment);
    IRBuilder<> builder(place);
    builder.CreateAlignedStore(value, room, alignment);
    return builder.CreateAlignedLoad(type, room, alignment);
}

void mend_call(CallInst &call) {
    call.setAttributes(pass_as_bytes(call.getAttributes(), call.arg_size(), *call.getModule()));
    Type *result = call.getType();
    if (!is_awkward(result)) return;
    const SmallVector<Use *> uses(make_pointer_range(call.uses()));
    Type *words = as_array_of(8, result, *call.getModule());
    const FunctionType *old = call.getFunctionType();
    call.mutateFunctionType(FunctionType::get(words, old->params(), old->isVarArg()));
    Value *value = reinterpret(&call, result, words, call.getNextNode());
    for (Use *use : uses) use->set(value);
}

void mend_function(Function &function) {
    const Module &module = *function.getParent();
    function.setAttributes(pass_as_bytes(function.getAttributes(), function.arg_size(), module));
    if (!is_awkward(function.getReturnType())) return;
    Type *words = as_array_of(8, function.getReturnType(), module);
    const SmallVector<ferry::parameter> parameters(function.arg_begin(), function.arg_end());
    for (BasicBlock &block : ferry::change_parameters(function, parameters, words))
        if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
            exit->setOperand(0, reinterpret(exit->getReturnValue(), words, words, exit));
}
} // namespace

void ferry::pass_awkward_structs_plainly(Module &module) {
    for (Function *function : SmallVector<Function *>(make_pointer_range(module))) {
        for (Instruction &instruction : instructions(*function))
            if (auto *call = dyn_cast<CallInst>(&instruction)) mend_call(*call);
        mend_function(*function);
    }
}
