/* From the parser's events to a document. libyaml's own loader has no limits, and searches all the
 * anchors for each alias. */
#include "verifier/base/index.h"
#include "verifier/base/limit.h"
#include "verifier/suite/yaml.h"

#include <string.h>

/* A long scalar counts as one value for each so many bytes. */
enum { BYTES_OF_A_VALUE = 64 };

typedef struct anchor {
    int node;
    double values; /* that an alias of it stands for; 0 until its node has ended */
} anchor;

typedef struct builder {
    dc_yaml *yaml;
    yaml_parser_t *parser;
    yaml_event_t event; /* the one being read */
    dc_pool pool;
    dc_items anchors;
    dc_index anchor_numbers;
    double values; /* so far, with each alias written out */
    double most_depth, most_repeated;
} builder;

/* The parser holds the reason for a failure. */
static dc_status advance(builder *b) {
    yaml_event_delete(&b->event);
    return yaml_parser_parse(b->parser, &b->event) ? DC_OK : DC_BAD_INPUT;
}

static dc_status here(const builder *b, dc_status status, dc_error *error) {
    return dc_at(dc_yaml_place(b->yaml, &(yaml_node_t){.start_mark = b->event.start_mark}), status,
                 error);
}

static dc_hash key_of(const yaml_char_t *name) {
    return dc_hash_text((dc_hash){0}, (const char *)name);
}

static dc_status define(builder *b, const yaml_char_t *name, anchor **defined, dc_error *error) {
    int64_t number;
    DC_TRY(dc_index_intern(&b->anchor_numbers, key_of(name), b->anchors.count, &number, error));
    if (number < b->anchors.count)
        return here(b, DC_BAD(error, "the anchor '&%.100s' is given twice", name), error);
    *defined = dc_pool_new(&b->pool, sizeof **defined);
    return dc_items_add(&b->pool, &b->anchors, *defined, error);
}

static dc_status read_alias(builder *b, int *node, dc_error *error) {
    const yaml_char_t *name = b->event.data.alias.anchor;
    int64_t number = dc_index_find(&b->anchor_numbers, key_of(name));
    if (number < 0)
        return here(b,
                    DC_BAD(error,
                           "the alias '*%.100s' has no anchor above it; quote a glob that "
                           "starts with *",
                           name),
                    error);
    const anchor *a = b->anchors.at[number];
    if (a->values == 0)
        return here(b, DC_BAD(error, "the alias '*%.100s' stands inside its own anchor", name),
                    error);
    *node = a->node;
    b->values += a->values;
    b->yaml->repeated += a->values;
    if (b->yaml->repeated > b->most_repeated)
        return here(b,
                    dc_limit_check(DC_LIMIT_REPEATED, b->yaml->repeated, error,
                                   "the aliases up to here repeat %.0f values", b->yaml->repeated),
                    error);
    return dc_index_intern(&b->yaml->aliased, dc_hash_bytes((dc_hash){0}, node, sizeof *node), 0,
                           &number, error);
}

bool dc_yaml_is_aliased(const dc_yaml *yaml, const yaml_node_t *node) {
    int id = (int)(node - yaml->document.nodes.start) + 1;
    return dc_index_find(&yaml->aliased, dc_hash_bytes((dc_hash){0}, &id, sizeof id)) >= 0;
}

/* Adds the event's node, without its children. */
static dc_status add_node(builder *b, int *node, dc_error *error) {
    yaml_document_t *document = &b->yaml->document;
    const yaml_event_t *event = &b->event;
    size_t length = event->type == YAML_SCALAR_EVENT ? event->data.scalar.length : 0;
    if (length && memchr(event->data.scalar.value, 0, length))
        return here(b, DC_BAD(error, "a value cannot hold a zero byte"), error);
    *node = event->type == YAML_SCALAR_EVENT
                ? yaml_document_add_scalar(document, NULL, event->data.scalar.value, (int)length,
                                           YAML_ANY_SCALAR_STYLE)
            : event->type == YAML_MAPPING_START_EVENT
                ? yaml_document_add_mapping(document, NULL, YAML_ANY_MAPPING_STYLE)
                : yaml_document_add_sequence(document, NULL, YAML_ANY_SEQUENCE_STYLE);
    if (!*node)
        return DC_NO_MEMORY(error);
    yaml_document_get_node(document, *node)->start_mark = event->start_mark;
    size_t values = 1 + length / BYTES_OF_A_VALUE;
    b->values += (double)values;
    return DC_OK;
}

