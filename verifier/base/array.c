#include <detcheck/base/array.h>
#include <detcheck/base/text.h>

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

dc_status dc_allocate(void **memory, int64_t count, size_t item_bytes, const char *what,
                      dc_error *error) {
    double bytes = (double)count * (double)item_bytes;
    *memory = NULL;
    DC_TRY(dc_check_memory(bytes, what, error));
    *memory = calloc(count > 0 ? (size_t)count : 1, item_bytes);
    if (!*memory)
        return DC_CANNOT(error, "out of memory: %s needs %.0f bytes", what, bytes);
    /* Only advice: a sweep over a large grid reads from many pages at once. */
    if (bytes >= 0x1p25)
        madvise((char *)*memory - (uintptr_t)*memory % (uintptr_t)sysconf(_SC_PAGESIZE),
                (size_t)bytes, MADV_HUGEPAGE);
    return DC_OK;
}

dc_status dc_array_shape(dc_array *array, const char *name, dc_dtype dtype, int rank,
                         const int64_t *shape, dc_error *error) {
    dc_array made = {.name = name, .dtype = dtype, .rank = rank, .count = 1};
    /* Leaves out empty axes, so that no product of some of the axes overflows either. */
    int64_t bytes = 8;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] && __builtin_mul_overflow(bytes, shape[axis], &bytes))
            return DC_BAD(error, "the shape of %s has more elements than 64 bits can count", name);
        made.shape[axis] = shape[axis];
        made.count *= shape[axis];
    }
    *array = made;
    return DC_OK;
}

dc_array dc_vector(const char *name, dc_dtype dtype, int64_t count) {
    return (dc_array){.name = name, .dtype = dtype, .rank = 1, .count = count, .shape = {count}};
}

void dc_array_fill(const dc_array *array, uint64_t bits) {
    enum { FIRST = 1024 };
    size_t bytes = dc_array_bytes(array);
    size_t step = FIRST * (size_t)dc_types[array->dtype].bytes;
    for (int64_t i = 0; i < array->count && i < FIRST; i++)
        dc_put(array, i, bits);
    for (size_t at = step; at < bytes; at += step)
        memcpy((char *)array->data + at, array->data, bytes - at < step ? bytes - at : step);
}

bool dc_same_shape(const dc_array *a, const dc_array *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, sizeof(int64_t) * (size_t)a->rank) == 0;
}

dc_shape_text dc_array_shape_text(const dc_array *array) {
    dc_shape_text result = {""};
    for (int axis = 0; axis < array->rank; axis++)
        dc_append(result.text, sizeof result.text, "x", "%" PRId64, array->shape[axis]);
    return array->rank ? result : (dc_shape_text){"scalar"};
}

const dc_array *dc_arrays_find(const dc_arrays *arrays, const char *name) {
    for (int i = 0; i < arrays->count; i++)
        if (strcmp(arrays->items[i].name, name) == 0)
            return &arrays->items[i];
    return NULL;
}

const dc_array *dc_arrays_put(dc_arrays *arrays, const dc_array *array, bool owned) {
    const dc_array *old = dc_arrays_find(arrays, array->name);
    int slot = old ? (int)(old - arrays->items) : arrays->count++;
    assert(slot < DC_MAX_ARRAYS); /* names come from an operation's table */
    if (old && arrays->owned[slot])
        free(old->data);
    arrays->items[slot] = *array;
    arrays->owned[slot] = owned;
    return &arrays->items[slot];
}

dc_status dc_arrays_make(dc_arrays *arrays, const dc_array *like, const dc_array **made,
                         dc_error *error) {
    dc_array array = *like;
    DC_TRY(dc_allocate(&array.data, array.count, (size_t)dc_types[array.dtype].bytes, array.name,
                       error));
    const dc_array *added = dc_arrays_put(arrays, &array, true);
    if (made)
        *made = added;
    return DC_OK;
}

dc_status dc_arrays_widen(dc_arrays *arrays, const dc_array *array, dc_error *error) {
    if (dc_types[array->dtype].is_float)
        return DC_BAD(error, "%s must hold integers, not %s", array->name,
                      dc_dtype_names[array->dtype]);
    if (array->dtype == DC_I64)
        return DC_OK;
    dc_array wide = *array;
    wide.dtype = DC_I64;
    DC_TRY(dc_allocate(&wide.data, wide.count, sizeof(int64_t), wide.name, error));
    for (int64_t i = 0; i < wide.count; i++) {
        uint64_t bits = dc_get(array, i);
        dc_put(&wide, i, array->dtype == DC_I32 ? (uint64_t)(int64_t)(int32_t)bits : bits);
    }
    dc_arrays_put(arrays, &wide, true);
    return DC_OK;
}

dc_arrays dc_arrays_borrow(const dc_arrays *source) {
    dc_arrays borrowed = *source;
    memset(borrowed.owned, 0, sizeof borrowed.owned);
    return borrowed;
}

dc_status dc_arrays_copy(dc_arrays *copy, const dc_arrays *source, dc_error *error) {
    for (int i = 0; i < source->count; i++) {
        const dc_array *made;
        DC_TRY(dc_arrays_make(copy, &source->items[i], &made, error));
        memcpy(made->data, source->items[i].data, dc_array_bytes(made));
    }
    return DC_OK;
}

void dc_arrays_free(dc_arrays *arrays) {
    for (int i = 0; i < arrays->count; i++)
        if (arrays->owned[i])
            free(arrays->items[i].data);
    arrays->count = 0;
}
