#include "verifier/suite/yaml.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <string.h>

/* Also stops a mapping that merges itself. */
enum { MOST_MERGES = 256 };

/* libyaml says what it expected. The usual causes are characters that look harmless. */
static const char *likely_cause(FILE *file, size_t line_number) {
    static const struct {
        const char *text, *hint;
    } causes[] = {
        {"\t", "; indent with spaces, not tabs"},
        {"\xc2\xa0", "; replace the no-break space here or above"},
        {"```", "; remove the Markdown fence"},
        {" *", "; quote a glob that starts with *"},
        {"[*", "; quote a glob that starts with *"},
    };
    char *line = NULL;
    size_t capacity = 0;
    const char *hint = "";
    bool readable = fseek(file, 0, SEEK_SET) == 0;
    /* A key that went wrong shows only on the line after it. */
    for (size_t at = 0; readable && at <= line_number && getline(&line, &capacity, file) >= 0; at++)
        for (int i = 0; at + 1 >= line_number && i < DC_COUNT(causes); i++)
            hint = strstr(line, causes[i].text) ? causes[i].hint : hint;
    free(line);
    return hint;
}

static dc_status syntax_error(const yaml_parser_t *parser, FILE *file, const char *path,
                              dc_error *error) {
    if (parser->error == YAML_MEMORY_ERROR)
        return DC_NO_MEMORY(error);
    if (ferror(file))
        return DC_BAD(error, "%s: cannot read it: %s", path, strerror(errno));
    bool in_key = parser->context && strstr(parser->context, "simple key");
    yaml_mark_t mark = in_key ? parser->context_mark : parser->problem_mark;
    if (parser->error == YAML_READER_ERROR) {
        /* The reader knows only the byte's offset. */
        rewind(file);
        mark = (yaml_mark_t){0};
        for (size_t i = 0; i < parser->problem_offset; i++) {
            bool newline = fgetc(file) == '\n';
            mark.line += newline;
            mark.column = newline ? 0 : mark.column + 1;
        }
    }
    return DC_BAD(error, "%s:%zu:%zu: %s%s%s%s", path, mark.line + 1, mark.column + 1,
                  parser->problem, parser->context ? " " : "",
                  parser->context ? parser->context : "",
                  parser->error == YAML_READER_ERROR ? "; a suite is text in UTF-8 or UTF-16"
                                                     : likely_cause(file, mark.line));
}

/* A second document would otherwise be dropped without a word. */
static dc_status check_rest(dc_yaml *yaml, yaml_parser_t *parser, FILE *file, dc_error *error) {
    dc_status status = DC_OK;
    for (bool more = true; more && status == DC_OK;) {
        yaml_document_t next;
        if (!yaml_parser_load(parser, &next))
            return syntax_error(parser, file, yaml->path, error);
        const yaml_node_t *root = yaml_document_get_root_node(&next);
        more = root;
        if (root && (root->type != YAML_SCALAR_NODE || root->data.scalar.length))
            status = DC_BAD(error, "%s: a suite is one YAML document, and a second starts here",
                            dc_yaml_place(yaml, root));
        yaml_document_delete(&next);
    }
    return status;
}

dc_status dc_yaml_open(dc_yaml *yaml, dc_pool *pool, const char *path, yaml_node_t **root,
                       dc_error *error) {
    *yaml = (dc_yaml){.pool = pool, .path = path};
    yaml_parser_t parser;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return DC_BAD(error, "%s: cannot open it: %s", path, strerror(errno));
    dc_status status = yaml_parser_initialize(&parser) ? DC_OK : DC_NO_MEMORY(error);
    if (status == DC_OK) {
        yaml_parser_set_input_file(&parser, file);
        if (!yaml_parser_load(&parser, &yaml->document))
            status = syntax_error(&parser, file, path, error);
        else if ((status = check_rest(yaml, &parser, file, error)) != DC_OK)
            dc_yaml_close(yaml);
        yaml_parser_delete(&parser);
    }
    fclose(file);
    *root = status == DC_OK ? yaml_document_get_root_node(&yaml->document) : NULL;
    return status;
}

void dc_yaml_close(dc_yaml *yaml) {
    yaml_document_delete(&yaml->document);
}

