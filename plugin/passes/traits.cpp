// Records what the library must know of a kernel before it can leave it running, for
// lib/abi/traits.c:
//
//     ferry-traits <kernel> <letters>;
//
// The letters are m if it uses Ferry's mailbox, p if it calls printf, r if it recurses, and c if it
// calls code that this file cannot see. For that case each file also has a record named *, of all
// that other files or pointers can call in it.
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>

#include "passes.h"

using namespace llvm;

namespace {
using trait_letters = std::set<char>;

bool is_runtime_function(StringRef name) {
    return name.starts_with("__kmpc_") || name.starts_with("omp_") || name.starts_with("__nv_") ||
           name.starts_with("ferry_impl_emulated_") || name.starts_with("__asan_") ||
           name.starts_with("__ubsan_") || name == "malloc" || name == "free";
}

bool is_printing_function(StringRef name) {
    return (name.contains("printf") && !name.contains("sprintf") && !name.contains("snprintf")) ||
           name == "puts" || name == "putchar" || name.starts_with("__assert");
}

class trait_finder {
  public:
    void visit(const Function &function) {
        if (function.isDeclaration()) return visit_unknown(function);
        if (active.contains(&function)) letters.insert('r');
        if (!seen.insert(&function).second) return;
        active.insert(&function);
        for (const Instruction &instruction : instructions(function)) visit(instruction);
        active.erase(&function);
    }

    trait_letters letters;

  private:
    void visit_unknown(const Function &function) {
        if (is_printing_function(function.getName()))
            letters.insert('p');
        else if (!function.isIntrinsic() && !is_runtime_function(function.getName()))
            letters.insert('c');
    }

    void visit(const Instruction &instruction) {
        for (const Value *operand : instruction.operand_values())
            if (isa<Constant>(operand) &&
                operand->stripPointerCasts()->getName() == "ferry_impl_own_mailbox")
                letters.insert('m');
        const auto *local = dyn_cast<AllocaInst>(&instruction);
        if (local && !isa<Constant>(local->getArraySize())) letters.insert('r');
        const auto *call = dyn_cast<CallBase>(&instruction);
        if (!call || call->isInlineAsm()) return;
        if (const auto *callee = dyn_cast<Function>(call->getCalledOperand()->stripPointerCasts()))
            return visit(*callee);
        letters.insert('c');
        // A function that a pointer led to may be reached again by this one.
        if (any_of(active, [](const Function *each) { return each->hasAddressTaken(); }))
            letters.insert('r');
    }

    SmallPtrSet<const Function *, 8> seen, active;
};

// The text is data in machine code. In portable IR only the copy in LLVM's own metadata can be read
// as bytes. Records with one symbol are the same, so the linker may keep any.
void leave_traits(Module &module, StringRef name, const Twine &symbol, const std::string &letters) {
    LLVMContext &context = module.getContext();
    const std::string text = ("ferry-traits " + name + " " + letters + ";").str();
    Constant *bytes = ConstantDataArray::getString(context, text);
    auto *record = new GlobalVariable(module, bytes->getType(), true, GlobalValue::WeakAnyLinkage,
                                      bytes, symbol, nullptr, GlobalValue::NotThreadLocal,
                                      module.getDataLayout().getDefaultGlobalsAddressSpace());
    record->setVisibility(GlobalValue::ProtectedVisibility);
    module.getOrInsertNamedMetadata("ferry.traits")
        ->addOperand(MDNode::get(context, MDString::get(context, text)));
}

std::string spell(const trait_letters &letters) { return {letters.begin(), letters.end()}; }
} // namespace

void ferry::record_traits(Module &module) {
    if (module.getNamedMetadata("ferry.traits")) return;
    trait_finder shared;
    for (const Function &function : module) {
        if (function.isDeclaration()) continue;
        if (is_marked_kernel(function)) {
            trait_finder own;
            own.visit(function);
            leave_traits(module, function.getName(), function.getName() + "_traits",
                         spell(own.letters));
        } else if (!function.getName().starts_with(kernel_prefix) &&
                   !is_runtime_function(function.getName()) &&
                   (!function.hasLocalLinkage() || function.hasAddressTaken())) {
            shared.visit(function);
        }
    }
    const std::string letters = spell(shared.letters);
    if (!letters.empty()) leave_traits(module, "*", "ferry_impl_traits_" + letters, letters);
}
