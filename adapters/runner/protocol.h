/* The messages between libdetcheck and a runner. The two are built and installed together, so the
 * messages are plain structs, one to a packet. Arrays travel in a shared file, the arena. */
#ifndef DC_ADAPTERS_RUNNER_PROTOCOL_H
#define DC_ADAPTERS_RUNNER_PROTOCOL_H

#include "verifier/repeat/buffers.h"

/* A runner starts as `runner PLUGIN PARENT_PID PLACE` with these open, loads the plugin, and
 * answers once to say how that went. Without a plugin it only opens the device. */
enum { DC_SOCKET_FD = 3, DC_ARENA_FD = 4 };

/* A place is one of these, or the name of a simulated model. */
#define DC_TO_DESCRIBE "describe"
#define DC_ON_CPU "cpu"
#define DC_ON_GPU "gpu"

/* Seconds. On a GPU, the driver compiles all of a plugin's PTX the first time that it loads. */
enum { DC_LOADING_TIMEOUT = 600 };

/* Offsets from the arena's start. All between the slots is closed to the kernel. */
typedef struct dc_arena_layout {
    size_t bytes;
    struct {
        size_t offset, bytes;
    } slots[DC_MAX_BUFFERS];
} dc_arena_layout;

typedef enum dc_order_kind {
    DC_ORDER_DESCRIBE,
    DC_ORDER_DECLARE, /* tears the last call down, and asks `custom` for its outputs */
    DC_ORDER_PREPARE, /* tears the last call down, then `supports`, `setup`, `workspace_bytes` */
    DC_ORDER_RUN,
    DC_ORDER_FINISH /* tears down, and looks at the floating-point mode of OpenMP's threads */
} dc_order_kind;

typedef struct dc_wire_array {
    char name[DC_MAX_NAME + 1];
    size_t offset;
    dc_array array; /* without its pointers */
} dc_wire_array;

typedef struct dc_order {
    dc_order_kind kind;
    int kernel; /* its index in the plugin */
    char name[128];
    dc_dtype dtype;
    dc_reduce reduce;
    int workers;
    bool seeded, timed;
    uint64_t seed;
    char trace[64]; /* as in the repetition, or empty */
    dc_settings params, options;
    dc_arena_layout layout;
    int inputs, outputs;
    dc_wire_array arrays[2 * DC_MAX_ARRAYS];
    size_t workspace_offset, workspace_bytes;
} dc_order;

typedef struct dc_answer {
    dc_ending ending;
    char message[900];
    dc_cause cause; /* if the message is of damage to memory */
    bool dying;     /* the runner ends after this answer, as it does after DC_CRASHED */
    /* With DC_CRASHED: the signal, and where in the arena the access fell, or -1. */
    int signal, exit_status;
    int64_t fault_offset;
    bool null_access, device_access;
    bool no_address;
    unsigned fp_mode;
    bool seeded;
    int64_t blocks;
    double seconds;
    dc_counts counts;
    size_t workspace_bytes;
    int64_t lengths[DC_MAX_ARRAYS];
    int outputs;
    dc_wire_array declared[DC_MAX_OUTPUTS];
    int kernel_count;
    dc_kernel_info kernel;
    dc_gpu gpu;
} dc_answer;

#endif
