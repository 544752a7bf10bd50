// Registers the checks with Clang's front end, which loads this file for -fplugin.
#include <dlfcn.h>

#include "checks.h"
#include "syntax.h"

using namespace clang;

namespace {
// The headers ask __has_attribute for this name, to learn whether the plug-in is loaded. Unlike a
// macro, it is also known when Clang only preprocesses.
struct presence_attribute : ParsedAttrInfo {
    presence_attribute() {
        static constexpr Spelling spellings[] = {
            {AttributeCommonInfo::AS_GNU, "ferry_impl_plugin"}};
        Spellings = spellings;
    }
};

class checker : public ASTConsumer {
  public:
    // A helper may be defined after the loop that calls it, so the checks wait for the whole file.
    void HandleTranslationUnit(ASTContext &context) override {
        const bool uses_ferry = context.Idents.find("ferry_impl_launch") != context.Idents.end();
        if (!uses_ferry || context.getDiagnostics().hasUncompilableErrorOccurred()) return;
        std::vector<const FunctionDecl *> functions = ferry::functions_in(context);
        llvm::erase_if(functions, [&](const FunctionDecl *function) {
            return ferry::is_internal(function) || function->isImplicit() ||
                   context.getSourceManager().isInSystemHeader(function->getLocation());
        });
        ferry::reporter errors(context);
        ferry::check_device_code(functions, errors);
        // The host's pass comes first, and has read the same bodies.
        if (context.getLangOpts().OpenMPIsTargetDevice) return;
        for (const FunctionDecl *function : functions) ferry::check_jumps(*function, errors);
        ferry::check_writes(functions, errors);
    }
};

// Launches need the passes too, so -fplugin alone must not leave them out.
void load_passes(CodeGenOptions &options) {
    Dl_info library;
    if (!dladdr(reinterpret_cast<void *>(&load_passes), &library)) return;
    for (const std::string &path : options.PassPlugins)
        if (llvm::sys::fs::equivalent(path, library.dli_fname)) return;
    options.PassPlugins.emplace_back(library.dli_fname);
}

class check_action : public PluginASTAction {
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
        load_passes(compiler.getCodeGenOpts());
        ferry::keep_earlier_dependencies(compiler);
        ferry::tidy_macro_errors(compiler);
        return std::make_unique<checker>();
    }
    bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
        return true;
    }
    // An error then stops the code generator, which crashes on some of what the checks refuse.
    ActionType getActionType() override { return AddBeforeMainAction; }
};

const ParsedAttrInfoRegistry::Add<presence_attribute> presence("ferry", "");
const FrontendPluginRegistry::Add<check_action> action("ferry",
                                                       "checks the bodies of Ferry's loops");
} // namespace
