// Gives a kernel a second copy, for the usual case that its views are dense and apart.
//
// A view has run-time strides and may overlap another, where a CUDA programmer writes `x[j + 1]`
// and __restrict__. The dense copy assumes as much: that one axis of each view has a stride of 1,
// that the other strides fit 32 bits, and that no view overlaps one that is written. The library
// tests that at each launch (lib/launch/dense.c), and otherwise runs the original.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "marks.h"
#include "passes.h"
#include "polynomial.h"
#include "views.h"

using namespace llvm;
using ferry::captured_view;
using ferry::is_simple_access;
using ferry::kernel_views;

namespace {
constexpr StringRef assumptions_attribute = "ferry-assumptions";

void assume_strides(const captured_view &view, int unit_axis) {
    for (const auto &[axis, loads] : enumerate(view.strides)) {
        for (LoadInst *load : loads) {
            IRBuilder<> builder(load->getNextNode());
            Value *stride = static_cast<int>(axis) == unit_axis
                                ? builder.getInt64(1)
                                : builder.CreateAnd(load, UINT32_MAX);
            load->replaceUsesWithIf(stride,
                                    [&](const Use &use) { return use.getUser() != stride; });
        }
    }
}

// Whether the kernel would work out the same with the view's offset added to its pointer instead.
// The library then does that, and the sum takes no registers. Otherwise the offset must be 0.
bool can_rebase(const captured_view &view) {
    if (view.data.size() != 1 || view.offsets.size() != 1 ||
        !view.data[0]->getType()->isPointerTy())
        return false;
    const Value *data = view.data[0], *offset = view.offsets[0];
    SmallSetVector<const Value *, 32> derived, results;
    derived.insert(data), derived.insert(offset);
    for (size_t n = 0; n < derived.size(); n++) {
        for (const User *user : derived[n]->users()) {
            if (ferry::polynomial::looks_through(*user))
                derived.insert(user);
            else
                results.insert(derived[n]);
        }
    }
    const ferry::polynomial origin = {{{{data}, 1}, {{offset}, view.element_size}}};
    return all_of(results, [&](const Value *result) {
        const auto value =
            ferry::polynomial::of(*result, view.data[0]->getModule()->getDataLayout());
        for (const auto &[factors, coefficient] : value.terms)
            for (const Value *factor : factors)
                if (factor != data && factor != offset && derived.contains(factor)) return false;
        return value.with(offset, {}).with(data, origin).terms == value.terms;
    });
}

// The assembler moves no load ahead of a store that it might follow from, or of a division, which
// holds a branch. A thread would wait for memory again after each.
bool holds_up_loads(const Instruction &instruction) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    return isa<StoreInst>(instruction) || instruction.getOpcode() == Instruction::FDiv ||
           (call && call->getCalledFunction()->getName().contains("sqrt"));
}

// Moves what `user` needs before `place`, unless that includes a load or a slow operation.
bool hoist_operands(Instruction &user, Instruction &place) {
    return all_of(user.operands(), [&](Value *value) {
        auto *source = dyn_cast<Instruction>(value);
        if (!source || source->getParent() != place.getParent() || source->comesBefore(&place))
            return true;
        const auto *load = dyn_cast<LoadInst>(source);
        const auto *holder =
            load ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
        const bool can_move = holder ? load->isSimple() && ferry::is_captured_struct(*holder)
                                     : !source->mayReadFromMemory() && !holds_up_loads(*source) &&
                                           isSafeToSpeculativelyExecute(source);
        if (!can_move || !hoist_operands(*source, place)) return false;
        source->moveBefore(*place.getParent(), place.getIterator());
        return true;
    });
}

