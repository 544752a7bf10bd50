// Registers the checks with Clang's front end, which loads this file for -fplugin.
#include <dlfcn.h>

#include "precompiled.h"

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

class checker : public ASTConsumer {};

// GPU code needs the passes too, so -fplugin alone must not leave them out.
void load_passes(CodeGenOptions &options) {
    Dl_info library;
    if (!dladdr(reinterpret_cast<void *>(&load_passes), &library)) return;
    for (const std::string &path : options.PassPlugins)
        if (llvm::sys::fs::equivalent(path, library.dli_fname)) return;
    options.PassPlugins.emplace_back(library.dli_fname);
}

class check_action : public PluginASTAction {
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
        const LangOptions &language = compiler.getLangOpts();
        if (language.OpenMPIsTargetDevice || !language.OMPTargetTriples.empty())
            load_passes(compiler.getCodeGenOpts());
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
