/* Memory that is freed all at once, and lists that live in it: for requests, suites and plans. */
#ifndef DC_VERIFIER_BASE_POOL_H
#define DC_VERIFIER_BASE_POOL_H

#include <detcheck/base/text.h>

/* A zeroed pool is empty. */
typedef struct dc_pool {
    struct dc_block *blocks;
} dc_pool;

/* These return NULL when memory runs out. New memory is zeroed. */
void *dc_pool_new(dc_pool *pool, size_t bytes);
void *dc_pool_copy(dc_pool *pool, const void *data, size_t bytes);
char *dc_pool_print(dc_pool *pool, const char *format, ...) DC_PRINTF(2);

/* The same for a copy of a text, which it frees. NULL also if the text had failed. */
char *dc_pool_take(dc_pool *pool, dc_text *text);

void dc_pool_free(dc_pool *pool);

/* A list of pointers. A zeroed one is empty. Do not add to a copy of a list. */
typedef struct dc_items {
    void **at;
    int count;
} dc_items;

/* Fails for a NULL item, so that it can take a new allocation unchecked. */
dc_status dc_items_add(dc_pool *pool, dc_items *items, void *item, dc_error *error);
dc_status dc_items_extend(dc_pool *pool, dc_items *items, const dc_items *more, dc_error *error);

/* Points `*name` at its copy in a list of strings, which gets one if it has none. */
dc_status dc_items_intern(dc_pool *pool, dc_items *names, const char **name, dc_error *error);

#endif