const char *dc_yaml_place(dc_yaml *yaml, const yaml_node_t *node) {
    const char *place = dc_pool_print(yaml->pool, "%s:%zu:%zu", yaml->path,
                                      node->start_mark.line + 1, node->start_mark.column + 1);
    return place ? place : yaml->path;
}

dc_status dc_yaml_scalar(dc_yaml *yaml, const yaml_node_t *node, const char *what,
                         const char **text, dc_error *error) {
    if (node->type != YAML_SCALAR_NODE)
        return DC_BAD(error, "%s: '%s' takes a single value here, not a %s",
                      dc_yaml_place(yaml, node), what,
                      node->type == YAML_SEQUENCE_NODE ? "list" : "mapping");
    size_t length = node->data.scalar.length;
    /* A block scalar ends in a line break. */
    while (length > 0 && node->data.scalar.value[length - 1] == '\n')
        length--;
    if (length == 0)
        return DC_BAD(error, "%s: '%s' needs a value", dc_yaml_place(yaml, node), what);
    *text = dc_pool_print(yaml->pool, "%.*s", (int)length, (const char *)node->data.scalar.value);
    return *text ? DC_OK : DC_NO_MEMORY(error);
}

dc_status dc_yaml_items(dc_yaml *yaml, yaml_node_t *node, const char *what, dc_items *items,
                        dc_error *error) {
    if (node->type != YAML_SEQUENCE_NODE)
        return dc_items_add(yaml->pool, items, node, error);
    if (what && node->data.sequence.items.start == node->data.sequence.items.top)
        return DC_BAD(error, "%s: the list of '%s' is empty", dc_yaml_place(yaml, node), what);
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        DC_TRY(
            dc_items_add(yaml->pool, items, yaml_document_get_node(&yaml->document, *item), error));
    return DC_OK;
}

static int find_pair(const dc_items *pairs, const char *name) {
    for (int i = 0; i < pairs->count; i++)
        if (strcmp(((dc_yaml_pair *)pairs->at[i])->name, name) == 0)
            return i;
    return -1;
}

/* Adds a mapping's own pairs, less those already there, and queues the mappings that it merges. */
static dc_status add_pairs(dc_yaml *yaml, const yaml_node_t *node, const char *what,
                           dc_items *pairs, dc_items *queue, dc_error *error) {
    int inherited = pairs->count;
    if (node->type != YAML_MAPPING_NODE)
        return DC_BAD(error, "%s: %s must be a mapping, with lines such as 'key: value'",
                      dc_yaml_place(yaml, node), what);
    for (const yaml_node_pair_t *ids = node->data.mapping.pairs.start;
         ids < node->data.mapping.pairs.top; ids++) {
        dc_yaml_pair pair = {NULL, yaml_document_get_node(&yaml->document, ids->key),
                             yaml_document_get_node(&yaml->document, ids->value)};
        DC_TRY(dc_yaml_scalar(yaml, pair.key, "a key", &pair.name, error));
        int earlier = find_pair(pairs, pair.name);
        if (earlier >= inherited)
            return DC_BAD(error, "%s: the key '%s' is given twice", dc_yaml_place(yaml, pair.key),
                          pair.name);
        if (strcmp(pair.name, "<<") == 0)
            DC_TRY(dc_yaml_items(yaml, pair.value, "<<", queue, error));
        else if (earlier < 0)
            DC_TRY(dc_items_add(yaml->pool, pairs, dc_pool_copy(yaml->pool, &pair, sizeof pair),
                                error));
    }
    return DC_OK;
}

dc_status dc_yaml_pairs(dc_yaml *yaml, const yaml_node_t *node, const char *what,
                        const char *const *known, dc_items *pairs, dc_error *error) {
    dc_items merged = {0};
    DC_TRY(add_pairs(yaml, node, what, pairs, &merged, error));
    for (int i = 0; i < merged.count; i++) {
        if (i == MOST_MERGES)
            return DC_BAD(error, "%s: this mapping merges itself, or more than %d others",
                          dc_yaml_place(yaml, node), MOST_MERGES);
        DC_TRY(add_pairs(yaml, merged.at[i], "what '<<' merges", pairs, &merged, error));
    }
    for (int i = 0; known && i < pairs->count; i++) {
        const dc_yaml_pair *pair = pairs->at[i];
        int index;
        DC_TRY(dc_at(dc_yaml_place(yaml, pair->key),
                     dc_parse_name("key", pair->name, known, &index, error), error));
    }
    return DC_OK;
}
