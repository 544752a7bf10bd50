// Finds the launches in the host's code, and has each show its record to the library first.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "../passes/passes.h"
#include "records.h"
#include "touch.h"
#include "writers.h"

using namespace llvm;
using namespace ferry;
using namespace ferry::touch;

namespace {
constexpr StringRef start_name = "__tgt_target_kernel";

// They define this function of libomptarget's. Any other file need not be linked with the library.
bool has_ferry_headers(const Module &module) {
    const Function *start = module.getFunction(start_name);
    return start && !start->isDeclaration();
}

// Clang calls the kernel's host version both for a host launch and in case a device fails.
struct launch_site {
    Value *launch = nullptr;
    CallBase *on_host = nullptr, *on_device = nullptr, *after_failure = nullptr;

    CallBase *any_kernel_call() const { return on_host ? on_host : after_failure; }
};

bool is_launch_mark(const Instruction &instruction) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    StringRef text;
    return call && call->getIntrinsicID() == Intrinsic::annotation &&
           getConstantStringInfo(call->getArgOperand(1), text) && text == "ferry_impl_launch";
}

// Follows each path from `next` as far as its call of the kernel.
void find_calls(Instruction *next, bool has_failed, launch_site &site,
                SmallPtrSetImpl<BasicBlock *> &seen) {
    for (;; next = next->getNextNode()) {
        auto *call = dyn_cast<CallBase>(next);
        const StringRef name = call ? call->getCalledOperand()->getName() : "";
        if (name.starts_with(kernel_prefix)) {
            (has_failed ? site.after_failure : site.on_host) = call;
            return;
        }
        if (name == start_name) {
            site.on_device = call;
            has_failed = true;
        }
        if (next->isTerminator()) break;
    }
    for (BasicBlock *block : successors(next)) {
        if (seen.insert(block).second) find_calls(&block->front(), has_failed, site, seen);
        if (has_failed) break; // The other way is the end of the statement.
    }
}

SmallVector<launch_site> find_launches(Module &module) {
    SmallVector<launch_site> sites;
    SmallVector<Instruction *> marks;
    for (Function &function : module)
        if (function.getIntrinsicID() == Intrinsic::annotation)
            for (User *user : function.users())
                if (is_launch_mark(*cast<Instruction>(user)))
                    marks.push_back(cast<Instruction>(user));
    for (Instruction *mark : reverse(marks)) {
        launch_site site;
        site.launch = mark->getOperand(0);
        SmallPtrSet<BasicBlock *, 8> seen;
        find_calls(mark, false, site, seen);
        if (site.any_kernel_call()) sites.push_back(site);
        mark->replaceAllUsesWith(site.launch);
        mark->eraseFromParent();
    }
    return sites;
}

// The types of the variables that are captured by their address. Those of a task are found in the
// kernel's own copies.
SmallVector<Type *> captured_types(CallBase &call, const layouts &layout) {
    Function &kernel = *call.getCalledFunction();
    SmallVector<Type *> types;
    for (Argument &parameter : kernel.args()) {
        const auto bytes = static_cast<int64_t>(parameter.getDereferenceableBytes());
        Type *type = bytes > 0 ? type_behind(call.getArgOperand(parameter.getArgNo())) : nullptr;
        for (Instruction &instruction : instructions(kernel)) {
            if (bytes == 0 || layout.size_of(type) == bytes) break;
            if (auto *copy = dyn_cast<MemCpyInst>(&instruction);
                copy && original_of(copy->getRawSource()) == &parameter)
                type = type_behind(copy->getRawDest());
            if (auto *address = dyn_cast<GetElementPtrInst>(&instruction);
                address && original_of(address->getPointerOperand()) == &parameter)
                type = address->getSourceElementType();
        }
        types.push_back(layout.size_of(type) == bytes ? type : nullptr);
    }
    return types;
}

