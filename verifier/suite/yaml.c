#include "verifier/suite/yaml.h"

#include <detcheck/base/text.h>

#include <string.h>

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

/* Adds a mapping's own pairs, less those already there, and queues the mappings that it merges. */
static dc_status add_pairs(dc_yaml *yaml, const yaml_node_t *node, const char *what,
                           dc_items *pairs, dc_index *numbers, dc_items *queue, dc_error *error) {
    int inherited = pairs->count;
    if (node->type != YAML_MAPPING_NODE)
        return DC_BAD(error, "%s: %s must be a mapping, with lines such as 'key: value'",
                      dc_yaml_place(yaml, node), what);
    for (const yaml_node_pair_t *ids = node->data.mapping.pairs.start;
         ids < node->data.mapping.pairs.top; ids++) {
        dc_yaml_pair pair = {NULL, yaml_document_get_node(&yaml->document, ids->key),
                             yaml_document_get_node(&yaml->document, ids->value)};
        DC_TRY(dc_yaml_scalar(yaml, pair.key, "a key", &pair.name, error));
        if (strcmp(pair.name, "<<") == 0) {
            DC_TRY(dc_yaml_items(yaml, pair.value, "<<", queue, error));
            continue;
        }
        int64_t number;
        DC_TRY(dc_index_intern(numbers, dc_hash_text((dc_hash){0}, pair.name), pairs->count,
                               &number, error));
        if (number >= inherited && number < pairs->count)
            return DC_BAD(error, "%s: the key '%s' is given twice", dc_yaml_place(yaml, pair.key),
                          pair.name);
        if (number == pairs->count)
            DC_TRY(dc_items_add(yaml->pool, pairs, dc_pool_copy(yaml->pool, &pair, sizeof pair),
                                error));
    }
    return DC_OK;
}

/* Whether a key of the user's own is there only for its anchors, as in "defaults: &defaults". A
 * name near a known one is a misspelling. */
static bool only_defines(dc_yaml *yaml, const dc_yaml_pair *pair, const char *const *known) {
    dc_nearest nearest = {.word = pair->name};
    if (*pair->name == '.' || strncmp(pair->name, "x-", 2) == 0)
        return true;
    for (; *known; known++)
        dc_nearest_offer(&nearest, *known);
    return !(nearest.best && nearest.distance <= 2) && dc_yaml_is_aliased(yaml, pair->value);
}

dc_status dc_yaml_pairs(dc_yaml *yaml, const yaml_node_t *node, const char *what,
                        const char *const *known, dc_items *pairs, dc_error *error) {
    dc_items merged = {0};
    dc_index numbers = {0};
    dc_status status = add_pairs(yaml, node, what, pairs, &numbers, &merged, error);
    for (int i = 0; status == DC_OK && i < merged.count; i++)
        status = add_pairs(yaml, merged.at[i], "what '<<' merges", pairs, &numbers, &merged, error);
    dc_index_free(&numbers);
    DC_TRY(status);
    bool is_root = node == yaml_document_get_root_node(&yaml->document);
    int kept = 0;
    for (int i = 0; i < pairs->count; i++) {
        const dc_yaml_pair *pair = pairs->at[i];
        int index;
        if (known && is_root && only_defines(yaml, pair, known))
            continue;
        if (known)
            DC_TRY(dc_at(dc_yaml_place(yaml, pair->key),
                         dc_parse_name("key", pair->name, known, &index, error), error));
        pairs->at[kept++] = pairs->at[i];
    }
    pairs->count = kept;
    return DC_OK;
}
