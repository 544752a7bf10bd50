#include <clang/Basic/TargetInfo.h>

#include "tokens.h"

using namespace clang;
using namespace ferry;

namespace {
// Whose code a token is: the host's, that of a function for both sides, or the device's alone.
enum class side { host, both, device };

class translator {
  public:
    translator(Preprocessor &of, token_span given, cuda_options chosen)
        : preprocessor(of), in(given), options(chosen) {
        out.reserve(in.size());
        translate(0, in.size(), side::host);
        // Only the host's pass can connect a file that prints, and it may not have seen the call.
        if (options.tests_architecture && preprocessor.isMacroDefined("FERRY_IMPL_NVCC_LAUNCH_H"))
            write("__attribute__((used)) static void ferry_impl_may_print() {"
                  "ferry_impl_need_mailbox(); }",
                  in.size() - 1);
    }

    token_list out;

  private:
    void translate(size_t begin, size_t end, side where) {
        for (size_t at = begin; at < end; at++) {
            if (const size_t length = length_of_opening(at))
                at = translate_launch(at, at + length, where);
            else if (in[at].is(tok::identifier))
                at = translate_word(at, where);
            else if (keeps(at, where))
                out.push_back(in[at]);
        }
    }

    // Those that follow return the last token that they have used.
    size_t translate_word(size_t at, side where) {
        const StringRef word = word_of(in[at]);
        if (word == "__global__" || word == "__device__") return translate_function(at, where);
        if (word == "__launch_bounds__") return closing_bracket(in, at + 1);
        if (word == "__constant__") {
            write("__attribute__((ferry_impl_constant))", at);
        } else if (word == "__shared__") {
            translate_shared(at);
        } else if (word == "__noinline__" &&
                   !out.back().isOneOf(tok::l_paren, tok::comma, tok::coloncolon, tok::l_square)) {
            write("__attribute__((noinline))", at);
        } else if (where != side::host && calls_c_library(at, "printf")) {
            replace_callee("ferry_impl_cuda_printf", at);
        } else if (is_on_device(where) && calls_c_library(at, "clock")) {
            replace_callee("ferry_impl_cuda_clock", at);
        } else if (word != "__host__") {
            check_name(at);
            out.push_back(in[at]);
        }
        return at;
    }

    bool keeps(size_t at, side where) {
        if (in[at].is(tok::kw_asm) && is_on_device(where) && !is_empty_assembly(at))
            refuse(at, "Ferry lacks inline PTX, which only NVIDIA's GPUs could run; write this in "
                       "C++ or with an intrinsic");
        if (in[at].is(tok::kw___func__) && !kernel.empty())
            return write("\"" + kernel + "\"", at), false;
        // nvcc ignores `#pragma unroll` before anything but a loop.
        return in[at].isNot(tok::annot_pragma_loop_hint) ||
               in[at + 1].isOneOf(tok::kw_for, tok::kw_while, tok::kw_do,
                                  tok::annot_pragma_loop_hint);
    }

    bool is_on_device(side where) const {
        return where == side::device || (where == side::both && options.is_device_code);
    }

    bool is_empty_assembly(size_t at) const {
        while (at + 1 < in.size() && in[at].isNot(tok::string_literal)) at++;
        return in[at].getLength() == 2 && in[at + 1].isNot(tok::string_literal);
    }

    bool calls_c_library(size_t at, StringRef name) const {
        return word_of(in[at]) == name && in[at + 1].is(tok::l_paren) &&
               !in[at - 1].isOneOf(tok::period, tok::arrow, tok::identifier) &&
               (in[at - 1].isNot(tok::coloncolon) || in[at - 2].isNot(tok::identifier) ||
                word_of(in[at - 2]) == "std");
    }

    void replace_callee(StringRef name, size_t at) {
        if (out.back().is(tok::coloncolon) && word_of(out[out.size() - 2]) == "std")
            out.erase(out.end() - 2);
        write(name, at);
    }

    void check_name(size_t at) {
        if (!checked.insert(in[at].getIdentifierInfo()).second) return;
        const StringRef lack = lack_behind_name(word_of(in[at]));
        if (!lack.empty())
            refuse(at, "'" + word_of(in[at]) + "' is not available: Ferry lacks " + lack);
    }

    bool declaration_has(size_t within, size_t end, StringRef word) const {
        const token_span words = in.take_front(end).drop_front(start_of_declaration(in, within));
        return llvm::any_of(words, [&](const Token &token) { return word_of(token) == word; });
    }

    size_t end_of_specifiers(size_t at) const {
        while (at + 1 < in.size() &&
               !in[at].isOneOf(tok::semi, tok::l_brace, tok::l_square, tok::equal))
            at++;
        return at;
    }

    // A lambda needs no mark, and could not have one there.
    void mark_device_code(size_t at, size_t body) {
        const bool is_lambda =
            body && (out.back().is(tok::r_square) && out[out.size() - 2].isNot(tok::r_square));
        if (is_lambda || in[at + 1].isOneOf(tok::l_brace, tok::kw_mutable, tok::arrow) ||
            declaration_has(at, end_of_specifiers(at), "__shared__") ||
            declaration_has(at, end_of_specifiers(at), "__constant__"))
            return;
        write(options.is_relocatable ? "__attribute__((ferry_impl_exported))"
                                     : "__attribute__((ferry_impl_device))",
              at);
    }

    size_t translate_function(size_t at, side where) {
        const bool is_kernel = word_of(in[at]) == "__global__";
        const size_t body = start_of_body(in, at);
        if (!is_kernel) mark_device_code(at, body);
        if (body == 0) return at;
        const size_t end = closing_bracket(in, body);
        translate(at + 1, body + 1, where);
        if (is_kernel)
            translate_kernel(start_of_declaration(in, at), body, end);
        else
            translate(body + 1, end,
                      declaration_has(at, body, "__host__") ? side::both : side::device);
        out.push_back(in[end]);
        return end;
    }

