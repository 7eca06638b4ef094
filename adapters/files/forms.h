/* An open file of arrays, and the table that each form of file fills in. */
#ifndef DC_ADAPTERS_FILES_FORMS_H
#define DC_ADAPTERS_FILES_FORMS_H

#include "adapters/files/elements.h"
#include "adapters/files/layout.h"
#include "verifier/repeat/printing.h"

typedef struct dc_form dc_form;

typedef struct dc_file {
    const char *source;
    const char *path;
    const char *member; /* what follows the path and a colon, or NULL */
    const dc_form *form;
    FILE *stream; /* it can seek */
    int64_t bytes;
    char *content;      /* all of it, once it is loaded */
    dc_items members;   /* their names */
    void *state;        /* the form's own */
    const char *remark; /* on how it was read, for a note; or NULL */
    dc_pool pool;
} dc_file;

/* One array on its way out of a file. */
typedef struct dc_fetch {
    const dc_wanted *wanted;
    dc_layout layout;
    int member; /* of an archive */
    dc_array array;
    dc_digits digits;
} dc_fetch;

struct dc_form {
    const char *what;
    bool describes_itself; /* it states its type and shape */
    bool is_archive;
    /* Lists the members. It and `close` may be NULL. */
    dc_status (*open)(dc_file *file, dc_error *error);
    /* The caller frees the array's data, also after a failure. */
    dc_status (*read)(dc_file *file, dc_fetch *fetch, dc_error *error);
    void (*close)(dc_file *file);
};

extern const dc_form dc_npy_form, dc_npz_form, dc_safetensors_form, dc_raw_form, dc_text_form;

/* Opens "FILE" or "FILE:member". The caller closes it, also after a failure. */
dc_status dc_file_open(dc_file *file, const char *source, dc_error *error);
void dc_file_close(dc_file *file);

/* Whether the source is a whole archive or table that has this member or column. */
bool dc_file_has(const dc_file *file, const char *name);

/* Reads the source's member, or else the one that is wanted, or else the only one. On success the
 * caller frees the array's data. `digits` may be NULL. */
dc_status dc_file_read(dc_file *file, const dc_wanted *wanted, dc_array *array, dc_digits *digits,
                       dc_error *error);

/* Reads every member of a whole archive, in the order of their names, which go into `pool`. Any
 * other source gives one array. The caller frees the set, also after a failure. */
dc_status dc_file_read_all(dc_file *file, const dc_wanted *wanted, dc_pool *pool, dc_arrays *arrays,
                           dc_digits *digits, dc_error *error);

/* For the forms. */

/* Says which form a file has, from its first bytes and its name. */
dc_status dc_recognise(dc_file *file, dc_error *error);

dc_status dc_file_stream(dc_file *file, int64_t offset, dc_stream *stream, dc_error *error);

/* Fills in `content`, and ends it with a zero byte. */
dc_status dc_file_load(dc_file *file, dc_error *error);

/* The number of the last member with this name, or -1. */
int dc_file_find(const dc_file *file, const char *name);

#endif
