// Clang gives a kernel each captured struct as a pointer into device memory. Every thread must then
// load its views and keep them in registers, where a CUDA kernel reads its parameters for free.
//
// So each word that a kernel reads from a fixed place in such a struct becomes a parameter of its
// own, after Clang's. Metadata in the image lists those words for lib/abi/metadata.c:
//
//     ferry-metadata <kernel> <body> <checksum> <argument>:<word> ... <argument>:* ... <copy> ;
//
// The body is what overlap.cpp found. A star means that the kernel still needs that argument in
// memory, as it does to index a table. The checksum is a hash of the rest, and the first of the new
// parameters. A kernel that is launched by another's metadata, or by none, stops instead of giving
// a wrong result.
//
// A kernel's dense copy has the same parameters, and a checksum that is greater by 1. If there is
// one, <copy> is `= <body>` and then what dense.cpp assumed about each view:
//
//     <argument>@<offset>,<rank>,<element size>,<axis with a stride of 1>,<is written>,<is rebased>
#include <llvm/ADT/MapVector.h>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "passes.h"

using namespace llvm;
using ferry::is_captured_struct;

namespace {
constexpr int64_t word_bytes = 8;

// The limits of lib/abi/metadata.h.
constexpr unsigned most_parameters = 256;
constexpr int64_t most_words_in_struct = 1 << 24;

bool is_mark(const Instruction &instruction) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    StringRef text;
    return call && call->getIntrinsicID() == Intrinsic::annotation &&
           getConstantStringInfo(call->getArgOperand(1), text) && text == "ferry_impl_kernel";
}

// Until it is inlined, the body is in a function that Clang names after the kernel.
bool leads_to_mark(const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return is_mark(instruction) || (callee && callee->getName().starts_with(ferry::kernel_prefix) &&
                                    any_of(instructions(callee), leads_to_mark));
}

using word = std::pair<unsigned, int64_t>; // A parameter of the kernel, and a word of its struct.

using word_types = MapVector<word, Type *>;

struct fixed_load {
    LoadInst *load;
    word place;
    int64_t byte; // Within the word.
};

// The loads of a number or a pointer from within one word of a captured struct.
SmallVector<fixed_load> find_fixed_loads(Function &kernel) {
    const DataLayout &layout = kernel.getParent()->getDataLayout();
    SmallVector<fixed_load> found;
    for (Instruction &instruction : instructions(kernel)) {
        auto *load = dyn_cast<LoadInst>(&instruction);
        if (!load || !load->isSimple()) continue;
        int64_t offset = 0;
        const auto *base = dyn_cast<Argument>(
            GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, layout));
        Type *type = load->getType();
        if (!base || !is_captured_struct(*base) ||
            !(type->isIntOrPtrTy() || type->isFloatingPointTy()))
            continue;
        const auto bytes = static_cast<int64_t>(layout.getTypeStoreSize(type));
        if (offset >= 0 && offset / word_bytes < most_words_in_struct &&
            offset % word_bytes + bytes <= word_bytes &&
            offset + bytes <= static_cast<int64_t>(base->getDereferenceableBytes()))
            found.push_back({load, {base->getArgNo(), offset / word_bytes}, offset % word_bytes});
    }
    return found;
}

// A word that is read as a pointer is passed as one, so that NVIDIA takes it for global memory.
word_types choose_words(const Function &kernel, ArrayRef<fixed_load> loads) {
    word_types words;
    for (const fixed_load &use : loads) {
        if (kernel.arg_size() + 1 + words.size() < most_parameters)
            words.insert({use.place, Type::getInt64Ty(kernel.getContext())});
        if (words.contains(use.place) && use.load->getType()->isPointerTy())
            words[use.place] = use.load->getType();
    }
    return words;
}

Function &add_parameters(Function &kernel, const word_types &words) {
    SmallVector<ferry::parameter> parameters(kernel.args());
    parameters.push_back(Type::getInt64Ty(kernel.getContext()));
    for (const auto &[place, type] : words) parameters.push_back(type);
    // LLVM 19 would give the next kernel at this address the NVIDIA annotations that it has cached.
    return ferry::change_parameters(kernel, parameters, nullptr, true);
}