    void translate_kernel(size_t begin, size_t body, size_t end) {
        const token_span declaration = in.slice(begin, body - begin);
        const function_head head = read_function_head(declaration);
        std::string types, arguments;
        write("struct ferry_impl_kernel { __attribute__((annotate(\"ferry_impl_kernel_body\"), "
              "always_inline)) static void run(",
              body);
        for (const auto &[name, is_pack] : head.parameters) {
            const std::string type = ("decltype(" + word_of(name) + ")").str(),
                              dots = is_pack ? "..." : "";
            write(Twine(types.empty() ? "" : ",") + "[[maybe_unused]] ferry_impl_cuda_parameter<" +
                      type + ">" + dots,
                  body);
            out.push_back(name);
            types += (types.empty() ? "" : ",") + type + dots;
            arguments += ("," + word_of(name) + dots).str();
        }
        write(")", body);
        out.push_back(in[body]);
        kernel = head.name;
        translate(body + 1, end, side::device);
        kernel = {};
        out.push_back(in[end]);
        write("}; ferry_impl_cuda_kernel<ferry_impl_kernel", body);
        write_launch_bounds(declaration, body);
        write(">::template launch<" + types + ">(\"" + head.name + "\"" + arguments + ");", body);
    }

    void write_launch_bounds(token_span declaration, size_t body) {
        for (size_t at = 0; at + 1 < declaration.size(); at++) {
            if (word_of(declaration[at]) != "__launch_bounds__") continue;
            write(", ferry_impl_cuda_bounds", body);
            llvm::append_range(out, declaration.take_front(closing_bracket(declaration, at + 1) + 1)
                                        .drop_front(at + 1));
            return;
        }
    }

    // The storage class may stand on either side of the word.
    void translate_shared(size_t at) {
        const size_t start = start_of_declaration(out, out.size());
        const auto has = [&](tok::TokenKind kind) {
            const auto is_it = [&](const Token &token) { return token.is(kind); };
            return llvm::any_of(token_span(out).drop_front(start), is_it) ||
                   llvm::any_of(in.take_front(end_of_specifiers(at)).drop_front(at), is_it);
        };
        const llvm::Triple &target = preprocessor.getTargetInfo().getTriple();
        std::string storage = "__attribute__((section(\"ferry_impl_dynamic\"), ferry_impl_shared))";
        if (!has(tok::kw_extern))
            storage =
                std::string(has(tok::kw_static) ? "" : "static ") +
                (target.isNVPTX() || target.isAMDGCN()
                     ? "__attribute__((nodebug, section(\"ferry_impl_shared\"), ferry_impl_shared))"
                     : "thread_local __attribute__((ferry_impl_shared))");
        const size_t written = out.size();
        write(storage, at);
        const bool has_linkage = start + 1 < written && out[start + 1].is(tok::string_literal);
        if (!has_linkage)
            std::rotate(out.begin() + static_cast<ptrdiff_t>(start),
                        out.begin() + static_cast<ptrdiff_t>(written), out.end());
    }

    // The tokens in `<<<`, which C++ reads as `<<` and `<`; or 0.
    size_t length_of_opening(size_t at) const {
        return in[at].is(tok::lessless) && in[at + 1].is(tok::less) &&
                       in[at - 1].isNot(tok::kw_operator)
                   ? 2
                   : 0;
    }

    size_t length_of_closing(size_t at) const {
        size_t end = at, angles = 0;
        for (; angles < 3 && in[end].isOneOf(tok::greater, tok::greatergreater); end++)
            angles += in[end].getLength();
        return angles == 3 && in[end].is(tok::l_paren) ? end - at : 0;
    }

    size_t translate_launch(size_t at, size_t first, side where) {
        size_t last = first;
        for (; last + 1 < in.size() && in[last].isNot(tok::semi) && !length_of_closing(last);
             last++)
            if (in[last].isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
                last = closing_bracket(in, last);
        if (!length_of_closing(last))
            return refuse(at, "this '<<<' needs '>>>' and the kernel's arguments"), at;
        if (is_on_device(where))
            refuse(at, "Ferry lacks launches from kernels; launch this one from the host");
        const size_t open = last + length_of_closing(last), close = closing_bracket(in, open);
        const size_t start = start_of_callee(out);
        const token_list callee(out.begin() + static_cast<ptrdiff_t>(start), out.end());
        out.resize(start);
        write("(ferry_impl_cuda_configuration(", at);
        translate(first, last, where);
        write("),", at);
        llvm::append_range(out, callee);
        translate(open, close + 1, where);
        write(")", close);
        return close;
    }

    void write(const Twine &text, size_t at) {
        append_text(out, preprocessor, text, in[at].getLocation());
    }

    void refuse(size_t at, const Twine &message) const {
        DiagnosticsEngine &engine = preprocessor.getDiagnostics();
        engine.Report(preprocessor.getSourceManager().getFileLoc(in[at].getLocation()),
                      engine.getCustomDiagID(DiagnosticsEngine::Error, "ferry: %0"))
            << message.str();
    }

    Preprocessor &preprocessor;
    const token_span in;
    const cuda_options options;
    StringRef kernel; // The name of the one whose body this is.
    llvm::DenseSet<const IdentifierInfo *> checked;
};
} // namespace

token_list ferry::translate_cuda(Preprocessor &preprocessor, const token_list &tokens,
                                 cuda_options options) {
    return translator(preprocessor, tokens, options).out;
}
