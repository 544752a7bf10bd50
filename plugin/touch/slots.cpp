#include "slots.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/TargetParser/Triple.h>

#include "layout.h"
#include "touch.h"

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
constexpr StringRef translates_kind = "ferry.translates";
constexpr unsigned global_memory = 1; // The address space, on both kinds of GPU.

// The library sets a slot only between the kernels that use it.
Value *load_slot(IRBuilder<> &builder, GlobalVariable &table, int64_t number) {
    LoadInst *load = builder.CreateLoad(
        builder.getPtrTy(), builder.CreateConstInBoundsGEP1_64(builder.getPtrTy(), &table, number));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
    return load;
}

Value *address_in(Function &function, GlobalVariable &table, int64_t number, Type *type) {
    BasicBlock &entry = function.getEntryBlock();
    IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    Value *address = load_slot(builder, table, number);
    if (!Triple(function.getParent()->getTargetTriple()).isX86())
        address = builder.CreateAddrSpaceCast(address, builder.getPtrTy(global_memory));
    return builder.CreatePointerBitCastOrAddrSpaceCast(address, type);
}

void redirect(GlobalVariable &variable, GlobalVariable &table, int64_t number) {
    convertUsersOfConstantsToInstructions(&variable);
    DenseMap<Function *, Value *> addresses;
    for (Use &use : make_early_inc_range(variable.uses())) {
        auto *user = dyn_cast<Instruction>(use.getUser());
        if (!user) continue;
        Value *&address = addresses[user->getFunction()];
        if (!address) address = address_in(*user->getFunction(), table, number, variable.getType());
        use.set(address);
    }
}

// Returns the slot's first value, or null.
Constant *fill_slot(Module &module, GlobalVariable &table, const slot &each) {
    if (each.is_function) {
        Function *function = module.getFunction(each.name);
        return function && !function->isDeclarationForLinker() ? function : nullptr;
    }
    GlobalVariable *variable = module.getNamedGlobal(each.name);
    if (!variable || !is_program_variable(*variable)) return nullptr;
    if (variable->isConstant() && !variable->isDeclarationForLinker()) return nullptr;
    redirect(*variable, table, each.number);
    if (each.is_marked) return variable;
    if (variable->use_empty()) variable->eraseFromParent();
    return nullptr;
}

// The list has pairs of addresses, the host's first, and ends with a null. Any other address is
// already the device's.
void translate(Use &pointer, GlobalVariable &table) {
    auto *user = cast<Instruction>(pointer.getUser());
    BasicBlock *before = user->getParent(), *after = before->splitBasicBlock(user);
    const auto add_block = [&] {
        return BasicBlock::Create(user->getContext(), "", before->getParent(), after);
    };
    BasicBlock *compare = add_block(), *advance = add_block(), *found = add_block();
    before->getTerminator()->eraseFromParent();

    IRBuilder<> builder(before);
    builder.SetCurrentDebugLocation(user->getDebugLoc());
    Type *word = builder.getPtrTy();
    Value *given = pointer.get(), *list = load_slot(builder, table, 0);
    builder.CreateCondBr(builder.CreateIsNull(list), after, compare);
    builder.SetInsertPoint(compare);
    PHINode *pair = builder.CreatePHI(word, 2);
    Value *on_host = builder.CreateLoad(word, pair);
    builder.CreateCondBr(builder.CreateICmpEQ(on_host, given), found, advance);
    builder.SetInsertPoint(advance);
    pair->addIncoming(list, before);
    pair->addIncoming(builder.CreateConstGEP1_64(word, pair, 2), advance);
    builder.CreateCondBr(builder.CreateIsNull(on_host), after, compare);
    builder.SetInsertPoint(found);
    Value *on_device = builder.CreateLoad(word, builder.CreateConstGEP1_64(word, pair, 1));
    builder.CreateBr(after);

    PHINode *result = PHINode::Create(word, 3, "", after->begin());
    result->addIncoming(given, before);
    result->addIncoming(given, advance);
    result->addIncoming(on_device, found);
    pointer.set(result);
}

// The pointer that `instruction` calls, or compares with a function.
Use *function_pointer_in(Instruction &instruction) {
    if (auto *call = dyn_cast<CallBase>(&instruction))
        return call->isIndirectCall() ? &call->getCalledOperandUse() : nullptr;
    if (!isa<ICmpInst>(instruction)) return nullptr;
    for (unsigned side = 0; side < 2; side++)
        if (isa<Function>(instruction.getOperand(side)) &&
            !is_reserved(instruction.getOperand(side)->getName()))
            return &instruction.getOperandUse(1 - side);
    return nullptr;
}
} // namespace

slot_list::slot_list(const unit_record &unit) : translates(!unit.lines("pointers").empty()) {
    for (const StringRef line : unit.lines("slot")) {
        const auto [name, kind] = line.split(' ');
        slots.push_back({name, length(), kind == "marked", kind == "function"});
    }
    for (const StringRef identity : unit.lines("identity"))
        symbol = ("ferry_impl_slots_" + identity).str();
}

slot slot_list::find(StringRef name) const {
    const auto *found = find_if(slots, [&](const slot &each) { return each.name == name; });
    return found == slots.end() ? slot{} : *found;
}

void ferry::reach_through_slots(Module &module, const unit_record &unit) {
    const slot_list list(unit);
    if (!list.exists()) return;
    PointerType *word = PointerType::get(module.getContext(), 0);
    auto *type = ArrayType::get(word, list.length());
    auto *table =
        new GlobalVariable(module, type, false, GlobalValue::WeakAnyLinkage, nullptr, list.symbol);
    table->setVisibility(GlobalValue::ProtectedVisibility);
    table->setExternallyInitialized(true);
    if (list.translates) table->setMetadata(translates_kind, MDNode::get(module.getContext(), {}));
    SmallVector<Constant *> values(list.length(), Constant::getNullValue(word));
    for (const slot &each : list.slots)
        if (Constant *address = fill_slot(module, *table, each))
            values[each.number] = ConstantExpr::getPointerBitCastOrAddrSpaceCast(address, word);
    table->setInitializer(ConstantArray::get(type, values));
}

// Late, so that only the calls pay that the optimiser could not resolve.
void ferry::translate_function_pointers(Module &module) {
    const auto translates = [](GlobalVariable &variable) {
        return variable.getMetadata(translates_kind) != nullptr;
    };
    const auto table = find_if(module.globals(), translates);
    if (table == module.global_end()) return;
    table->setMetadata(translates_kind, nullptr);
    SmallVector<Use *> pointers;
    for (Function &function : module)
        if (!function.getName().starts_with("__kmpc_"))
            for (Instruction &instruction : instructions(function))
                if (Use *pointer = function_pointer_in(instruction)) pointers.push_back(pointer);
    for (Use *pointer : pointers) translate(*pointer, *table);
}
