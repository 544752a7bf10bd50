// Registers the passes with Clang, which loads this file for -fpass-plugin.
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/TargetParser/Triple.h>

#include "passes/passes.h"
#include "touch/touch.h"
#include "version.h"

#include FERRY_PASS_PLUGIN_HEADER

using namespace llvm;

namespace {
PreservedAnalyses preserved_unless(bool changed) {
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

bool is_for_device(const Module &module) { return module.getModuleFlag("openmp-device"); }

struct preparation_pass : PassInfoMixin<preparation_pass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
        const ferry::unit_record unit = ferry::unit_record::take_from(module);
        ferry::link_cpu_kernels(module, unit);
        ferry::restore_c_names(module);
        ferry::prepare_cuda_code(module, unit);
        if (!is_for_device(module)) {
            ferry::declare_host_views(module, unit);
            ferry::separate_kernels(module, unit);
            ferry::record_touches(
                module, unit,
                analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
            for (Function &function : module) ferry::bypass_parallel_regions(function);
            return PreservedAnalyses::none();
        }
        for (Function &function : module)
            if (ferry::is_marked_kernel(function)) ferry::share_tables(function, unit);
        ferry::initialise_constants(module, unit);
        ferry::declare_alignments(module, unit);
        ferry::declare_views(module, unit);
        ferry::follow_host_order(module, unit);
        ferry::separate_kernels(module, unit);
        ferry::link_device_library(module, unit);
        ferry::repair_before_optimising(module);
        ferry::prepare_emulated_code(module);
        ferry::reach_through_slots(module, unit);
        return PreservedAnalyses::none();
    }
    static bool isRequired() { return true; } // NOLINT(readability-identifier-naming)
};

struct repair_pass : PassInfoMixin<repair_pass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        if (!is_for_device(module)) return PreservedAnalyses::all();
        for (Function &function : module) ferry::align_captures(function);
        ferry::repair_after_optimising(module);
        ferry::translate_function_pointers(module);
        ferry::check_emulated_accesses(module);
        return PreservedAnalyses::none();
    }
    static bool isRequired() { return true; } // NOLINT(readability-identifier-naming)
};

struct isolation_pass : PassInfoMixin<isolation_pass> {
    static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
        const bool rolled =
            is_for_device(*function.getParent()) && ferry::keep_nests_rolled(function, analyses);
        const bool forgot = ferry::forget_address_spaces(function);
        const bool isolated = ferry::isolate_captures(function);
        return preserved_unless(ferry::place_atomics(function) || isolated || forgot || rolled);
    }
};

struct join_pass : PassInfoMixin<join_pass> {
    join_pass(PassBuilder &builder, OptimizationLevel level)
        : simplification(
              builder.buildFunctionSimplificationPipeline(level, ThinOrFullLTOPhase::None)) {}
    PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
        if (!ferry::inline_joins(function)) return PreservedAnalyses::all();
        analyses.invalidate(function, PreservedAnalyses::none());
        simplification.run(function, analyses);
        return PreservedAnalyses::none();
    }
    FunctionPassManager simplification;
};

struct dense_pass : PassInfoMixin<dense_pass> {
    explicit dense_pass(PassBuilder &builder) {
        cantFail(builder.parsePassPipeline(simplification,
                                           "instcombine<no-verify-fixpoint>,gvn,loop-mssa(licm)"));
    }
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
        auto &of_functions = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module);
        for (Function &function : module)
            if (ferry::load_captures_first(function))
                of_functions.getManager().invalidate(function, PreservedAnalyses::none());
        const SmallVector<Function *> copies =
            is_for_device(module) ? ferry::add_dense_copies(module)
                                  : ferry::add_host_copies(module, of_functions.getManager());
        for (Function *copy : copies) simplification.run(*copy, of_functions.getManager());
        return preserved_unless(!copies.empty());
    }
    FunctionPassManager simplification;
};

struct overlap_pass : PassInfoMixin<overlap_pass> {
    static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
        const bool overlapped =
            ferry::tune_cuda_kernel(function, analyses) ||
            (ferry::is_marked_kernel(function) && ferry::overlap_indices(function, analyses));
        if (overlapped) analyses.invalidate(function, PreservedAnalyses::none());
        return preserved_unless(ferry::keep_loops_scalar(function, analyses) || overlapped);
    }
};

struct parameter_pass : PassInfoMixin<parameter_pass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        return preserved_unless(ferry::pass_captures_as_parameters(module));
    }
};

struct division_pass : PassInfoMixin<division_pass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        return preserved_unless(is_for_device(module) && ferry::inline_divisions(module));
    }
};

struct atomic_pass : PassInfoMixin<atomic_pass> {
    static PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
        return preserved_unless(ferry::drop_atomic_results(function));
    }
};

struct hint_pass : PassInfoMixin<hint_pass> {
    static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
        return preserved_unless(!is_for_device(*function.getParent()) &&
                                ferry::use_up_hints(function, analyses));
    }
};

struct launch_pass : PassInfoMixin<launch_pass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        if (!is_for_device(module)) return PreservedAnalyses::all();
        ferry::record_traits(module);
        if (!Triple(module.getTargetTriple()).isNVPTX()) return PreservedAnalyses::none();
        for (Function &function : module) {
            ferry::add_prologue(function);
            ferry::limit_registers(function);
        }
        return PreservedAnalyses::none();
    }
    static bool isRequired() { return true; } // NOLINT(readability-identifier-naming)
};

void register_passes(PassBuilder &builder) {
    builder.registerPipelineStartEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(preparation_pass()); });
    builder.registerPeepholeEPCallback(
        [](FunctionPassManager &passes, OptimizationLevel) { passes.addPass(isolation_pass()); });
    builder.registerOptimizerEarlyEPCallback(
        [&builder](ModulePassManager &passes, OptimizationLevel level, auto...) {
            if (level == OptimizationLevel::O0) return;
            passes.addPass(createModuleToFunctionPassAdaptor(join_pass(builder, level)));
            passes.addPass(dense_pass(builder));
        });
    builder.registerVectorizerStartEPCallback(
        [](FunctionPassManager &passes, OptimizationLevel) { passes.addPass(overlap_pass()); });
    builder.registerOptimizerLastEPCallback(
        [](ModulePassManager &passes, OptimizationLevel level, auto...) {
            if (level != OptimizationLevel::O0) passes.addPass(parameter_pass());
            if (level != OptimizationLevel::O0) passes.addPass(division_pass());
            passes.addPass(repair_pass());
            passes.addPass(createModuleToFunctionPassAdaptor(atomic_pass()));
            passes.addPass(createModuleToFunctionPassAdaptor(hint_pass()));
            passes.addPass(launch_pass());
        });
}
} // namespace

extern "C" LLVM_EXTERNAL_VISIBILITY PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "Ferry", "1", register_passes};
}
