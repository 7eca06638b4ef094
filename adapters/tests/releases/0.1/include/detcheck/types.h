/* The vocabulary that plugins and library users share: data types, reductions, checks and arrays.
 *
 * Every value here is fixed for good, and so is the layout of dc_array. Later versions may add
 * enumerators. */
#ifndef DETCHECK_TYPES_H
#define DETCHECK_TYPES_H

#include <stddef.h>
#include <stdint.h>

/* f16 and bf16 elements are stored as their 16 bits. */
typedef enum dc_dtype {
    DC_DTYPE_NONE = 0,
    DC_F16 = 1,
    DC_BF16 = 2,
    DC_F32 = 3,
    DC_F64 = 4,
    DC_I32 = 5,
    DC_I64 = 6,
    DC_U32 = 7,
    DC_U64 = 8,
    DC_DTYPE_SAME = 255 /* as an accumulator: the case's own data type */
} dc_dtype;

typedef enum dc_reduce {
    DC_REDUCE_NONE = 0,
    DC_SUM = 1,
    DC_PROD = 2,
    DC_MIN = 3,
    DC_MAX = 4,
    DC_MEAN = 5,
    DC_AND = 6,
    DC_OR = 7,
    DC_XOR = 8
} dc_reduce;

typedef enum dc_check {
    DC_CHECK_EXACT = 0,
    DC_CHECK_ACCURACY = 1,
    DC_CHECK_REPEATABLE = 2,
    DC_CHECK_AGREEMENT = 3,
    DC_CHECK_NAN = 4,
    DC_CHECK_SUBNORMALS = 5,
    DC_CHECK_MEMORY = 6,
    DC_CHECK_INVARIANT = 7,
    DC_CHECK_ZEROS = 8
} dc_check;

/* What min and max do with NaN. Sums, means and products always propagate it. */
typedef enum dc_nan_policy {
    DC_NAN_CONSISTENT = 0, /* either of the two below, but always the same one */
    DC_NAN_PROPAGATE = 1,
    DC_NAN_IGNORE = 2
} dc_nan_policy;

/* A set of data types, reductions or checks is an OR of these: DC_BIT(DC_F32) | DC_BIT(DC_F64). */
#define DC_BIT(member) (UINT32_C(1) << (member))

#define DC_MAX_RANK 16

/* A dense array in C order and the machine's byte order. It owns neither `name` nor `data`. */
typedef struct dc_array {
    const char *name;
    void *data;
    int64_t count; /* elements: the product of `shape` */
    dc_dtype dtype;
    int32_t rank;
    int64_t shape[DC_MAX_RANK];
} dc_array;

#endif