void read_from_parameter(const fixed_load &use, Value *value) {
    IRBuilder<> builder(use.load);
    Type *type = use.load->getType();
    if (value->getType() != type) {
        const DataLayout &layout = use.load->getModule()->getDataLayout();
        value = builder.CreateBitOrPointerCast(value, builder.getInt64Ty());
        if (use.byte > 0) value = builder.CreateLShr(value, use.byte * 8);
        value = builder.CreateTrunc(value, builder.getIntNTy(layout.getTypeSizeInBits(type)));
        value = builder.CreateBitOrPointerCast(value, type);
    }
    use.load->replaceAllUsesWith(value);
    RecursivelyDeleteTriviallyDeadInstructions(use.load);
}

void check_checksum(Argument &given, uint32_t checksum) {
    BasicBlock &entry = given.getParent()->getEntryBlock();
    IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    Value *differs = builder.CreateICmpNE(builder.CreateTrunc(&given, builder.getInt32Ty()),
                                          builder.getInt32(checksum));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(differs, builder.GetInsertPoint(), true));
    builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::trap, {});
}

// The text is data in machine code. In portable IR only the copy in LLVM's own metadata can be read
// as bytes.
void leave_metadata(Function &kernel, const std::string &text) {
    LLVMContext &context = kernel.getContext();
    Constant *bytes = ConstantDataArray::getString(context, text);
    auto *metadata =
        new GlobalVariable(*kernel.getParent(), bytes->getType(), true, GlobalValue::WeakAnyLinkage,
                           bytes, kernel.getName() + "_metadata");
    metadata->setVisibility(GlobalValue::ProtectedVisibility);
    kernel.setMetadata("ferry.metadata", MDNode::get(context, MDString::get(context, text)));
}

bool is_in_memory(ArrayRef<Function *> versions, unsigned number) {
    return any_of(versions, [&](const Function *kernel) {
        return is_captured_struct(*kernel->getArg(number)) && !kernel->getArg(number)->use_empty();
    });
}

// The library does not count a kernel's first parameter, which is libomptarget's own. It passes
// null for a struct that is no longer needed.
std::string settle_needs(ArrayRef<Function *> versions, const word_types &words) {
    std::string text;
    for (const auto &[place, type] : words)
        text += formatv(" {0}:{1}", place.first - 1, place.second);
    for (unsigned number = 0; number < versions[0]->arg_size(); number++) {
        if (!is_captured_struct(*versions[0]->getArg(number))) continue;
        if (is_in_memory(versions, number)) {
            text += formatv(" {0}:*", number - 1);
            continue;
        }
        for (Function *kernel : versions) {
            kernel->removeParamAttr(number, Attribute::NonNull);
            kernel->removeParamAttr(number, Attribute::Dereferenceable);
        }
    }
    return text;
}

// The emulator can start only the kernels that libomptarget knows.
void forward_to_copy(Argument &given, uint32_t checksum, Function &copy) {
    Function &kernel = *given.getParent();
    IRBuilder<> builder(&kernel.getEntryBlock(),
                        kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *is_for_copy = builder.CreateICmpEQ(builder.CreateTrunc(&given, builder.getInt32Ty()),
                                              builder.getInt32(checksum));
    Instruction *end = SplitBlockAndInsertIfThen(is_for_copy, builder.GetInsertPoint(), true);
    builder.SetInsertPoint(end);
    if (DISubprogram *scope = kernel.getSubprogram())
        builder.SetCurrentDebugLocation(DILocation::get(kernel.getContext(), 0, 0, scope));
    builder.CreateCall(&copy, SmallVector<Value *>(make_pointer_range(kernel.args())))
        ->setTailCall();
    builder.CreateRetVoid();
    end->eraseFromParent();
}

// `versions` is a kernel, and then its dense copy if it has one.
void rewrite_kernel(MutableArrayRef<Function *> versions) {
    SmallVector<fixed_load> loads;
    for (Function *kernel : versions) loads.append(find_fixed_loads(*kernel));
    const word_types words = choose_words(*versions[0], loads);
    const unsigned checksum_number = versions[0]->arg_size();
    for (Function *&kernel : versions) kernel = &add_parameters(*kernel, words);
    for (const fixed_load &use : loads)
        if (const auto *at = words.find(use.place); at != words.end())
            read_from_parameter(
                use, use.load->getFunction()->getArg(checksum_number + 1 + (at - words.begin())));

    Function &kernel = *versions[0];
    std::string needs = settle_needs(versions, words);
    if (versions.size() > 1)
        needs += formatv(" = {0}{1}", ferry::describe_body(*versions[1]),
                         ferry::assumptions_of(*versions[1]));
    const uint32_t checksum = xxh3_64bits(needs);
    for (unsigned n = 0; n < versions.size(); n++)
        check_checksum(*versions[n]->getArg(checksum_number), checksum + n);
    if (versions.size() > 1 && Triple(kernel.getParent()->getTargetTriple()).isX86())
        forward_to_copy(*kernel.getArg(checksum_number), checksum + 1, *versions[1]);
    leave_metadata(kernel, formatv("ferry-metadata {0} {1} {2}{3} ;", kernel.getName(),
                                   ferry::describe_body(kernel), checksum, needs));
}
} // namespace

