/* The calls that a case needs of a kernel that detcheck cannot rerun: all that it might ask for. */
#ifndef DC_ADAPTERS_KIT_CALLS_H
#define DC_ADAPTERS_KIT_CALLS_H

#include "adapters/kit/kit.h"

/* Start with the first two fields, and the rest zeroed. */
typedef struct dc_kit_writer {
    dc_kit *kit;
    int64_t reps;
    dc_index numbers; /* of the files, which calls share */
    dc_items files;   /* dc_kit_files */
    int64_t calls, runs;
    double bytes;
} dc_kit_writer;

/* Adds the case of a source, whose problem is `input`, and writes the arrays of its calls. */
dc_status dc_kit_add_case(dc_kit_writer *writer, const dc_source *source, const dc_subject *input,
                          dc_error *error);

#endif
