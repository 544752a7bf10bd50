// Writes the record of passes/unit.h, and checks that a device's pass captures what the host sends.
//
// Clang orders a kernel's arguments by their first use, in each pass anew. An #if in a body can
// therefore give the device another order than the host, or fewer variables. Both are repaired by
// passes/arguments.cpp. A variable that only the device uses cannot be, because the host is
// compiled.
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "../passes/unit.h"
#include "../version.h"
#include "symbols.h"
#include "syntax.h"

using namespace clang;

namespace {
struct capture {
    std::string name;
    int64_t size; // 0 if it is not a constant.
    SourceLocation place;
    int64_t alignment = 0; // 0 unless its declaration asks for more than its type.
    std::string views{};
};

struct kernel {
    std::string name;
    std::vector<capture> captures;
    const OMPExecutableDirective *directive;
};

// Adds the views within a variable of this type, which lies at `offset`, as passes/views.h asks.
void list_views(QualType type, int64_t offset, const ASTContext &context, std::string &list) {
    constexpr size_t longest_list = 4096;
    if (const ConstantArrayType *array = context.getAsConstantArrayType(type)) {
        const int64_t step = context.getTypeSizeInChars(array->getElementType()).getQuantity();
        size_t before = SIZE_MAX;
        for (int64_t n = 0; n < array->getSExtSize() && list.size() != before; n++) {
            before = list.size();
            list_views(array->getElementType(), offset + n * step, context, list);
        }
        return;
    }
    const RecordDecl *record = type->getAsRecordDecl();
    if (!record || !record->isStruct() || list.size() > longest_list) return;
    for (const FieldDecl *field : record->fields()) {
        if (field->getName() != "ferry_impl_axes") {
            const auto bytes = static_cast<int64_t>(context.getFieldOffset(field) / CHAR_BIT);
            list_views(field->getType(), offset + bytes, context, list);
            continue;
        }
        const QualType element = record->field_begin()->getType()->getPointeeType();
        list += " " + std::to_string(offset) + "," +
                std::to_string(context.getAsConstantArrayType(field->getType())->getZExtSize()) +
                "," + std::to_string(context.getTypeSizeInChars(element).getQuantity());
    }
}

// The length of an array has no name, and Clang's own temporaries share one, so repeats are
// counted.
std::vector<capture> captures_of(const CapturedStmt &region, const ASTContext &context) {
    std::vector<capture> captures;
    llvm::StringMap<unsigned> seen;
    for (const CapturedStmt::Capture &each : region.captures()) {
        capture next{"(length)", 0, each.getLocation()};
        if (each.capturesVariable() || each.capturesVariableByCopy()) {
            const QualType type = each.getCapturedVar()->getType();
            next.name = each.getCapturedVar()->getNameAsString();
            if (!type->isIncompleteType() && type->isConstantSizeType())
                next.size = context.getTypeSizeInChars(type).getQuantity();
            if (each.capturesVariable() && next.size > 0) list_views(type, 0, context, next.views);
            if (each.capturesVariable() && each.getCapturedVar()->hasAttr<AlignedAttr>())
                next.alignment = context.getDeclAlign(each.getCapturedVar()).getQuantity();
        }
        if (const unsigned repeat = seen[next.name]++) next.name += "#" + std::to_string(repeat);
        captures.push_back(next);
    }
    return captures;
}

class kernel_finder {
  public:
    explicit kernel_finder(ASTContext &context) : context(context), symbols(context) {
        for (const FunctionDecl *function : ferry::functions_in(context))
            if (has_regions(*function)) search(*function, function->getBody());
    }

    std::vector<kernel> kernels;

  private:
    static bool has_regions(const FunctionDecl &function) {
        for (const Decl *local : function.decls())
            if (isa<CapturedDecl>(local)) return true;
        return false;
    }

