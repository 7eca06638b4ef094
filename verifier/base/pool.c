#include "verifier/base/pool.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct dc_block {
    struct dc_block *next;
    max_align_t data[];
};

void *dc_pool_new(dc_pool *pool, size_t bytes) {
    struct dc_block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        return NULL;
    block->next = pool->blocks;
    pool->blocks = block;
    return block->data;
}

void *dc_pool_copy(dc_pool *pool, const void *data, size_t bytes) {
    void *copy = dc_pool_new(pool, bytes);
    return copy ? memcpy(copy, data, bytes) : NULL;
}

char *dc_pool_print(dc_pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = dc_pool_new(pool, bytes);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, bytes, format, arguments);
        va_end(arguments);
    }
    return text;
}

char *dc_pool_take(dc_pool *pool, dc_text *text) {
    char *copy = text->failed ? NULL : dc_pool_copy(pool, dc_text_get(text), text->length + 1);
    dc_text_free(text);
    return copy;
}

void dc_pool_free(dc_pool *pool) {
    while (pool->blocks) {
        struct dc_block *next = pool->blocks->next;
        free(pool->blocks);
        pool->blocks = next;
    }
}

dc_status dc_items_add(dc_pool *pool, dc_items *items, void *item, dc_error *error) {
    if (!item)
        return DC_NO_MEMORY(error);
    /* The capacity is the count rounded up to a power of two. */
    if ((items->count & (items->count - 1)) == 0) {
        void **larger = dc_pool_new(pool, sizeof(void *) * (2 * (size_t)items->count + 1));
        if (!larger)
            return DC_NO_MEMORY(error);
        for (int i = 0; i < items->count; i++)
            larger[i] = items->at[i];
        items->at = larger;
    }
    items->at[items->count++] = item;
    return DC_OK;
}

dc_status dc_items_extend(dc_pool *pool, dc_items *items, const dc_items *more, dc_error *error) {
    for (int i = 0; i < more->count; i++)
        DC_TRY(dc_items_add(pool, items, more->at[i], error));
    return DC_OK;
}

dc_status dc_items_intern(dc_pool *pool, dc_items *names, const char **name, dc_error *error) {
    int i = 0;
    while (i < names->count && strcmp(names->at[i], *name) != 0)
        i++;
    if (i == names->count)
        DC_TRY(dc_items_add(pool, names, dc_pool_print(pool, "%s", *name), error));
    *name = names->at[i];
    return DC_OK;
}
