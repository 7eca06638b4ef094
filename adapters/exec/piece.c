#include "adapters/exec/piece.h"

#include "adapters/programs/expression.h"
#include "verifier/suite/selection.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

dc_status dc_filter_compile(const dc_items *words, dc_filter *filter, dc_error *error) {
    if (!(filter->expressions = calloc((size_t)words->count + 1, sizeof(regex_t))))
        return DC_NO_MEMORY(error);
    for (; filter->count < words->count; filter->count++) {
        const char *text = ((const dc_word *)words->at[filter->count])->text;
        DC_TRY(dc_expression_compile("--ignore", text, REG_NOSUB,
                                     &filter->expressions[filter->count], error));
    }
    return DC_OK;
}

void dc_filter_free(dc_filter *filter) {
    for (int i = 0; i < filter->count; i++)
        regfree(&filter->expressions[i]);
    free(filter->expressions);
    *filter = (dc_filter){0};
}

static bool is_ignored(const dc_filter *filter, char *line, size_t length) {
    bool ignored = false;
    char kept = line[length];
    line[length] = '\0';
    for (int i = 0; i < filter->count && !ignored; i++)
        ignored = regexec(&filter->expressions[i], line, 0, NULL, 0) == 0;
    line[length] = kept;
    return ignored;
}

static dc_status drop_lines(dc_pool *pool, const dc_filter *filter, char *text, dc_piece *piece,
                            dc_error *error) {
    size_t lines = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        lines++;
    int64_t *dropped = dc_pool_new(pool, sizeof *dropped * lines);
    if (!dropped)
        return DC_NO_MEMORY(error);
    char *end = text;
    int64_t number = 1;
    for (char *line = text; *line;) {
        /* A result may follow a progress bar after a carriage return, and must not go with it. */
        size_t length = strcspn(line, "\r\n");
        size_t whole = length + strspn(line + length, "\r");
        bool ends_line = line[whole] == '\n' || !line[whole];
        whole += line[whole] == '\n';
        if (!is_ignored(filter, line, length))
            end = (char *)memmove(end, line, whole) + whole;
        else if (ends_line)
            dropped[piece->dropped_count++] = number;
        number += ends_line;
        line += whole;
    }
    *end = '\0';
    piece->bytes = (size_t)(end - text);
    piece->dropped = dropped;
    return DC_OK;
}

/* Text in UTF-8 or a one-byte encoding has few control characters and few stray high bytes. */
static bool is_text(const unsigned char *data, size_t bytes) {
    size_t odd = 0;
    for (size_t i = 0; i < bytes; i++) {
        if (!data[i])
            return false;
        odd += data[i] < 0x80   ? data[i] < ' ' && !strchr("\t\n\r\f\v\b\a\033", data[i])
               : data[i] < 0xc0 ? !i || data[i - 1] < 0x80
                                : (data[i + 1] & 0xc0) != 0x80;
    }
    return 5 * odd <= bytes;
}

dc_status dc_pieces_of_bytes(dc_pool *pool, const char *name, char *data, size_t bytes,
                             const dc_filter *filter, dc_items *pieces, dc_error *error) {
    dc_piece piece = {name, is_text((unsigned char *)data, bytes) ? DC_PIECE_TEXT : DC_PIECE_BYTES,
                      data, bytes};
    if (piece.kind == DC_PIECE_TEXT && filter->count)
        DC_TRY(drop_lines(pool, filter, data, &piece, error));
    piece.hash = dc_hash_bytes((dc_hash){0}, data, piece.bytes);
    return dc_items_add(pool, pieces, dc_pool_copy(pool, &piece, sizeof piece), error);
}

static dc_status load(dc_pool *pool, int file, char **data, size_t *bytes, dc_error *error) {
    struct stat facts;
    if (file < 0 || fstat(file, &facts) != 0)
        return DC_CANNOT(error, "cannot read it: %s", strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return DC_CANNOT(error, "it is no regular file");
    /* The first pattern and a second are kept while a third is read. */
    DC_TRY(dc_check_memory(3.0 * (double)facts.st_size, "comparing it", error));
    if (!(*data = dc_pool_new(pool, (size_t)facts.st_size + 1)))
        return DC_NO_MEMORY(error);
    ssize_t got = 1;
    for (*bytes = 0; *bytes < (size_t)facts.st_size && got; *bytes += (size_t)got)
        if ((got = read(file, *data + *bytes, (size_t)facts.st_size - *bytes)) < 0)
            return DC_CANNOT(error, "cannot read it: %s", strerror(errno));
    return DC_OK;
}

dc_status dc_load_file(dc_pool *pool, const char *path, char **data, size_t *bytes,
                       dc_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    dc_status status = load(pool, file, data, bytes, error);
    if (file >= 0)
        close(file);
    return status;
}

const dc_piece *dc_pieces_find(const dc_items *pieces, const char *name) {
    for (int i = 0; i < pieces->count; i++)
        if (strcmp(((const dc_piece *)pieces->at[i])->name, name) == 0)
            return pieces->at[i];
    return NULL;
}

dc_hash dc_hash_pieces(dc_hash hash, const dc_items *pieces) {
    for (int i = 0; i < pieces->count; i++) {
        const dc_piece *piece = pieces->at[i];
        hash = dc_hash_bytes(dc_hash_text(hash, piece->name), &piece->hash, sizeof piece->hash);
    }
    return hash;
}

/* As printf and NumPy print them, alone or in a list. */
static bool holds_only_nans(const char *text) {
    const char *at = text + strspn(text, " \t\r\n");
    if (!*at)
        return true;
    bool found = false;
    for (; *(at += strspn(at, " \t\r\n,;[]()+-")); at += 3, found = true)
        if (strncasecmp(at, "nan", 3) != 0)
            return false;
    return found;
}

bool dc_piece_is_blank(const dc_piece *piece) {
    if (piece->kind != DC_PIECE_ARRAY)
        return piece->kind == DC_PIECE_TEXT && holds_only_nans(piece->data);
    for (int64_t i = 0; i < piece->array.count; i++)
        if (!dc_is_nan(piece->array.dtype, dc_get(&piece->array, i)))
            return false;
    return true;
}
