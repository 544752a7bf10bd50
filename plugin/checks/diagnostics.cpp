#include "diagnostics.h"

#include "../version.h"

#include <clang/Basic/DiagnosticSema.h>

#include "syntax.h"

using namespace clang;

namespace {
constexpr StringRef prefix = "ferry: ";

void report(DiagnosticsEngine &engine, DiagnosticsEngine::Level level, SourceLocation place,
            const Twine &message) {
    engine.Report(place, engine.getCustomDiagID(level, "%0")) << message.str();
}

// A message may quote an argument whose own macros have been expanded.
std::string abridged(StringRef message) {
    constexpr size_t longest = 230, head = 70, tail = 110;
    if (message.size() <= longest) return message.str();
    return (message.take_front(head) + " ... " + message.take_back(tail)).str();
}

// Stands between Clang and the consumer that prints its diagnostics.
class macro_error_filter : public DiagnosticConsumer {
  public:
    explicit macro_error_filter(CompilerInstance &compiler)
        : compiler(compiler), engine(compiler.getDiagnostics()), printer(engine.getClient()),
          owned_printer(engine.takeClient()),
          direct(new DiagnosticIDs, FERRY_DIAGNOSTIC_OPTIONS(engine), printer, false),
          limit(engine.getDiagnosticOptions().ErrorLimit) {
        direct.setSourceManager(&engine.getSourceManager());
    }

    void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
        const SourceLocation place = diagnostic.getLocation();
        if (level != DiagnosticsEngine::Note) {
            drops_notes = place.isValid() && follows_from_failure(place);
            if (drops_notes && level >= DiagnosticsEngine::Error && limit > 0)
                engine.setErrorLimit(++limit);
        }
        if (drops_notes) return;
        DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
        if (level < DiagnosticsEngine::Error || !place.isMacroID() || !shorten(diagnostic))
            printer->HandleDiagnostic(level, diagnostic);
    }

    void BeginSourceFile(const LangOptions &language, const Preprocessor *preprocessor) override {
        printer->BeginSourceFile(language, preprocessor);
    }
    void EndSourceFile() override { printer->EndSourceFile(); }
    void finish() override { printer->finish(); }

  private:
    bool follows_from_failure(SourceLocation place) const {
        const SourceManager &sources = engine.getSourceManager();
        return failed.isValid() && sources.isPointWithin(sources.getExpansionLoc(place),
                                                         failed.getBegin(), failed.getEnd());
    }

    bool is_nested_launch(const Diagnostic &diagnostic) const {
        return (diagnostic.getID() == diag::err_omp_prohibited_region ||
                diagnostic.getID() == diag::err_omp_prohibited_region_simd) &&
               !ferry::macro_around(diagnostic.getLocation(), compiler.getASTContext()).empty();
    }

    // Prints just Ferry's own words, if the error has any.
    bool shorten(const Diagnostic &diagnostic) {
        SmallString<256> text;
        diagnostic.FormatDiagnostic(text);
        if (is_nested_launch(diagnostic)) text = (prefix + ferry::nested_launch_message).str();
        // A failed assertion quotes its condition, and then its message, which is its last
        // argument.
        const unsigned count = diagnostic.getNumArgs();
        if (count > 0 && diagnostic.getArgKind(count - 1) == DiagnosticsEngine::ak_std_string &&
            StringRef(diagnostic.getArgStdStr(count - 1)).starts_with(prefix))
            text = diagnostic.getArgStdStr(count - 1);
        const size_t start = text.find(prefix);
        if (start == StringRef::npos) return false;
        const SourceManager &sources = engine.getSourceManager();
        report(direct, DiagnosticsEngine::Error, sources.getFileLoc(diagnostic.getLocation()),
               abridged(text.substr(start)));
        failed = sources.getExpansionRange(diagnostic.getLocation()).getAsRange();
        drops_notes = true;
        return true;
    }

    const CompilerInstance &compiler;
    DiagnosticsEngine &engine;
    DiagnosticConsumer *printer;
    std::unique_ptr<DiagnosticConsumer> owned_printer;
    DiagnosticsEngine direct; // Reaches the printer while `engine` is busy.
    unsigned limit; // Clang's limit on errors, which a dropped one must not use up.
    SourceRange failed; // The use of a macro that gave the last shortened error.
    bool drops_notes = false;
};

// A reducer's macros paste its variable's name into others, which garbles anything but a name.
// The preprocessor cannot test for that itself.
class reducer_name_check : public PPCallbacks {
  public:
    explicit reducer_name_check(Preprocessor &preprocessor)
        : preprocessor(preprocessor),
          check(preprocessor.getIdentifierInfo("FERRY_IMPL_CHECK_NAME")) {}

    void MacroExpands(const Token &macro, const MacroDefinition &, SourceRange,
                      const MacroArgs *arguments) override {
        if (macro.getIdentifierInfo() != check || !arguments) return;
        const Token *token = arguments->getUnexpArgument(0);
        if (token->is(tok::identifier) && token[1].is(tok::eof)) return;
        std::string text;
        for (; token->isNot(tok::eof) && text.size() < 40; token++)
            text += preprocessor.getSpelling(*token);
        report(preprocessor.getDiagnostics(), DiagnosticsEngine::Error, macro.getLocation(),
               prefix + "a reducer needs a plain variable, and '" + text +
                   (token->is(tok::eof) ? "" : "...") +
                   "' is not one; reduce into a local variable, and assign it afterwards");
    }

  private:
    Preprocessor &preprocessor;
    const IdentifierInfo *check;
};
} // namespace

void ferry::reporter::error(SourceLocation place, const Twine &message) {
    place = context.getSourceManager().getFileLoc(place);
    const bool is_new = given.emplace(place, message.str()).second;
    last_place = is_new ? place : SourceLocation();
    if (is_new) report(context.getDiagnostics(), DiagnosticsEngine::Error, place, prefix + message);
}

void ferry::reporter::note(SourceLocation place, const Twine &message) {
    if (last_place.isInvalid() || place.isInvalid()) return;
    place = context.getSourceManager().getFileLoc(place);
    if (place != last_place)
        report(context.getDiagnostics(), DiagnosticsEngine::Note, place, message);
}

std::string ferry::quoted(const NamedDecl *declaration) {
    return "'" + declaration->getNameAsString() + "'";
}

void ferry::tidy_macro_errors(CompilerInstance &compiler) {
    compiler.getDiagnostics().setClient(new macro_error_filter(compiler), true);
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<reducer_name_check>(compiler.getPreprocessor()));
}