bool ferry::is_captured_struct(const Argument &argument) {
    return argument.getDereferenceableBytes() > 0;
}

bool ferry::comes_from_host(const Value &address) {
    const Value *object = getUnderlyingObject(&address);
    const auto *load = dyn_cast<LoadInst>(object);
    const auto *holder =
        load ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
    return isa<Argument>(object) || (holder && is_captured_struct(*holder));
}

bool ferry::is_marked_kernel(const Function &function) {
    return function.getName().starts_with(kernel_prefix) && !function.hasLocalLinkage() &&
           any_of(instructions(function), leads_to_mark);
}

// Each struct is the launch's own copy, so no store of the body can reach it.
bool ferry::isolate_captures(Function &kernel) {
    const auto lacks_isolation = [](const Argument &argument) {
        return is_captured_struct(argument) && !argument.hasNoAliasAttr();
    };
    if (none_of(kernel.args(), lacks_isolation) || !is_marked_kernel(kernel)) return false;
    for (Argument &argument : kernel.args())
        if (is_captured_struct(argument)) argument.addAttr(Attribute::NoAlias);
    return true;
}

// An AMD GPU loads such structs into registers that a whole wave shares, and would gain nothing.
bool ferry::gets_metadata(const Function &kernel) {
    return !Triple(kernel.getParent()->getTargetTriple()).isAMDGCN() &&
           any_of(kernel.args(), is_captured_struct) && kernel.arg_size() < most_parameters;
}

// They will be parameters, which cost nothing. Until then, one value for each lets addresses be
// compared.
bool ferry::load_captures_first(Function &kernel) {
    if (!is_marked_kernel(kernel) || !gets_metadata(kernel) || kernel.hasOptNone()) return false;
    const SmallVector<fixed_load> loads = find_fixed_loads(kernel);
    const word_types words = choose_words(kernel, loads);
    DenseMap<std::tuple<word, int64_t, Type *>, LoadInst *> firsts;
    Instruction *start = &*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    for (const fixed_load &use : loads) {
        if (!words.contains(use.place)) continue;
        LoadInst *&first = firsts[{use.place, use.byte, use.load->getType()}];
        if (!first) {
            IRBuilder<> builder(start);
            Value *address = builder.CreateConstInBoundsGEP1_64(
                builder.getInt8Ty(), kernel.getArg(use.place.first),
                use.place.second * word_bytes + use.byte);
            first = builder.CreateAlignedLoad(
                use.load->getType(), address,
                commonAlignment(kernel.getArg(use.place.first)->getParamAlign().valueOrOne(),
                                use.place.second * word_bytes + use.byte));
        }
        use.load->replaceAllUsesWith(first);
    }
    for (const fixed_load &use : loads) RecursivelyDeleteTriviallyDeadInstructions(use.load);
    return !loads.empty();
}

bool ferry::pass_captures_as_parameters(Module &module) {
    SmallVector<Function *> kernels;
    for (Function &function : module)
        if (is_marked_kernel(function) && gets_metadata(function) &&
            !function.hasMetadata("ferry.metadata") && !function.getName().ends_with(dense_suffix))
            kernels.push_back(&function);
    for (Function *kernel : kernels) {
        SmallVector<Function *, 2> versions = {kernel};
        if (Function *copy = dense_copy_of(*kernel)) versions.push_back(copy);
        rewrite_kernel(versions);
    }
    return !kernels.empty();
}
