// Links what a device's code needs of the C library, from the bitcode of plugin/device/. Each file
// gets private copies of the functions that it calls, so they can be inlined, and cost nothing to a
// file that calls none.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "../device/functions.h"
#include "passes.h"

using namespace llvm;

// cmake/DeviceLibrary.cmake defines these. Each pair bounds the bitcode for one kind of device.
extern "C" const char ferry_nvptx64_begin[], ferry_nvptx64_end[], ferry_amdgcn_begin[],
    ferry_amdgcn_end[], ferry_x86_64_begin[], ferry_x86_64_end[];

namespace {
constexpr StringRef conversions[] = {"ferry_impl_wide_to_double", "ferry_impl_wide_to_float",
                                     "ferry_impl_high_half_of", "ferry_impl_low_half_of"};

// Clang 19's headers define these for GPUs, in ways that are wrong, slow or do not link.
constexpr StringRef overridden[] = {"ilogb",    "ilogbf",   "nan",      "nanf",     "scalbln",
                                    "scalblnf", "__divdc3", "__divsc3", "__muldc3", "__mulsc3"};

bool is_vendors(const Function &function) {
    return function.getName().starts_with("__nv_") || function.getName().starts_with("__ocml_");
}

Value *call(IRBuilder<> &builder, const Twine &name, Type *result, ArrayRef<Value *> arguments) {
    SmallVector<Type *> types;
    for (const Value *argument : arguments) types.push_back(argument->getType());
    Module &module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(
        module.getOrInsertFunction(name.str(), FunctionType::get(result, types, false)), arguments);
}

bool is_wide(const Type *type) {
    return type->isIntegerTy() && type->getIntegerBitWidth() > 64 &&
           type->getIntegerBitWidth() <= 128;
}

bool is_real(const Type *type) { return type->isFloatTy() || type->isDoubleTy(); }

// Each of the next functions returns calls that stand for its instruction, or null to leave it.
Value *lower_conversion(CastInst &cast) {
    IRBuilder<> builder(&cast);
    Type *half = builder.getInt64Ty(), *whole = builder.getInt128Ty(), *to = cast.getType();
    Value *from = cast.getOperand(0);
    if (isa<SIToFPInst, UIToFPInst>(cast) && is_wide(from->getType()) && is_real(to)) {
        const bool is_signed = isa<SIToFPInst>(cast);
        from = builder.CreateIntCast(from, whole, is_signed);
        return call(builder, conversions[to->isFloatTy()], to,
                    {builder.CreateTrunc(builder.CreateLShr(from, 64), half),
                     builder.CreateTrunc(from, half), builder.getInt32(is_signed)});
    }
    if (!isa<FPToSIInst, FPToUIInst>(cast) || !is_wide(to) || !is_real(from->getType()))
        return nullptr;
    from = builder.CreateFPExt(from, builder.getDoubleTy());
    Value *high = builder.CreateZExt(call(builder, conversions[2], half, from), whole);
    Value *low = builder.CreateZExt(call(builder, conversions[3], half, from), whole);
    return builder.CreateTrunc(builder.CreateOr(builder.CreateShl(high, 64), low), to);
}

// Whether a GPU's back end has no code for llvm.<name>, or only an approximation.
bool needs_call(StringRef name, const Type *type, const Triple &triple) {
    constexpr StringRef anywhere[] = {"acos",  "asin",   "atan", "cos", "cosh", "llrint", "llround",
                                      "lrint", "lround", "pow",  "sin", "sinh", "tan",    "tanh"};
    constexpr StringRef but_amd_floats[] = {"exp", "exp2", "log", "log10", "log2"};
    return is_contained(anywhere, name) ||
           (is_contained(but_amd_floats, name) && (triple.isNVPTX() || type->isDoubleTy())) ||
           (triple.isNVPTX() && (name == "ldexp" || name == "frexp"));
}

Value *lower_intrinsic(IntrinsicInst &intrinsic, const Triple &triple) {
    Type *type = intrinsic.arg_empty() ? nullptr : intrinsic.getArgOperand(0)->getType();
    if (!type || !is_real(type)) return nullptr;
    const StringRef name = Intrinsic::getBaseName(intrinsic.getIntrinsicID()).split('.').second;
    if (!needs_call(name, type, triple)) return nullptr;
    IRBuilder<> builder(&intrinsic);
    const std::string function = name.str() + (type->isFloatTy() ? "f" : "");
    SmallVector<Value *> arguments(intrinsic.args());
    if (name != "frexp") return call(builder, function, intrinsic.getType(), arguments);

    IRBuilder<> entry(&intrinsic.getFunction()->getEntryBlock().front());
    Value *exponent = entry.CreateAlloca(builder.getInt32Ty());
    Value *parts =
        builder.CreateInsertValue(PoisonValue::get(intrinsic.getType()),
                                  call(builder, function, type, {arguments[0], exponent}), 0);
    return builder.CreateInsertValue(parts, builder.CreateLoad(builder.getInt32Ty(), exponent), 1);
}

Value *lower(Instruction &instruction, const Triple &triple) {
    if (auto *cast = dyn_cast<CastInst>(&instruction)) return lower_conversion(*cast);
    if (triple.isX86()) return nullptr;
    if (auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction))
        return lower_intrinsic(*intrinsic, triple);
    Type *type = instruction.getType();
    if (instruction.getOpcode() != Instruction::FRem || !is_real(type)) return nullptr;
    IRBuilder<> builder(&instruction);
    return call(builder, type->isFloatTy() ? "fmodf" : "fmod", type,
                {instruction.getOperand(0), instruction.getOperand(1)});
}