void hoist_loads(BasicBlock &block, const kernel_views &found) {
    constexpr uint64_t most_bytes = 96; // They wait in registers.
    Instruction *place = nullptr;
    SmallBitVector written(found.views.size()); // Since `place`.
    uint64_t bytes = 0;
    for (Instruction &instruction : make_early_inc_range(block)) {
        const ferry::reach reach = is_simple_access(instruction)
                                       ? found.reach_of(getLoadStorePointerOperand(&instruction))
                                       : ferry::reach();
        const bool is_full = bytes >= most_bytes && holds_up_loads(instruction);
        if (is_full || (instruction.mayHaveSideEffects() && !reach.is_only_views())) {
            place = nullptr;
            written.reset();
            bytes = 0;
            if (instruction.mayHaveSideEffects() && !reach.is_only_views()) continue;
        }
        if (holds_up_loads(instruction)) {
            if (!place) place = &instruction;
            if (isa<StoreInst>(instruction)) written |= reach.views;
        } else if (place && reach.is_only_views() && bytes < most_bytes &&
                   !written.anyCommon(reach.views) && hoist_operands(instruction, *place)) {
            instruction.moveBefore(block, place->getIterator());
            bytes += block.getModule()->getDataLayout().getTypeStoreSize(instruction.getType());
        }
    }
}

void specialise(Function &kernel) {
    const kernel_views found(kernel);
    SmallVector<const Value *> indices;
    bool has_several_ranges = false;
    for (const Instruction &instruction : instructions(kernel)) {
        const StringRef mark = ferry::mark_of(instruction);
        has_several_ranges |= mark == ferry::fastest_range_mark;
        if (mark == ferry::fastest_range_mark || mark == ferry::only_range_mark)
            indices.push_back(&instruction);
    }
    const SmallVector<int> unit_axes = guess_unit_axes(found.views, indices, has_several_ranges);
    assume_no_overlap(kernel, found, true);
    for (BasicBlock &block : kernel) hoist_loads(block, found);
    std::string assumptions;
    for (const auto &[view, unit_axis] : zip(found.views, unit_axes)) {
        if (!view.is_used) continue;
        const bool is_rebased = can_rebase(view);
        for (LoadInst *offset : view.offsets)
            offset->replaceAllUsesWith(Constant::getNullValue(offset->getType()));
        assume_strides(view, unit_axis);
        // The library does not count a kernel's first parameter.
        assumptions +=
            formatv(" {0}@{1},{2},{3},{4},{5},{6}", view.argument - 1, view.offset, view.rank,
                    view.element_size, unit_axis, view.is_written ? 1 : 0, is_rebased ? 1 : 0);
    }
    kernel.addFnAttr(assumptions_attribute, assumptions);
}

bool gains_from_copy(Function &kernel) {
    return ferry::is_marked_kernel(kernel) && ferry::gets_metadata(kernel) &&
           !kernel.hasOptNone() && !kernel.hasOptSize() && !kernel.hasMetadata("ferry.metadata") &&
           ferry::is_worth_copying(kernel);
}

Function &copy_kernel(Function &kernel) {
    ValueToValueMapTy map;
    Function &copy = *CloneFunction(&kernel, map);
    copy.setName(kernel.getName() + ferry::dense_suffix);
    copy.setComdat(nullptr);
    if (Triple(kernel.getParent()->getTargetTriple()).isNVPTX())
        copy.setCallingConv(CallingConv::PTX_Kernel);
    return copy;
}
} // namespace

SmallVector<Function *> ferry::add_dense_copies(Module &module) {
    SmallVector<Function *> kernels;
    for (Function &function : module)
        if (gains_from_copy(function)) kernels.push_back(&function);
    for (Function *&kernel : kernels) {
        kernel = &copy_kernel(*kernel);
        specialise(*kernel);
    }
    return kernels;
}

Function *ferry::dense_copy_of(const Function &kernel) {
    Function *copy = kernel.getParent()->getFunction((kernel.getName() + dense_suffix).str());
    return copy && copy->hasFnAttribute(assumptions_attribute) ? copy : nullptr;
}

StringRef ferry::assumptions_of(const Function &kernel) {
    return kernel.getFnAttribute(assumptions_attribute).getValueAsString();
}
