/* A YAML file as keys and values, each with its line and column. */
#ifndef DC_VERIFIER_SUITE_YAML_H
#define DC_VERIFIER_SUITE_YAML_H

#include "verifier/base/index.h"
#include "verifier/base/pool.h"

#include <yaml.h>

typedef struct dc_yaml {
    dc_pool *pool;
    const char *path;
    yaml_document_t document;
    dc_index aliased; /* the nodes that an alias names */
    double repeated;  /* how many values the aliases stand for */
} dc_yaml;

/* On success the caller closes it. An empty file has no root. */
dc_status dc_yaml_open(dc_yaml *yaml, dc_pool *pool, const char *path, yaml_node_t **root,
                       dc_error *error);
void dc_yaml_close(dc_yaml *yaml);

/* For dc_yaml_open: fills in the document. A syntax error is left in the parser, unworded. */
dc_status dc_yaml_build(dc_yaml *yaml, yaml_parser_t *parser, dc_error *error);

bool dc_yaml_is_aliased(const dc_yaml *yaml, const yaml_node_t *node);

/* "PATH:LINE:COLUMN", in the pool. */
const char *dc_yaml_place(dc_yaml *yaml, const yaml_node_t *node);

/* These fail, with the place, on a node of another kind. `what` names the node in messages. */

dc_status dc_yaml_scalar(dc_yaml *yaml, const yaml_node_t *node, const char *what,
                         const char **text, dc_error *error);

/* Lists the nodes of a sequence. Any other node is a list of one. An empty list fails, unless
 * `what` is NULL. */
dc_status dc_yaml_items(dc_yaml *yaml, yaml_node_t *node, const char *what, dc_items *items,
                        dc_error *error);

typedef struct dc_yaml_pair {
    const char *name;
    yaml_node_t *key;
    yaml_node_t *value;
} dc_yaml_pair;

/* Lists the dc_yaml_pairs of a mapping, with those of its `<<` merges. A repeated key fails, and
 * so does one that is not among `known`, unless that is NULL. The top level may have keys
 * that only hold anchors, which are left out. */
dc_status dc_yaml_pairs(dc_yaml *yaml, const yaml_node_t *node, const char *what,
                        const char *const *known, dc_items *pairs, dc_error *error);

#endif
