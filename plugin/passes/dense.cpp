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
#include <llvm/IR/MDBuilder.h>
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
using ferry::kernel_views;

namespace {
constexpr StringRef assumptions_attribute = "ferry-assumptions";
constexpr unsigned most_views = 64; // As in lib/abi/metadata.h.
constexpr unsigned most_instructions = 20000; // A longer kernel takes too long to compile twice.
constexpr int no_axis = -1;

// What is worked out from the loop's last range, without a load in between.
struct fastest_values {
    explicit fastest_values(Function &kernel) {
        SmallVector<const Value *> open;
        for (const Instruction &instruction : instructions(kernel)) {
            const StringRef mark = ferry::mark_of(instruction);
            has_several_ranges |= mark == ferry::fastest_range_mark;
            if (mark == ferry::fastest_range_mark || mark == ferry::only_range_mark)
                open.push_back(&instruction);
        }
        while (!open.empty())
            if (const Value *value = open.pop_back_val(); values.insert(value).second)
                copy_if(value->users(), std::back_inserter(open), [](const User *user) {
                    return isa<BinaryOperator, CastInst, PHINode, SelectInst, MinMaxIntrinsic>(
                        user);
                });
    }

    bool move_along(const captured_view &view, unsigned axis) const {
        return view.rank > 1 && any_of(view.strides[axis], [&](const LoadInst *stride) {
                   return any_of(stride->users(),
                                 [&](const User *user) { return values.contains(user); });
               });
    }

    SmallPtrSet<const Value *, 32> values;
    bool has_several_ranges = false;
};

// Guesses which axis of each view has a stride of 1. A wrong guess costs only speed. Rows are the
// default, and a nest whose last range takes first indices is for columns. `x(i, k)` in a loop over
// `i` alone is common with either.
SmallVector<int> guess_unit_axes(Function &kernel, ArrayRef<captured_view> views) {
    const fastest_values fastest(kernel);
    const auto goes_by_rows = [&](const captured_view &view) {
        return fastest.move_along(view, view.rank - 1);
    };
    const auto goes_by_columns = [&](const captured_view &view) {
        return fastest.move_along(view, 0) && !goes_by_rows(view);
    };
    const bool all_by_columns = any_of(views, goes_by_columns) && none_of(views, goes_by_rows);
    SmallVector<int> axes;
    for (const captured_view &view : views) {
        if (view.rank == 1 || (all_by_columns && fastest.has_several_ranges))
            axes.push_back(0);
        else
            axes.push_back(all_by_columns || goes_by_columns(view)
                               ? no_axis
                               : static_cast<int>(view.rank) - 1);
    }
    return axes;
}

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

bool is_simple_access(const Instruction &instruction) {
    return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() &&
           !instruction.isVolatile();
}

// NVIDIA's assembler learns nothing from the scopes, but may move an invariant load anywhere.
void assume_no_overlap(Function &kernel, const kernel_views &found) {
    LLVMContext &context = kernel.getContext();
    MDBuilder builder(context);
    MDNode *domain = builder.createAnonymousAliasScopeDomain();
    SmallVector<Metadata *> scopes;
    for (const captured_view &view : found.views)
        scopes.push_back(view.is_used ? builder.createAnonymousAliasScope(domain) : nullptr);
    for (Instruction &access : instructions(kernel)) {
        if (!is_simple_access(access)) continue;
        const ferry::reach reach = found.reach_of(getLoadStorePointerOperand(&access));
        if (!reach.is_only_views()) continue;
        SmallVector<Metadata *> inside, outside;
        bool is_constant = found.knows_all_writes;
        for (const auto &[number, view] : enumerate(found.views)) {
            if (view.is_used) (reach.views[number] ? inside : outside).push_back(scopes[number]);
            is_constant &= !(reach.views[number] && view.is_written);
        }
        const auto add = [&](unsigned kind, ArrayRef<Metadata *> list) {
            access.setMetadata(
                kind, MDNode::concatenate(access.getMetadata(kind), MDNode::get(context, list)));
        };
        add(LLVMContext::MD_alias_scope, inside);
        add(LLVMContext::MD_noalias, outside);
        if (is_constant)
            access.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
    }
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
    const SmallVector<int> unit_axes = guess_unit_axes(kernel, found.views);
    assume_no_overlap(kernel, found);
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
    if (!ferry::is_marked_kernel(kernel) || !ferry::gets_metadata(kernel) || kernel.hasOptNone() ||
        kernel.hasOptSize() || kernel.hasMetadata("ferry.metadata") ||
        kernel.getInstructionCount() > most_instructions)
        return false;
    const auto used = count_if(kernel_views(kernel).views,
                               [](const captured_view &view) { return view.is_used; });
    return used > 0 && used <= most_views;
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
