/* Arrays, and small sets of named arrays that know which of them they own. */
#ifndef DETCHECK_BASE_ARRAY_H
#define DETCHECK_BASE_ARRAY_H

#include <detcheck/base/dtype.h>
#include <detcheck/base/error.h>

#define DC_MAX_ARRAYS 8

/* Names are never copied: they must outlive the set. A zeroed set is empty. */
typedef struct dc_arrays {
    int count;
    dc_array items[DC_MAX_ARRAYS];
    bool owned[DC_MAX_ARRAYS];
} dc_arrays;

static inline uint64_t dc_get(const dc_array *array, int64_t index) {
    switch (dc_types[array->dtype].bytes) {
    case 2:
        return ((const uint16_t *)array->data)[index];
    case 4:
        return ((const uint32_t *)array->data)[index];
    default:
        return ((const uint64_t *)array->data)[index];
    }
}

static inline void dc_put(const dc_array *array, int64_t index, uint64_t bits) {
    switch (dc_types[array->dtype].bytes) {
    case 2:
        ((uint16_t *)array->data)[index] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)array->data)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)array->data)[index] = bits;
    }
}

static inline size_t dc_array_bytes(const dc_array *array) {
    return (size_t)array->count * (size_t)dc_types[array->dtype].bytes;
}

/* Fails, naming `what`, past the limit on memory, which is usually all that the process may have:
 * the system might grant such a request and kill the process later. */
dc_status dc_check_memory(double bytes, const char *what, dc_error *error);

/* Zeroed memory for `count` items, to free(), after that check. */
dc_status dc_allocate(void **memory, int64_t count, size_t item_bytes, const char *what,
                      dc_error *error);

/* Describes an array without data. Fails if the shape's product overflows. */
dc_status dc_array_shape(dc_array *array, const char *name, dc_dtype dtype, int rank,
                         const int64_t *shape, dc_error *error);

/* Describes a one-dimensional array without data. */
dc_array dc_vector(const char *name, dc_dtype dtype, int64_t count);

void dc_array_fill(const dc_array *array, uint64_t bits);
bool dc_same_shape(const dc_array *a, const dc_array *b);

typedef struct dc_shape_text {
    char text[DC_MAX_RANK * 21];
} dc_shape_text;

/* "2x3", or "scalar". */
dc_shape_text dc_array_shape_text(const dc_array *array);

/* The named array, or NULL. */
const dc_array *dc_arrays_find(const dc_arrays *arrays, const char *name);

/* Adds `array`, or replaces the one of its name. The set frees the data if `owned`. */
const dc_array *dc_arrays_put(dc_arrays *arrays, const dc_array *array, bool owned);

/* Puts an owned, zeroed array of the name, type and shape of `like`. `made` may be NULL. */
dc_status dc_arrays_make(dc_arrays *arrays, const dc_array *like, const dc_array **made,
                         dc_error *error);

/* Replaces one of the set's integer arrays with an i64 one. Keys are only compared, so u64 keeps
 * its bits. */
dc_status dc_arrays_widen(dc_arrays *arrays, const dc_array *array, dc_error *error);

/* A set that shares the data of `source`. */
dc_arrays dc_arrays_borrow(const dc_arrays *source);

/* Fills the empty set `copy` with copies. The caller frees it, also after a failure. */
dc_status dc_arrays_copy(dc_arrays *copy, const dc_arrays *source, dc_error *error);

void dc_arrays_free(dc_arrays *arrays);

#endif
