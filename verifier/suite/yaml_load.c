/* From a suite file's bytes to its one document. */
#include "verifier/suite/yaml.h"

#include "verifier/base/limit.h"
#include "verifier/base/system.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_TAB = 8 };

/* UTF-8 has units of one byte, and UTF-16 of two. */
typedef struct source {
    unsigned char *bytes;
    size_t length;
    size_t width;
    bool big_endian;
} source;

/* It may be a pipe, so its size shows only in reading. Two zeros follow it. */
static dc_status read_bytes(FILE *file, source *s, dc_error *error) {
    for (size_t room = 1 << 16; !s->bytes || !feof(file); room *= 2) {
        unsigned char *larger = realloc(s->bytes, room + 2);
        if (!larger)
            return DC_NO_MEMORY(error);
        s->bytes = larger;
        s->length += fread(s->bytes + s->length, 1, room - s->length, file);
        s->bytes[s->length] = s->bytes[s->length + 1] = 0;
        if (ferror(file))
            return DC_BECAUSE(error, errno, "cannot read it");
        DC_TRY(dc_limit_check(DC_LIMIT_SUITE, (double)s->length, error,
                              "it is too large to be a suite"));
    }
    return DC_OK;
}

static dc_status read_source(const char *path, source *s, dc_error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return DC_BECAUSE(error, errno, "%s: cannot open it", path);
    dc_status status = dc_at(path, read_bytes(file, s, error), error);
    fclose(file);
    DC_TRY(status);
    s->big_endian = memcmp(s->bytes, "\xfe\xff", 2) == 0;
    s->width = s->big_endian || memcmp(s->bytes, "\xff\xfe", 2) == 0 ? 2 : 1;
    return DC_OK;
}

static unsigned unit_at(const source *s, size_t at) {
    return s->width == 1 ? s->bytes[at]
                         : s->bytes[at + s->big_endian] + 256U * s->bytes[at + !s->big_endian];
}

static bool ends_line(const source *s, size_t at) {
    return unit_at(s, at) == '\n' ||
           (unit_at(s, at) == '\r' &&
            (at + s->width >= s->length || unit_at(s, at + s->width) != '\n'));
}

/* libyaml says what it expected. The usual causes are characters that look harmless. */
static const char *likely_cause(const source *s, size_t line_number) {
    const char *hint = "";
    unsigned before = 0;
    for (size_t at = 0, line = 0; at < s->length && line <= line_number; at += s->width) {
        unsigned unit = unit_at(s, at);
        /* A key that went wrong shows only on the line after it. */
        if (line + 1 >= line_number)
            hint = unit == '\t' ? "; indent with spaces, not tabs"
                   : unit == 0xa0 && (s->width == 2 || before == 0xc2)
                       ? "; replace the no-break space here or above"
                   : unit == '`' && before == '`' ? "; remove the Markdown fence"
                   : unit == '*' && (before == ' ' || before == '[')
                       ? "; quote a glob that starts with *"
                       : hint;
        line += ends_line(s, at);
        before = unit;
    }
    return hint;
}

static dc_status syntax_error(const yaml_parser_t *parser, const source *s, const char *path,
                              dc_error *error) {
    /* libyaml does not own up to every failed allocation. */
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return DC_NO_MEMORY(error);
    bool in_key = parser->context && strstr(parser->context, "simple key");
    yaml_mark_t mark = in_key ? parser->context_mark : parser->problem_mark;
    if (parser->error == YAML_READER_ERROR) {
        /* The reader knows only the byte's offset. */
        mark = (yaml_mark_t){0};
        for (size_t at = 0; at < parser->problem_offset && at < s->length; at += s->width) {
            mark.line += ends_line(s, at);
            mark.column = ends_line(s, at) ? 0 : mark.column + 1;
        }
    }
    return DC_BAD(error, "%s:%zu:%zu: %s%s%s%s", path, mark.line + 1, mark.column + 1,
                  parser->problem, parser->context ? " " : "",
                  parser->context ? parser->context : "",
                  parser->error == YAML_READER_ERROR
                      ? "; save the suite as UTF-8, or as UTF-16 with a byte-order mark"
                      : likely_cause(s, mark.line));
}