    void search(const FunctionDecl &function, const Stmt *statement) {
        if (!statement || isa<LambdaExpr>(statement)) return;
        const auto *directive = dyn_cast<OMPExecutableDirective>(statement);
        if (directive && isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
            add(function, *directive);
        else if (const auto *region = dyn_cast<CapturedStmt>(statement))
            search(function, region->getCapturedStmt());
        else
            for (const Stmt *child : statement->children()) search(function, child);
    }

    void add(const FunctionDecl &function, const OMPExecutableDirective &directive) {
        const unsigned line =
            context.getSourceManager().getPresumedLineNumber(directive.getBeginLoc());
        std::string name = symbols.getName(&function) + "_l" + std::to_string(line);
        if (const unsigned repeat = seen[name]++) name += "_" + std::to_string(repeat);
        kernels.push_back({name,
                           captures_of(*directive.getCapturedStmt(llvm::omp::OMPD_target), context),
                           &directive});
    }

    const ASTContext &context;
    ASTNameGenerator symbols;
    llvm::StringMap<unsigned> seen;
};

class unit_recorder : public ASTConsumer {
  public:
    explicit unit_recorder(CompilerInstance &compiler) : compiler(compiler) {}

    void HandleTranslationUnit(ASTContext &context) override {
        if (compiler.getDiagnostics().hasErrorOccurred()) return;
        const LangOptions &language = context.getLangOpts();
        const std::vector<kernel> kernels = kernel_finder(context).kernels;
        std::string text;
        if (language.OpenMPIsTargetDevice || !language.OMPTargetTriples.empty()) {
            require_passes();
            require_device_runtime(kernels);
            text =
                language.OpenMPIsTargetDevice ? describe_device(kernels) : describe_host(kernels);
        }
        text += describe_views(kernels);
        if (!language.OpenMPIsTargetDevice)
            text += ferry::describe_host_symbols(context, !kernels.empty());
        std::string &record = compiler.getCodeGenOpts().RecordCommandLine;
        if (!StringRef(record).contains(ferry::unit_heading)) record += ferry::unit_heading;
        record += text;
    }

  private:
    // The host's code is optimised by a later process, which only the flag can give the passes.
    void require_passes() const {
        const CodeGenOptions &options = compiler.getCodeGenOpts();
        const auto is_flag = [](StringRef word) { return word.starts_with("-fpass-plugin="); };
        if (!options.DisableLLVMPasses || options.CommandLineArgs.empty() ||
            llvm::any_of(options.CommandLineArgs, is_flag))
            return;
        DiagnosticsEngine &engine = compiler.getDiagnostics();
        engine.Report(engine.getCustomDiagID(
            DiagnosticsEngine::Error,
            "ferry: GPU code needs the passes of Ferry's Clang plug-in too; add -fpass-plugin=%0"))
            << compiler.getFrontendOpts().Plugins.front();
    }

    // Ferry's kernels are bare, and need none. The linker would only list its missing functions.
    void require_device_runtime(const std::vector<kernel> &kernels) const {
        const llvm::Triple &triple = compiler.getTarget().getTriple();
        llvm::SmallString<128> library(compiler.getHeaderSearchOpts().ResourceDir);
        llvm::sys::path::append(library, "../..", triple.str(), "libompdevice.a");
        llvm::sys::path::remove_dots(library, true);
        if (ferry::is_llvm_19 || !(triple.isNVPTX() || triple.isAMDGCN()) ||
            llvm::sys::fs::exists(library))
            return;
        for (const kernel &each : kernels)
            if (!each.directive->hasClausesOfKind<OMPXBareClause>())
                report({library.str().str(), 0, each.directive->getBeginLoc()},
                       "ferry: this target region needs OpenMP's device runtime, which this Clang "
                       "lacks; write it as a Ferry loop, use Clang 19, or install %0");
    }

    // It covers the macros of the command line, and the text of every file that was read.
    uint64_t identity() const {
        const SourceManager &sources = compiler.getSourceManager();
        std::string text = compiler.getFrontendOpts().Inputs.front().getFile().str() +
                           std::to_string(compiler.getCodeGenOpts().OptimizationLevel);
        for (const auto &[macro, is_undefined] : compiler.getPreprocessorOpts().Macros)
            text += (is_undefined ? " -U" : " -D") + macro;
        text += compiler.getLangOpts().FastMath ? " fast" : "";
        uint64_t hash = llvm::xxh3_64bits(text);
        for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
            if (const auto contents = file->second->getBufferDataIfLoaded())
                hash += llvm::xxh3_64bits(*contents);
        return hash;
    }

