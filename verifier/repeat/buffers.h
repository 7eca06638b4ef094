/* A call's arrays and workspace in memory that an executor provides: placed at varying
 * alignments, poisoned, guarded, and inspected afterwards. */
#ifndef DC_VERIFIER_REPEAT_BUFFERS_H
#define DC_VERIFIER_REPEAT_BUFFERS_H

#include "verifier/repeat/executor.h"

enum { DC_MAX_BUFFERS = 2 * DC_MAX_ARRAYS + 1, DC_GUARD_BYTES = 1024 };

/* Page-aligned memory for one buffer. Touching what lies on either side of it should trap. */
typedef struct dc_slot {
    unsigned char *base;
    size_t bytes;
} dc_slot;

/* The inputs, then the outputs, then the workspace. */
typedef struct dc_buffers {
    int inputs;
    int outputs;
    int count;
    dc_array arrays[DC_MAX_BUFFERS];
    size_t bytes[DC_MAX_BUFFERS];
    dc_slot slots[DC_MAX_BUFFERS];
    bool inputs_hold; /* the executor knows that they are still as they were last filled in */
    const void *filled[DC_MAX_ARRAYS]; /* where that was */
} dc_buffers;

/* Lists the buffers of a call, without places yet. */
void dc_buffers_list(dc_buffers *buffers, const dc_kernel_info *kernel, const dc_problem *problem,
                     size_t workspace_bytes);

/* How large the slot of buffer `index` must be. */
size_t dc_buffers_slot_bytes(const dc_buffers *buffers, int index);

/* Places each buffer in its slot, copies the inputs that need it, and poisons the rest. */
void dc_buffers_fill(dc_buffers *buffers, const dc_kernel_info *kernel, const dc_problem *problem,
                     const dc_repetition *repetition);

/* Looks for a broken guard zone or a changed input. */
dc_diagnosis dc_buffers_inspect(const dc_buffers *buffers, const dc_kernel_info *kernel,
                                const dc_problem *problem, const dc_repetition *repetition);

/* Says where an input that was changed first differs. */
dc_diagnosis dc_find_change(const dc_array *original, const dc_array *now);

/* Says where an access outside the buffers fell, relative to the nearest one. */
dc_diagnosis dc_buffers_locate(const dc_buffers *buffers, const unsigned char *address,
                               const char *access);

/* The byte that fills one kind of memory, such as DC_POISON_GUARDS. */
unsigned char dc_poison_byte(const dc_repetition *repetition, unsigned memory);

/* What an element that was never written holds after this repetition. */
uint64_t dc_output_poison(dc_dtype dtype, const dc_repetition *repetition);

#endif
