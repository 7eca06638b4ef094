/* Where two repetitions of a whole program part. */
#ifndef DC_VERIFIER_REPEAT_DIVERGENCE_H
#define DC_VERIFIER_REPEAT_DIVERGENCE_H

#include <detcheck/base/dtype.h>

/* A zeroed one says nothing. */
typedef struct dc_divergence {
    char output[400];             /* "standard output", a file, "FILE:member", or device memory */
    char place[80];               /* the next four in words, or what else differs */
    int64_t line, column;         /* from 1, or 0 */
    int64_t element;              /* from 0, or -1 */
    int64_t byte;                 /* likewise */
    char first[160], second[160]; /* what each has there */
    int64_t differing;            /* elements, or 0 if they were not counted */

    /* Over all the patterns: of the number there, or of the array's element that moves most. */
    dc_dtype dtype; /* 0 if there is no spread */
    bool assumed;   /* the output does not give its type */
    double ulp_spread;

    /* The first launch on the simulated GPU that led to it. */
    int64_t launch; /* from 1, or 0 */
    char kernel[640];
} dc_divergence;

#endif