    static std::string describe_views(const std::vector<kernel> &kernels) {
        std::string text;
        for (const kernel &each : kernels)
            for (size_t index = 0; index < each.captures.size(); index++)
                if (const std::string &views = each.captures[index].views; !views.empty())
                    text += "views " + each.name + " " + std::to_string(index) + views + "\n";
        return text;
    }

    std::string describe_host(const std::vector<kernel> &kernels) const {
        std::string text = "identity " + llvm::utohexstr(identity(), true) + "\n";
        for (const kernel &each : kernels) {
            text += "captures " + each.name;
            for (const capture &variable : each.captures)
                text += " " + variable.name + ":" + std::to_string(variable.size);
            text += "\n";
        }
        return text;
    }

    std::string describe_device(const std::vector<kernel> &kernels) const {
        std::string text;
        for (const auto &library : compiler.getCodeGenOpts().LinkBitcodeFiles)
            text += "library " + library.Filename + "\n";

        const auto host =
            ferry::unit_record::read_from_bitcode(compiler.getLangOpts().OMPHostIRFile);
        for (const StringRef hash : host.lines("identity")) text += "identity " + hash.str() + "\n";
        text += "host " + compiler.getLangOpts().OMPHostIRFile + "\n";
        text += ferry::adopt_host_symbols(compiler, host);
        llvm::StringMap<StringRef> sent;
        for (const StringRef line : host.lines("captures")) sent.insert(line.split(' '));
        for (const kernel &each : kernels)
            for (size_t index = 0; index < each.captures.size(); index++)
                if (const int64_t bytes = each.captures[index].alignment)
                    text += "align " + each.name + " " + std::to_string(index) + " " +
                            std::to_string(bytes) + "\n";
        for (const kernel &each : kernels)
            if (const auto found = sent.find(each.name); found != sent.end())
                text += describe_order(each, found->second);
        return text;
    }

    // Empty if the device already agrees with the host.
    std::string describe_order(const kernel &device, StringRef host) const {
        SmallVector<StringRef> sent;
        host.split(sent, ' ', -1, false);
        std::vector<int> order(sent.size(), -1);
        bool differs = sent.size() != device.captures.size();
        for (size_t index = 0; index < device.captures.size(); index++) {
            const capture &variable = device.captures[index];
            size_t at = 0;
            while (at < sent.size() && sent[at].split(':').first != variable.name) at++;
            if (at == sent.size())
                report(variable,
                       "ferry: this body uses '%0' only when it is compiled for a GPU, so "
                       "the host does not send it; add `(void)%0;` outside the #if");
            else if (sent[at].split(':').second != std::to_string(variable.size))
                report(variable, "ferry: '%0' has another size on the GPU than on the host; give "
                                 "it the same type on both sides of each #if");
            else
                order[at] = static_cast<int>(index);
            differs |= at != index;
        }
        std::string text = "order " + device.name;
        for (const int index : order) text += " " + std::to_string(index);
        return differs ? text + "\n" : "";
    }

    void report(const capture &variable, StringRef message) const {
        DiagnosticsEngine &engine = compiler.getDiagnostics();
        engine.Report(compiler.getSourceManager().getFileLoc(variable.place),
                      engine.getDiagnosticIDs()->getCustomDiagID(DiagnosticIDs::Error, message))
            << variable.name;
    }

    CompilerInstance &compiler;
};

class unit_action : public PluginASTAction {
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
        const LangOptions &language = compiler.getLangOpts();
        if (!language.OpenMP) return std::make_unique<ASTConsumer>();
        // Device code may use a variable that is not marked, because the passes give it a slot.
        compiler.getDiagnostics().setSeverity(diag::warn_omp_not_in_target_context,
                                              diag::Severity::Ignored, {});
        return std::make_unique<unit_recorder>(compiler);
    }
    bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
        return true;
    }
    ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<unit_action> action("ferry-unit",
                                                      "describes a file to Ferry's passes");
} // namespace
