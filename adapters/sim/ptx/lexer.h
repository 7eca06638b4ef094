/* PTX as tokens. A copy of a lexer is a bookmark. */
#ifndef DC_ADAPTERS_SIM_PTX_LEXER_H
#define DC_ADAPTERS_SIM_PTX_LEXER_H

#include "adapters/sim/stop.h"

typedef enum sim_token_kind {
    SIM_END,
    SIM_WORD,      /* with its dots: ld.global.f32, %tid.x */
    SIM_DIRECTIVE, /* a dot and one name: .reg */
    SIM_NUMBER,
    SIM_STRING,
    SIM_MARK /* one character */
} sim_token_kind;

typedef struct sim_token {
    sim_token_kind kind;
    int length;
    const char *text;
} sim_token;

typedef struct sim_lexer {
    const char *source;
    sim_token token; /* the next one */
} sim_lexer;

sim_lexer sim_lex(const char *source);
sim_token sim_next(sim_lexer *lexer);

static inline bool sim_token_is(sim_token token, const char *text) {
    return token.kind != SIM_END && *token.text == *text &&
           strncmp(token.text, text, (size_t)token.length) == 0 && !text[token.length];
}

/* Takes the next token if it is `text`. */
bool sim_take(sim_lexer *lexer, const char *text);

/* These stop on anything else. */
void sim_expect(sim_lexer *lexer, const char *text);
sim_token sim_expect_word(sim_lexer *lexer);
int64_t sim_expect_integer(sim_lexer *lexer);

/* A count or a length, from 0 to `most`. */
int64_t sim_expect_count(sim_lexer *lexer, int64_t most, const char *expected);

/* A number with its sign. A floating-point literal is given the width `bits`. */
uint64_t sim_expect_literal(sim_lexer *lexer, int bits);

void sim_skip_line(sim_lexer *lexer);
void sim_skip_past(sim_lexer *lexer, const char *text);

/* From an opening brace to just past its partner. */
void sim_skip_braces(sim_lexer *lexer);

/* Stops if `what` is nested past the limit, before the stack runs out. */
void sim_check_depth(const sim_lexer *lexer, int depth, const char *what);

typedef struct sim_quote {
    char text[260];
} sim_quote;

/* "PTX line 12: ..." for the line of `source` that holds `at`. */
sim_quote sim_quote_line(const char *source, const char *at);

_Noreturn void sim_syntax_error(const sim_lexer *lexer, const char *expected);

#endif