Value *list_roots(IRBuilder<> &builder, CallBase &kernel_call, const described &record) {
    BasicBlock &entry = kernel_call.getFunction()->getEntryBlock();
    IRBuilder<> at_entry(&entry, entry.begin());
    Value *roots =
        at_entry.CreateAlloca(ArrayType::get(builder.getPtrTy(), kernel_call.arg_size()));
    for (const int number : record.roots) {
        Value *root = kernel_call.getArgOperand(number);
        if (kernel_call.getCalledFunction()->getArg(number)->getDereferenceableBytes() == 0) {
            Value *value = std::exchange(root, at_entry.CreateAlloca(root->getType()));
            builder.CreateStore(value, root);
        }
        builder.CreateStore(root, builder.CreateConstGEP1_64(builder.getPtrTy(), roots, number));
    }
    return roots;
}

// Makes `call` depend on the library's consent.
void guard_call(CallBase &call, const launch_site &site, const described &record) {
    Module &module = *call.getModule();
    IRBuilder<> builder(&call);
    Type *pointer = builder.getPtrTy();
    Value *launch = builder.CreateIntToPtr(site.launch, pointer);
    Value *consent = builder.CreateCall(
        module.getOrInsertFunction("ferry_impl_touch_begin", builder.getInt8Ty(), pointer, pointer,
                                   pointer),
        {launch, record.uses, list_roots(builder, *site.any_kernel_call(), record)});
    BasicBlock *before = call.getParent();
    Instruction *end = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(consent), &call, false);
    BasicBlock *after = call.getParent();
    call.moveBefore(*end->getParent(), end->getIterator());
    if (&call != site.on_device) return;
    builder.SetInsertPoint(end);
    builder.CreateCall(
        module.getOrInsertFunction("ferry_impl_touch_end", builder.getVoidTy(), pointer, pointer),
        {launch, record.uses});
    builder.SetInsertPoint(after, after->begin());
    PHINode *result = builder.CreatePHI(call.getType(), 2);
    call.replaceAllUsesWith(result);
    result->addIncoming(&call, end->getParent());
    result->addIncoming(Constant::getNullValue(call.getType()), before);
}

// With debug information, the body is in a function that Clang names after the kernel.
const Function *cuda_kernel_called_by(const Function &function) {
    for (const Instruction &instruction : instructions(function)) {
        const auto *call = dyn_cast<CallBase>(&instruction);
        const Function *callee = call ? call->getCalledFunction() : nullptr;
        if (callee && callee->getName().starts_with(kernel_prefix))
            return cuda_kernel_called_by(*callee);
        if (callee && !callee->getName().contains("ferry_impl_cuda_") &&
            !is_reserved(callee->getName()))
            return callee;
    }
    return nullptr;
}

// FERRY_CUDA_LAUNCH captures copies of its arguments, which the user knows as the parameters.
// ferry-nvcc's all have one name, and come in order.
void name_kernel_arguments(Function &kernel) {
    constexpr StringRef prefix = "ferry_impl_argument";
    auto in_pack = static_cast<unsigned>(count_if(kernel.args(), [](const Argument &captured) {
        return captured.getName().starts_with("ferry_impl_arguments");
    }));
    for (Argument &captured : kernel.args()) {
        StringRef name = captured.getName();
        unsigned from_end = 0;
        if (!name.consume_front(prefix)) continue;
        if (name.consumeInteger(10, from_end)) from_end = in_pack--;
        const Function *callee = cuda_kernel_called_by(kernel);
        if (callee && from_end > 0 && from_end <= callee->arg_size() &&
            callee->getArg(callee->arg_size() - from_end)->hasName())
            captured.setName(callee->getArg(callee->arg_size() - from_end)->getName());
    }
}

// The calls by which the user's own target regions start, each with the region's host version.
SmallVector<launch_site> find_regions(Module &module, ArrayRef<launch_site> launches) {
    SmallVector<launch_site> regions;
    if (!has_ferry_headers(module)) return regions;
    for (User *user : module.getFunction(start_name)->users()) {
        auto *call = dyn_cast<CallBase>(user);
        if (!call ||
            any_of(launches, [&](const launch_site &site) { return site.on_device == call; }))
            continue;
        launch_site site;
        SmallPtrSet<BasicBlock *, 8> seen;
        find_calls(call, false, site, seen);
        if (site.after_failure) regions.push_back(site);
    }
    return regions;
}