void lower_to_calls(Module &module, const Triple &triple) {
    for (Function &function : module) {
        if (is_vendors(function)) continue;
        for (Instruction &instruction : make_early_inc_range(instructions(function))) {
            if (Value *calls = lower(instruction, triple)) {
                instruction.replaceAllUsesWith(calls);
                instruction.eraseFromParent();
            }
        }
    }
}

// Clang's <math.h> defines its functions as OpenMP variants, named <function>$ompvariant$...
void drop_overridden(Module &module) {
    for (Function &function : make_early_inc_range(module)) {
        const std::string name = function.getName().split("$ompvariant").first.str();
        if (function.isDeclaration() || !is_contained(overridden, name) ||
            (function.getName() == name && !function.hasWeakAnyLinkage()))
            continue;
        function.setName("");
        if (!function.use_empty())
            function.replaceAllUsesWith(
                module.getOrInsertFunction(name, function.getFunctionType()).getCallee());
        function.eraseFromParent();
    }
}

std::unique_ptr<Module> load(Module &into, MemoryBufferRef bitcode) {
    auto loaded = getLazyBitcodeModule(bitcode, into.getContext());
    if (!loaded) {
        into.getContext().emitError("ferry: cannot read " + bitcode.getBufferIdentifier() + ": " +
                                    toString(loaded.takeError()));
        return nullptr;
    }
    std::unique_ptr<Module> library = std::move(*loaded);
    library->setTargetTriple(into.getTargetTriple());
    library->setDataLayout(into.getDataLayout());
    while (!library->named_metadata_empty()) library->named_metadata_begin()->eraseFromParent();
    // These would keep a function from being inlined, or from using the device's instructions.
    for (Function &function : *library)
        for (const StringRef attribute :
             {"no-builtins", "target-cpu", "target-features", "tune-cpu"})
            function.removeFnAttr(attribute);
    return library;
}

void link_needed(Module &module, std::unique_ptr<Module> library) {
    if (!library) return;
    Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded,
                        [](Module &linked, const StringSet<> &added) {
                            internalizeModule(linked, [&](const GlobalValue &value) {
                                return !added.contains(value.getName());
                            });
                        });
}

void link_own_library(Module &module, const Triple &triple) {
    const auto between = [](const char *begin, const char *end) {
        return StringRef(begin, end - begin);
    };
    const StringRef bitcode = triple.isNVPTX()    ? between(ferry_nvptx64_begin, ferry_nvptx64_end)
                              : triple.isAMDGCN() ? between(ferry_amdgcn_begin, ferry_amdgcn_end)
                                                  : between(ferry_x86_64_begin, ferry_x86_64_end);
    std::unique_ptr<Module> library = load(module, {bitcode, "its device library"});
    if (!library) return;
    // A file that does not include a function's header may use the name for another.
    for (Function &own : *library)
        if (const Function *theirs = module.getFunction(own.getName());
            theirs && !own.isDeclaration() && theirs->isDeclaration() &&
            theirs->getFunctionType()->getNumParams() != own.getFunctionType()->getNumParams())
            own.setName("ferry_impl_" + own.getName());
    link_needed(module, std::move(library));
}

// LLVM has already answered these questions of libdevice for the rest of the module.
void answer_reflection(Module &module) {
    Function *reflect = module.getFunction("__nvvm_reflect");
    if (!reflect) return;
    const auto *flushes =
        mdconst::extract_or_null<ConstantInt>(module.getModuleFlag("nvvm-reflect-ftz"));
    for (User *user : make_early_inc_range(reflect->users())) {
        auto *question = cast<CallInst>(user);
        const auto *text = cast<GlobalVariable>(question->getArgOperand(0)->stripPointerCasts());
        const StringRef topic = cast<ConstantDataArray>(text->getInitializer())->getAsCString();
        constexpr uint64_t oldest_architecture = 700;
        const uint64_t answer = topic == "__CUDA_ARCH"  ? oldest_architecture
                                : topic == "__CUDA_FTZ" ? flushes && !flushes->isZero()
                                                        : topic.starts_with("__CUDA_PREC_");
        question->replaceAllUsesWith(ConstantInt::get(question->getType(), answer));
        question->eraseFromParent();
    }
}

// Clang took from these only what the file itself calls.
void link_vendor_libraries(Module &module, const ferry::unit_record &unit) {
    if (none_of(module, [](const Function &f) { return f.isDeclaration() && is_vendors(f); }))
        return;
    for (const StringRef path : unit.lines("library")) {
        if (sys::path::filename(path).starts_with("libomptarget")) continue;
        if (const auto bytes = MemoryBuffer::getFile(path))
            link_needed(module, load(module, **bytes));
    }
    answer_reflection(module);
}