static dc_status read_node(builder *b, int depth, int *node, dc_error *error);

static dc_status read_children(builder *b, int depth, int parent, dc_error *error) {
    yaml_document_t *document = &b->yaml->document;
    bool is_mapping = b->event.type == YAML_MAPPING_START_EVENT;
    if (depth > b->most_depth)
        return here(b,
                    dc_limit_check(DC_LIMIT_NESTING, depth, error,
                                   "lists and mappings are nested %d deep", depth),
                    error);
    for (int key = 0, child;; key = is_mapping && !key ? child : 0) {
        DC_TRY(advance(b));
        if (b->event.type == YAML_MAPPING_END_EVENT || b->event.type == YAML_SEQUENCE_END_EVENT)
            return DC_OK;
        DC_TRY(read_node(b, depth + 1, &child, error));
        if (is_mapping ? key && !yaml_document_append_mapping_pair(document, parent, key, child)
                       : !yaml_document_append_sequence_item(document, parent, child))
            return DC_NO_MEMORY(error);
    }
}

/* From a node's first event to its last. */
static dc_status read_node(builder *b, int depth, int *node, dc_error *error) {
    const yaml_event_t *event = &b->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(b, node, error);
    const yaml_char_t *name = event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                              : event->type == YAML_MAPPING_START_EVENT
                                  ? event->data.mapping_start.anchor
                                  : event->data.sequence_start.anchor;
    anchor *defined = NULL;
    double before = b->values;
    if (name)
        DC_TRY(define(b, name, &defined, error));
    DC_TRY(add_node(b, node, error));
    if (event->type != YAML_SCALAR_EVENT)
        DC_TRY(read_children(b, depth, *node, error));
    if (defined)
        *defined = (anchor){*node, b->values - before};
    return DC_OK;
}

/* A second document would otherwise be dropped without a word. */
static dc_status read_stream(builder *b, dc_error *error) {
    DC_TRY(dc_limit_get(DC_LIMIT_NESTING, &b->most_depth, error));
    DC_TRY(dc_limit_get(DC_LIMIT_REPEATED, &b->most_repeated, error));
    for (int root = 0; b->event.type != YAML_STREAM_END_EVENT;) {
        bool starts = b->event.type == YAML_DOCUMENT_START_EVENT;
        DC_TRY(advance(b));
        if (starts && !root)
            DC_TRY(read_node(b, 1, &root, error));
        else if (starts && (b->event.type != YAML_SCALAR_EVENT || b->event.data.scalar.length))
            return here(b, DC_BAD(error, "a suite is one YAML document, and a second starts here"),
                        error);
    }
    return DC_OK;
}

dc_status dc_yaml_build(dc_yaml *yaml, yaml_parser_t *parser, dc_error *error) {
    builder b = {.yaml = yaml, .parser = parser};
    if (!yaml_document_initialize(&yaml->document, NULL, NULL, NULL, 1, 1))
        return DC_NO_MEMORY(error);
    dc_status status = read_stream(&b, error);
    yaml_event_delete(&b.event);
    dc_index_free(&b.anchor_numbers);
    dc_pool_free(&b.pool);
    if (status != DC_OK)
        dc_yaml_close(yaml);
    return status;
}

void dc_yaml_close(dc_yaml *yaml) {
    yaml_document_delete(&yaml->document);
    dc_index_free(&yaml->aliased);
    yaml->repeated = 0;
}