/* Sets `*is_syntax` if it fails for a reason that tabs could be. */
static dc_status load(dc_yaml *yaml, const source *s, bool *is_syntax, dc_error *error) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return DC_NO_MEMORY(error);
    yaml_parser_set_input_string(&parser, s->bytes, s->length);
    dc_status status = dc_yaml_build(yaml, &parser, error);
    if (parser.error != YAML_NO_ERROR)
        status = syntax_error(&parser, s, yaml->path, error);
    *is_syntax = parser.error == YAML_SCANNER_ERROR || parser.error == YAML_PARSER_ERROR;
    yaml_parser_delete(&parser);
    return status;
}

/* Turns the tabs among each line's leading blanks and dashes into spaces. */
static void expand_tabs(const source *s, size_t stop, source *wide) {
    size_t column = 0;
    bool is_leading = true;
    wide->length = 0;
    for (size_t at = 0; at + s->width <= s->length; at += s->width) {
        unsigned unit = unit_at(s, at);
        bool expands = is_leading && unit == '\t';
        for (size_t n = expands ? stop - column % stop : 1; n; n--, column++) {
            memcpy(wide->bytes + wide->length, s->bytes + at, s->width);
            if (expands)
                wide->bytes[wide->length + s->big_endian] = ' ';
            wide->length += s->width;
        }
        is_leading = ends_line(s, at) || (is_leading && (expands || unit == ' ' || unit == '-'));
        column = ends_line(s, at) ? 0 : column;
    }
}

static size_t size_of(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? node->data.scalar.length
           : node->type == YAML_MAPPING_NODE
               ? (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start)
               : (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
}

/* Nodes are listed as they appear, so their kinds and sizes give the whole tree. */
static bool same_tree(const yaml_document_t *a, const yaml_document_t *b) {
    ptrdiff_t count = a->nodes.top - a->nodes.start;
    bool same = count == b->nodes.top - b->nodes.start;
    for (ptrdiff_t i = 0; same && i < count; i++)
        same = a->nodes.start[i].type == b->nodes.start[i].type &&
               size_of(a->nodes.start + i) == size_of(b->nodes.start + i);
    return same;
}

/* YAML forbids indenting with tabs, since their width could change the meaning. They are taken
 * where every usual width that gives a document gives the same one. */
static bool load_with_tabs(dc_yaml *yaml, const source *s) {
    source wide = *s;
    int loaded = 0;
    bool agree = (wide.bytes = malloc(WIDEST_TAB * s->length + 1));
    for (size_t stop = 2; agree && stop <= WIDEST_TAB; stop *= 2) {
        dc_yaml other = {.pool = yaml->pool, .path = yaml->path};
        dc_error unused;
        bool is_syntax;
        expand_tabs(s, stop, &wide);
        if (load(loaded ? &other : yaml, &wide, &is_syntax, &unused) != DC_OK || !loaded++)
            continue;
        agree = same_tree(&yaml->document, &other.document);
        dc_yaml_close(&other);
    }
    free(wide.bytes);
    if (loaded && !agree)
        dc_yaml_close(yaml);
    return loaded && agree;
}

dc_status dc_yaml_open(dc_yaml *yaml, dc_pool *pool, const char *path, yaml_node_t **root,
                       dc_error *error) {
    source s = {0};
    bool is_syntax = false;
    *yaml = (dc_yaml){.pool = pool, .path = path};
    dc_status status = read_source(path, &s, error);
    if (status == DC_OK && (status = load(yaml, &s, &is_syntax, error)) != DC_OK && is_syntax &&
        memchr(s.bytes, '\t', s.length) && load_with_tabs(yaml, &s))
        status = DC_OK;
    free(s.bytes);
    *root = status == DC_OK ? yaml_document_get_root_node(&yaml->document) : NULL;
    return status;
}
