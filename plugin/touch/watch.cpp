// A launch must know whether the host has changed a table since it last went to the device. To
// compare a large one takes longer than most kernels. Where all writes to it are in sight, the
// host's code sets a flag instead. lib/base/table_watch.h has the other half.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>

#include "writers.h"

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
constexpr uint64_t smallest_watched_table = 4096;

// Then a launch, on this thread or another, may come between two rounds.
bool may_launch(const Loop &loop) {
    return any_of(loop.blocks(), [](const BasicBlock *block) {
        return any_of(*block, [](const Instruction &instruction) {
            return instruction.isAtomic() || instruction.isVolatile() ||
                   (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction));
        });
    });
}

// A loop sets the flag once, before it starts, and so can still be vectorised.
SetVector<Instruction *> places_for_flag(ArrayRef<Instruction *> writers) {
    SetVector<Instruction *> places;
    std::map<Function *, LoopInfo> loops;
    for (Instruction *writer : writers) {
        const auto [found, is_new] = loops.try_emplace(writer->getFunction());
        if (is_new) found->second.analyze(DominatorTree(*writer->getFunction()));
        Instruction *place = writer;
        for (const Loop *loop = found->second.getLoopFor(writer->getParent());
             loop && loop->getLoopPredecessor() && !may_launch(*loop); loop = loop->getParentLoop())
            place = loop->getLoopPredecessor()->getTerminator();
        places.insert(place);
    }
    return places;
}

// Threads that only read the flag do not fight for its cache line.
void set_flag(GlobalVariable &flag, Instruction &before) {
    IRBuilder<> builder(&before);
    LoadInst *old = builder.CreateLoad(builder.getInt8Ty(), &flag);
    old->setAtomic(AtomicOrdering::Monotonic);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNull(old), &before, false));
    builder.CreateStore(builder.getInt8(1), &flag)->setAtomic(AtomicOrdering::Monotonic);
}

GlobalVariable &add_watch(GlobalVariable &table) {
    Module &module = *table.getParent();
    IRBuilder<> builder(module.getContext());
    Constant *value = ConstantStruct::getAnon({builder.getInt8(0), &table, builder.getInt64(1),
                                               Constant::getNullValue(builder.getPtrTy())});
    auto *watch = new GlobalVariable(module, value->getType(), false, GlobalValue::PrivateLinkage,
                                     value, ".ferry.watch");
    Function *start =
        Function::Create(FunctionType::get(builder.getVoidTy(), false),
                         GlobalValue::InternalLinkage, "ferry_impl_start_watch", module);
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", start));
    builder.CreateCall(
        module.getOrInsertFunction("ferry_impl_add_watch", builder.getVoidTy(), builder.getPtrTy()),
        {watch});
    builder.CreateRetVoid();
    constexpr int ordinary_priority = 65535;
    appendToGlobalCtors(module, start, ordinary_priority);
    return *watch;
}
} // namespace

void touch::watch_table(GlobalVariable &table, writer_search search) {
    Type *type = table.getValueType();
    if (!type->isSized() || table.isThreadLocal() ||
        table.getParent()->getDataLayout().getTypeAllocSize(type) < smallest_watched_table)
        return;
    if (!table.isConstant()) {
        if (!table.hasLocalLinkage()) return;
        search.follow(table);
        if (search.has_escaped) return;
    }
    GlobalVariable &watch = add_watch(table);
    for (Instruction *place : places_for_flag(search.writers)) set_flag(watch, *place);
}
