#include "writers.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
// These are how programs fill a table, and none keeps the address.
bool only_fills(StringRef name) {
    constexpr StringRef names[] = {"fread", "read", "pread", "MPI_Bcast"};
    return is_contained(names, name) || name.ends_with("scanf");
}
} // namespace

void writer_search::follow(Value &address) {
    if (!seen.insert(&address).second) return;
    for (Use &use : address.uses())
        if (!has_escaped && !harmless.contains(use.getUser())) follow(use);
}

void writer_search::follow(Use &use) {
    User *user = use.getUser();
    switch (Operator::getOpcode(user)) {
    case Instruction::GetElementPtr:
    case Instruction::AddrSpaceCast:
    case Instruction::PHI:
    case Instruction::Select:
        return follow(*user);
    case Instruction::Load:
    case Instruction::ICmp:
        return;
    case Instruction::Ret:
        return follow_result(*cast<Instruction>(user)->getFunction());
    case Instruction::Call:
        return follow_argument(*cast<CallBase>(user), use);
    case Instruction::Store:
        if (use.getOperandNo() == 0) return follow_variable(*user->getOperand(1));
        return writers.push_back(cast<Instruction>(user));
    case Instruction::PtrToInt: // As for the distance between two elements.
        has_escaped |= any_of(user->users(), [](const User *next) {
            return Operator::getOpcode(next) != Instruction::Sub ||
                   !isa<PtrToIntOperator>(next->getOperand(1));
        });
        return;
    default:
        has_escaped = true;
    }
}

// A local variable holds the address.
void writer_search::follow_variable(Value &variable) {
    has_escaped |= !isa<AllocaInst>(variable.stripPointerCasts());
    if (!seen.insert(&variable).second) return;
    for (Use &use : variable.uses()) {
        auto *user = dyn_cast<Instruction>(use.getUser());
        if (isa_and_nonnull<LoadInst>(user))
            follow(*user);
        else if (!user || !(user->isLifetimeStartOrEnd() ||
                            (isa<StoreInst>(user) && use.getOperandNo() == 1)))
            has_escaped = true;
    }
}

void writer_search::follow_result(Function &function) {
    has_escaped |= function.hasAddressTaken() || !function.hasLocalLinkage();
    for (User *call : function.users()) follow(*call);
}

void writer_search::follow_argument(CallBase &call, Use &argument) {
    Function *callee = call.getCalledFunction();
    const unsigned number = argument.getOperandNo();
    if (call.isLifetimeStartOrEnd() ||
        (call.isArgOperand(&argument) && call.isByValArgument(number)))
        return;
    if (isa<MemIntrinsic>(call)) {
        if (number == 0) writers.push_back(&call);
    } else if (callee && callee->isDeclaration() && only_fills(callee->getName())) {
        writers.push_back(&call);
    } else if (!callee || number >= callee->arg_size()) {
        has_escaped = true;
    } else if (!callee->isDeclaration() && !callee->isInterposable()) {
        follow(*callee->getArg(number));
    } else if (is_contained(const_parameters, (callee->getName() + " " + Twine(number)).str())) {
        if (call.getType()->isPointerTy()) follow(call);
    } else {
        has_escaped = true;
    }
}