// What nvcc's --use_fast_math does. Clang's headers do it for only a few of these.
void use_fast_functions(Module &module) {
    module.setModuleFlag(
        Module::Override, "nvvm-reflect-ftz",
        ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(module.getContext()), 1)));
    for (const StringRef name :
         {"sinf", "cosf", "tanf", "sincosf", "logf", "log2f", "log10f", "expf", "exp10f", "powf"})
        if (Function *exact = module.getFunction(("__nv_" + name).str()))
            exact->replaceAllUsesWith(
                module.getOrInsertFunction(("__nv_fast_" + name).str(), exact->getFunctionType())
                    .getCallee());
}

bool is_missing(const Function &function) {
    return function.isDeclaration() && !function.use_empty() &&
           (function.getName().starts_with("__nv_fast_") ||
            ferry::is_in_device_library(function.getName()) ||
            is_contained(conversions, function.getName()));
}

bool is_square_root(const Instruction &instruction) {
    constexpr Intrinsic::ID roots[] = {Intrinsic::sqrt, Intrinsic::nvvm_sqrt_rn_d,
                                       Intrinsic::nvvm_sqrt_rn_f};
    const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    return intrinsic && is_contained(roots, intrinsic->getIntrinsicID());
}

// Returns calls of device/division.c, or null.
Value *lower_division(Instruction &instruction) {
    Type *type = instruction.getType();
    const bool divides = instruction.getOpcode() == Instruction::FDiv;
    if (!is_real(type) || !(divides || is_square_root(instruction))) return nullptr;
    IRBuilder<> builder(&instruction);
    const StringRef suffix = type->isFloatTy() ? "f" : "";
    Value *first = instruction.getOperand(0);
    if (!divides) return call(builder, "ferry_impl_root" + suffix, type, first);
    Value *divisor = instruction.getOperand(1), *one = ConstantFP::get(type, 1);
    if (first == one && type->isDoubleTy())
        return call(builder, "ferry_impl_invert", type, divisor);
    const auto *known = dyn_cast<ConstantFP>(divisor);
    Value *reciprocal =
        known && known->getValue().isNormal() && std::abs(ilogb(known->getValue())) < 100
            ? builder.CreateFDiv(one, divisor)
            : call(builder, "ferry_impl_reciprocal" + suffix, type, divisor);
    return call(builder, "ferry_impl_divide" + suffix, type, {first, divisor, reciprocal});
}

// Approximations and flushing to zero concern floats alone.
bool wants_exact_arithmetic(const Function &function, const Type *type) {
    constexpr StringRef liberties[] = {"unsafe-fp-math", "no-nans-fp-math", "no-infs-fp-math",
                                       "no-signed-zeros-fp-math"};
    const auto has = [&](StringRef name) { return function.getFnAttribute(name).getValueAsBool(); };
    return none_of(liberties, has) &&
           (type->isDoubleTy() ||
            (function.getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE() &&
             !has("approx-func-fp-math")));
}

void inline_everywhere(Function *function) {
    if (!function) return;
    for (User *user : make_early_inc_range(function->users())) {
        InlineFunctionInfo unused;
        InlineFunction(*cast<CallBase>(user), unused);
    }
    if (function->use_empty()) function->eraseFromParent();
}
} // namespace

bool ferry::inline_divisions(Module &module) {
    constexpr size_t most_in_function =
        64; // More would take long to assemble, and crowd the cache.
    const Triple triple(module.getTargetTriple());
    if (!triple.isNVPTX()) return false;
    bool changed = false;
    for (Function &function : module) {
        SmallVector<Instruction *> found;
        for (Instruction &instruction : instructions(function))
            if ((instruction.getOpcode() == Instruction::FDiv || is_square_root(instruction)) &&
                wants_exact_arithmetic(function, instruction.getType()))
                found.push_back(&instruction);
        if (found.size() > most_in_function || function.hasOptSize()) continue;
        for (Instruction *instruction : found) {
            if (Value *calls = lower_division(*instruction)) {
                instruction->replaceAllUsesWith(calls);
                instruction->eraseFromParent();
                changed = true;
            }
        }
    }
    if (!changed) return false;
    link_own_library(module, triple);
    for (const StringRef name :
         {"divide", "dividef", "invert", "reciprocal", "reciprocalf", "root", "rootf"})
        inline_everywhere(module.getFunction(("ferry_impl_" + name).str()));
    return true;
}

void ferry::link_device_library(Module &module, const unit_record &unit) {
    const Triple triple(module.getTargetTriple());
    if (!triple.isNVPTX() && !triple.isAMDGCN() && triple.getArch() != Triple::x86_64) return;
    if (triple.isNVPTX() && is_contained(unit.lines("cuda"), "fast")) use_fast_functions(module);
    drop_overridden(module);
    lower_to_calls(module, triple);
    if (none_of(module, is_missing)) return;
    link_own_library(module, triple);
    link_vendor_libraries(module, unit);
}
