#include "adapters/sim/ptx/lexer.h"

#include "verifier/base/limit.h"

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name(char c) {
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$';
}

static const char *skip_blanks(const char *at) {
    while (true) {
        while (*at && (unsigned char)*at <= ' ')
            at++;
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
            return at;
        const char *end = at[1] == '/' ? strchr(at, '\n') : strstr(at + 2, "*/");
        at = end ? end + 1 + (*end == '*') : at + strlen(at);
    }
}

static sim_token scan(const char *at) {
    at = skip_blanks(at);
    sim_token_kind kind = SIM_MARK;
    const char *end = at + 1;
    if (!*at)
        return (sim_token){SIM_END, 0, at};
    if (*at == '"') {
        kind = SIM_STRING;
        while (*end && *end != '"')
            end += 1 + (*end == '\\' && end[1]);
        end += *end != '\0';
    } else if (is_name(*at) || *at == '%' || *at == '.') {
        kind = is_digit(*at) ? SIM_NUMBER : *at == '.' ? SIM_DIRECTIVE : SIM_WORD;
        while (is_name(*end) || (*end == '.' && kind != SIM_DIRECTIVE) ||
               (*end == ':' && end[1] == ':'))
            end += 1 + (*end == ':');
    }
    return (sim_token){kind, (int)(end - at), at};
}

sim_lexer sim_lex(const char *source) {
    return (sim_lexer){source, scan(source)};
}

sim_token sim_next(sim_lexer *lexer) {
    sim_token token = lexer->token;
    if (token.kind == SIM_END)
        sim_syntax_error(lexer, "more text");
    lexer->token = scan(token.text + token.length);
    return token;
}

bool sim_take(sim_lexer *lexer, const char *text) {
    bool found = sim_token_is(lexer->token, text);
    if (found)
        sim_next(lexer);
    return found;
}

void sim_expect(sim_lexer *lexer, const char *text) {
    char quoted[32];
    if (sim_take(lexer, text))
        return;
    dc_print(quoted, sizeof quoted, "'%s'", text);
    sim_syntax_error(lexer, quoted);
}

sim_token sim_expect_word(sim_lexer *lexer) {
    if (lexer->token.kind != SIM_WORD)
        sim_syntax_error(lexer, "a name");
    return sim_next(lexer);
}

/* 0f and 0d give a float's bits. Any other literal with a point or an exponent is a double. */
static uint64_t float_literal(const char *text, bool negative, int bits, char **end) {
    union {
        uint64_t bits64;
        uint32_t bits32;
        double f64;
        float f32;
    } value = {0};
    int kind = text[0] == '0' ? text[1] | 0x20 : 0;
    if (kind == 'f' || kind == 'd')
        value.bits64 = strtoull(text + 2, end, 16);
    else
        value.f64 = strtod(text, end);
    if (kind == 'f' && bits == 64)
        value.f64 = value.f32;
    else if (kind != 'f' && bits != 64)
        value.f32 = (float)value.f64;
    return bits == 64 ? value.bits64 ^ (uint64_t)negative << 63
                      : value.bits32 ^ (uint32_t)negative << 31;
}

uint64_t sim_expect_literal(sim_lexer *lexer, int bits) {
    bool inverted = sim_take(lexer, "~");
    bool negative = !sim_take(lexer, "+") && sim_take(lexer, "-");
    const char *text = lexer->token.text;
    if (lexer->token.kind != SIM_NUMBER)
        sim_syntax_error(lexer, "a number");
    char after = text[strspn(text, "0123456789")];
    char *end;
    uint64_t value;
    if (after && strchr("fFdDeE.", after)) {
        value = float_literal(text, negative, bits, &end);
    } else {
        value = (after | 0x20) == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
        value = negative ? -value : value;
        end += *end == 'U';
    }
    if (end < text + lexer->token.length)
        sim_syntax_error(lexer, "a number");
    lexer->token = scan(end);
    return inverted ? ~value : value;
}

int64_t sim_expect_integer(sim_lexer *lexer) {
    return (int64_t)sim_expect_literal(lexer, 64);
}

int64_t sim_expect_count(sim_lexer *lexer, int64_t most, const char *expected) {
    sim_lexer before = *lexer;
    int64_t count = sim_expect_integer(lexer);
    if (count < 0 || count > most)
        sim_syntax_error(&before, expected);
    return count;
}

void sim_check_depth(const sim_lexer *lexer, int depth, const char *what) {
    dc_error error;
    if (dc_limit_check(DC_LIMIT_NESTING, depth, &error, "%s are nested %d deep", what, depth))
        sim_lacks("%s\n  %s", error.message, sim_quote_line(lexer->source, lexer->token.text).text);
}

void sim_skip_line(sim_lexer *lexer) {
    lexer->token = scan(lexer->token.text + strcspn(lexer->token.text, "\n"));
}

void sim_skip_past(sim_lexer *lexer, const char *text) {
    while (!sim_token_is(sim_next(lexer), text))
        continue;
}

/* Most of a module is never decoded, so this looks only at what can hide a brace. */
void sim_skip_braces(sim_lexer *lexer) {
    sim_expect(lexer, "{");
    for (int depth = 1; depth;) {
        lexer->token = scan(lexer->token.text + strcspn(lexer->token.text, "{}/\""));
        char first = *sim_next(lexer).text;
        depth += (first == '{') - (first == '}');
    }
}

sim_quote sim_quote_line(const char *source, const char *at) {
    sim_quote quote;
    int number = 1;
    const char *start = source;
    for (const char *end; (end = strchr(start, '\n')) && end < at; start = end + 1)
        number++;
    start += strspn(start, " \t");
    dc_print(quote.text, sizeof quote.text, "PTX line %d: %.*s", number, (int)strcspn(start, "\n"),
             start);
    return quote;
}

void sim_syntax_error(const sim_lexer *lexer, const char *expected) {
    sim_lacks("expected %s, and found '%.*s'\n  %s", expected, lexer->token.length,
              lexer->token.text, sim_quote_line(lexer->source, lexer->token.text).text);
}