void surround_region(CallBase &call, Constant *uses) {
    IRBuilder<> builder(&call);
    const auto tell = [&](StringRef name) {
        builder.CreateCall(call.getModule()->getOrInsertFunction(
                               name, builder.getVoidTy(), builder.getInt64Ty(), builder.getPtrTy()),
                           {call.getArgOperand(1), uses});
    };
    tell("ferry_impl_touch_region_begin");
    builder.SetInsertPoint(call.getNextNode());
    tell("ferry_impl_touch_region_end");
}

SmallVector<CallBase *> find_updates(Module &module) {
    SmallVector<CallBase *> updates;
    if (!has_ferry_headers(module)) return updates;
    for (Function &function : module)
        if (function.getName().starts_with("__tgt_target_data_update"))
            for (User *user : function.users())
                if (auto *call = dyn_cast<CallBase>(user)) updates.push_back(call);
    return updates;
}

// libomptarget takes the place, the device, a count, and lists of bases, addresses and sizes.
void report_update(CallBase &call, Constant *records) {
    IRBuilder<> builder(call.getNextNode());
    Type *pointer = builder.getPtrTy();
    builder.CreateCall(call.getModule()->getOrInsertFunction(
                           "ferry_impl_touch_updated", builder.getVoidTy(), pointer,
                           builder.getInt64Ty(), builder.getInt32Ty(), pointer, pointer),
                       {records, call.getArgOperand(1), call.getArgOperand(2),
                        call.getArgOperand(4), call.getArgOperand(5)});
}

// The tables that go to a device are those that a kernel captures, or that device code names.
void watch_tables(ArrayRef<launch_site> launches, flow_context &context, const unit_record &unit) {
    if (!has_ferry_headers(context.module) || unit.lines("identity").empty()) return;
    SetVector<GlobalVariable *> tables;
    writer_search search(unit);
    for (const StringRef name : unit.lines("device"))
        if (Function *function = context.module.getFunction(name))
            tables.set_union(context.mentions_of(*function).variables);
    for (const launch_site &site : launches) {
        if (!site.on_device) continue;
        tables.set_union(
            context.mentions_of(*site.any_kernel_call()->getCalledFunction()).variables);
        for (Value *captured : site.any_kernel_call()->args())
            if (auto *table = dyn_cast<GlobalVariable>(captured)) tables.insert(table);
        for (Instruction &instruction : *site.on_device->getParent())
            if (auto *store = dyn_cast<StoreInst>(&instruction);
                store &&
                getUnderlyingObject(store->getPointerOperand())->getName().starts_with(".offload_"))
                search.harmless.insert(store);
    }
    for (GlobalVariable *table : tables) watch_table(*table, search);
}

described describe_launch(const launch_site &site, recorder &writer, const layouts &layout) {
    CallBase &call = *site.any_kernel_call();
    name_kernel_arguments(*call.getCalledFunction());
    return writer.describe_kernel(
        *call.getCalledFunction(), captured_types(call, layout),
        site.on_device ? dyn_cast<Constant>(site.on_device->getArgOperand(4)) : nullptr);
}
} // namespace

void ferry::record_touches(Module &module, const unit_record &unit,
                           FunctionAnalysisManager &analyses) {
    const SmallVector<launch_site> launches = find_launches(module);
    const SmallVector<launch_site> regions = find_regions(module, launches);
    const SmallVector<CallBase *> updates = find_updates(module);
    SmallVector<described> of_launches, of_regions;
    Constant *records = nullptr;
    { // The analysis reads the code as it is, and has copies of functions while it lasts.
        flow_context context(module, analyses);
        watch_tables(launches, context, unit);
        recorder writer(context, unit);
        for (const launch_site &site : launches)
            of_launches.push_back(describe_launch(site, writer, context.layout));
        for (const launch_site &site : regions)
            of_regions.push_back(writer.describe_region(*site.after_failure->getCalledFunction()));
        writer.describe_file();
        if (!updates.empty()) records = writer.binary();
    }
    for (const auto &[site, record] : zip(launches, of_launches)) {
        share_tables(*site.any_kernel_call()->getCalledFunction(), unit);
        for (CallBase *call : {site.on_host, site.on_device})
            if (call && record.uses) guard_call(*call, site, record);
    }
    for (const auto &[site, record] : zip(regions, of_regions))
        if (record.reaches_program) surround_region(*site.on_device, record.uses);
    for (CallBase *call : updates) report_update(*call, records);
}
