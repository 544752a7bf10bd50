#include "tokens.h"

using namespace clang;
using namespace ferry;

namespace {
bool opens(const Token &token) { return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace); }
bool closes(const Token &token) { return token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace); }

size_t opening_bracket(token_span tokens, size_t close) {
    size_t at = close;
    for (int depth = 1; depth > 0 && at > 0;) {
        at--;
        depth += static_cast<int>(closes(tokens[at])) - static_cast<int>(opens(tokens[at]));
    }
    return at;
}

int angles_closed_by(const Token &token) {
    return token.is(tok::greatergreater) ? 2 : token.is(tok::greater) ? 1 : 0;
}

size_t opening_angle(token_span tokens, size_t close) {
    size_t at = close;
    for (int depth = angles_closed_by(tokens[at]); depth > 0 && at > 0;) {
        if (closes(tokens[--at])) at = opening_bracket(tokens, at);
        depth += angles_closed_by(tokens[at]) - static_cast<int>(tokens[at].is(tok::less));
    }
    return at;
}

// Whether a parenthesis after this token holds neither parameters nor a declarator.
bool takes_operand(const Token &token) {
    return token.isOneOf(tok::kw___attribute, tok::kw_decltype, tok::kw_typeof, tok::kw_alignas,
                         tok::kw_noexcept, tok::kw_throw, tok::kw___declspec) ||
           word_of(token) == "__launch_bounds__";
}

bool is_qualifier(const Token &token) {
    return token.isOneOf(tok::kw_const, tok::kw_volatile, tok::kw_restrict, tok::kw_register,
                         tok::kw_struct, tok::kw_class, tok::kw_union, tok::kw_enum,
                         tok::kw_typename, tok::kw_template, tok::kw___attribute);
}

// Reads one parameter, and returns the position of the comma or the end that follows it. Its name
// is the first identifier that comes after its type.
size_t read_parameter(token_span list, size_t at, function_head &head) {
    bool has_type = false, is_done = false, is_pack = false;
    for (int angles = 0, parentheses = 0; at < list.size(); at++) {
        const Token &token = list[at];
        const bool holds_declarator = token.is(tok::l_paren) && !is_done && angles == 0 &&
                                      list[at + 1].isOneOf(tok::star, tok::amp) &&
                                      !takes_operand(list[at - 1]);
        if (opens(token) && !holds_declarator) {
            at = closing_bracket(list, at);
        } else if (token.isOneOf(tok::l_paren, tok::r_paren)) {
            parentheses += token.is(tok::l_paren) ? 1 : -1;
        } else if (token.is(tok::less) && at > 0 && list[at - 1].is(tok::identifier)) {
            angles++;
        } else if (angles > 0) {
            angles = std::max(0, angles - angles_closed_by(token));
        } else if (token.is(tok::comma) && parentheses == 0) {
            break;
        } else if (token.is(tok::identifier) && has_type && !is_done &&
                   !list[at - 1].isOneOf(tok::coloncolon, tok::kw_template)) {
            head.parameters.push_back({token, is_pack});
            is_done = true;
        } else {
            has_type |= !token.isAnnotation() && token.getIdentifierInfo() && !is_qualifier(token);
            is_pack |= token.is(tok::ellipsis);
            is_done |= token.is(tok::equal);
        }
    }
    return at;
}
} // namespace

size_t ferry::closing_bracket(token_span tokens, size_t open) {
    size_t at = open;
    for (int depth = 1; depth > 0 && at + 1 < tokens.size();) {
        at++;
        depth += static_cast<int>(opens(tokens[at])) - static_cast<int>(closes(tokens[at]));
    }
    return at;
}

size_t ferry::start_of_declaration(token_span tokens, size_t within) {
    while (within > 0 && !tokens[within - 1].isAnnotation() &&
           !tokens[within - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::colon))
        within = closes(tokens[within - 1]) ? opening_bracket(tokens, within - 1) : within - 1;
    return within;
}

size_t ferry::start_of_body(token_span tokens, size_t within) {
    bool has_parameters = within > 0 && tokens[within - 1].isOneOf(tok::r_square, tok::r_paren);
    bool has_initialisers = false;
    for (size_t at = within; at < tokens.size(); at++) {
        const Token &token = tokens[at];
        if (token.is(tok::l_brace) &&
            !(has_initialisers && tokens[at - 1].isOneOf(tok::identifier, tok::greater)))
            return has_parameters ? at : 0;
        if (token.is(tok::semi) || closes(token) ||
            (token.is(tok::equal) && tokens[at - 1].isNot(tok::kw_operator)))
            break;
        has_parameters |= token.is(tok::l_paren) && !takes_operand(tokens[at - 1]);
        has_initialisers |= token.is(tok::colon);
        if (opens(token)) at = closing_bracket(tokens, at);
    }
    return 0;
}

size_t ferry::start_of_callee(token_span tokens) {
    const auto ends_operand = [](const Token &token) {
        return token.isOneOf(tok::identifier, tok::r_square, tok::greater, tok::greatergreater);
    };
    size_t start = tokens.size();
    while (start > 1) {
        const Token &last = tokens[--start];
        if (closes(last) || angles_closed_by(last) > 0) {
            start = closes(last) ? opening_bracket(tokens, start) : opening_angle(tokens, start);
            if (start == 0 || !(ends_operand(tokens[start - 1]) || last.is(tok::r_square))) break;
            continue;
        }
        if (tokens[start - 1].is(tok::kw_template)) start--;
        if (start < 2 || !tokens[start - 1].isOneOf(tok::coloncolon, tok::period, tok::arrow))
            break;
        start--;
        if (tokens[start].is(tok::coloncolon) && !ends_operand(tokens[start - 1])) break;
    }
    return start;
}

function_head ferry::read_function_head(token_span head) {
    size_t open = 0;
    for (size_t at = 1; at < head.size() && head[at].isNot(tok::arrow); at++) {
        if (head[at].is(tok::l_paren) && !takes_operand(head[at - 1])) open = at;
        if (opens(head[at])) at = closing_bracket(head, at);
    }
    function_head found;
    if (open == 0) return found;
    const size_t name = angles_closed_by(head[open - 1]) ? opening_angle(head, open - 1) : open;
    found.name = word_of(head[std::max<size_t>(name, 1) - 1]);
    const token_span list = head.take_front(closing_bracket(head, open));
    for (size_t at = open; at < list.size();) at = read_parameter(list, at + 1, found);
    return found;
}

void ferry::append_text(token_list &tokens, Preprocessor &preprocessor, const llvm::Twine &text,
                        SourceLocation place) {
    Token whole;
    whole.startToken();
    whole.setKind(tok::string_literal);
    preprocessor.CreateString(text.str(), whole, place, place);
    const char *start = whole.getLiteralData();
    Lexer lexer(SourceLocation(), preprocessor.getLangOpts(), start, start,
                start + whole.getLength());
    for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
        const auto offset = static_cast<int>(lexer.getBufferLocation() - start - token.getLength());
        token.setLocation(whole.getLocation().getLocWithOffset(offset));
        if (token.is(tok::raw_identifier)) preprocessor.LookUpIdentifierInfo(token);
        tokens.push_back(token);
    }
}
