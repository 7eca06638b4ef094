/* One thing that a repetition of a program left: its standard output, a file, or an array. */
#ifndef DC_ADAPTERS_EXEC_PIECE_H
#define DC_ADAPTERS_EXEC_PIECE_H

#include "verifier/base/hash.h"
#include "verifier/base/pool.h"

#include <regex.h>

typedef enum dc_piece_kind { DC_PIECE_TEXT, DC_PIECE_BYTES, DC_PIECE_ARRAY } dc_piece_kind;

typedef struct dc_piece {
    const char *name;
    dc_piece_kind kind;
    const char *data; /* text ends in a zero, and lacks the ignored lines */
    size_t bytes;
    int64_t origin; /* of bytes and arrays: where `data` starts within what is named */
    dc_array array;
    const int64_t *dropped; /* the numbers of the ignored lines, in order */
    int64_t dropped_count;
    dc_hash hash;
} dc_piece;

/* The expressions of --ignore. A zeroed one drops nothing. */
typedef struct dc_filter {
    regex_t *expressions;
    int count;
} dc_filter;

/* `words` lists dc_words. The caller frees the filter, also after a failure. */
dc_status dc_filter_compile(const dc_items *words, dc_filter *filter, dc_error *error);
void dc_filter_free(dc_filter *filter);

/* All of a regular file, in the pool, with a zero after it. */
dc_status dc_load_file(dc_pool *pool, const char *path, char **data, size_t *bytes,
                       dc_error *error);

/* Adds a dc_piece of text or bytes. It keeps `data`, which has a zero after it. */
dc_status dc_pieces_of_bytes(dc_pool *pool, const char *name, char *data, size_t bytes,
                             const dc_filter *filter, dc_items *pieces, dc_error *error);

/* unpack.c: the same for a file, except that an .npy file gives an array, and an archive a piece
 * for each member, in the order of their names. */
dc_status dc_pieces_of_file(dc_pool *pool, const char *name, const char *path,
                            const dc_filter *filter, dc_items *pieces, dc_error *error);

/* NULL if there is none of that name. */
const dc_piece *dc_pieces_find(const dc_items *pieces, const char *name);

/* Goes on from `hash` with each piece's name and content. Repetitions are compared by this. */
dc_hash dc_hash_pieces(dc_hash hash, const dc_items *pieces);

/* Whether it holds nothing but white space, or NaNs. */
bool dc_piece_is_blank(const dc_piece *piece);

#endif
