/* What the summary and the sections of the bug report share. */
#ifndef DC_REPORTS_SHRINK_PARTS_H
#define DC_REPORTS_SHRINK_PARTS_H

#include "reports/shrink/shrink.h"

#include <inttypes.h>

/* The check's name, or "crash" or "hang". */
const char *dc_fault_name(const dc_shrinking *found);

/* What the kernel does, to follow its name: "gives a wrong result". */
const char *dc_fault_words(const dc_shrinking *found);

/* The finding that shows the fault best: that of the input itself, if it has one. NULL for a crash
 * or a hang. */
const dc_finding *dc_shown_finding(const dc_shrinking *found);

/* The judge's own words for the fault. */
const char *dc_fault_detail(const dc_shrinking *found);

/* "3 f32 values", or "a 5x7 grid of f32". */
dc_short_text dc_size_words(const dc_problem *problem);

/* Appends "1 worker and 3 workers", or nothing. */
void dc_add_configurations(const dc_case *c, dc_text *text);

/* "[3]", or "[1, 0]". */
dc_shape_text dc_place_text(const dc_array *array, int64_t index);

/* Appends a table's cell with a value and its bits. */
void dc_md_value(dc_text *text, dc_dtype dtype, uint64_t bits);

/* Sections. */
void dc_add_input_tables(const dc_problem *problem, dc_text *text);
void dc_add_numpy_lines(const dc_problem *problem, dc_text *text);
void dc_add_outputs(const dc_shrinking *found, dc_text *text);
void dc_add_census(const dc_sample *sample, dc_text *text);

/* Whether those lines hold every array. */
bool dc_fits_inline(const dc_problem *problem);

#endif
