/* A compiler's command line, as the parts of dc_build write it. */
#ifndef DC_ADAPTERS_API_BUILD_H
#define DC_ADAPTERS_API_BUILD_H

#include "adapters/api/api.h"
#include "adapters/api/command.h"

typedef struct dc_compilation {
    dc_pool pool;
    dc_items words;
    bool failed;
    const char *advice; /* for when the compiler is missing */
} dc_compilation;

static inline void dc_add_word(dc_compilation *c, char *word) {
    dc_error ignored;
    c->failed |= dc_items_add(&c->pool, &c->words, word, &ignored) != DC_OK;
}

#define ADD(c, ...) dc_add_word((c), dc_pool_print(&(c)->pool, __VA_ARGS__))

/* Each writes all but the output. */
dc_status dc_write_cub_command(const dc_request *request, dc_compilation *c, dc_error *error);
dc_status dc_write_pe_command(const dc_request *request, const char *interface, dc_compilation *c,
                              dc_error *error);

#endif
