/* What detcheck and the PEs of a job say to each other, through files in a shared folder.
 *
 * PE r reads `order.r` and writes `answer.r`. Each holds one message at a time, rewritten in place
 * and opened anew for each look, which is when a network file system shows changes. A checksum
 * tells a whole message from a torn or stale one.
 *
 * Users keep the programs that `detcheck build` made, so a change here needs a new DC_WIRE_VERSION,
 * and detcheck must go on speaking the old ones. This needs only libc. */
#ifndef DC_ADAPTERS_JOBS_PE_WIRE_H
#define DC_ADAPTERS_JOBS_PE_WIRE_H

#include <detcheck/types.h>

#include <stdbool.h>

#define DC_WIRE_VERSION "1"

/* A PE's program holds this, then "VERSION INTERFACE LIBRARY FEATURES LAUNCHER", where the last is
 * a path in hexadecimal. So detcheck can describe one that only the compute nodes can run. */
#define DC_WIRE_MARK "detcheck-pe-program: "

/* The first message is a PE's greeting, so orders count from 2. */
enum { DC_WIRE_GREETING = 1 };

/* Then follow the rows: in an order each call's source, then each call's dest before the call; in
 * an answer the same after it. */
typedef struct dc_wire_order {
    uint64_t seed;
    int64_t calls, n;
    int64_t patience; /* seconds, after which a PE ends itself */
    int32_t finish;   /* nothing else counts, and the job ends */
    int32_t use_teams;
    int32_t crowded; /* with detcheck, there are more processes than cores */
    int32_t fresh;   /* the call is to be the first on its communicator */
    int32_t dtype, reduce;
    int32_t start, stride, size, in_place;
    int32_t offset; /* of the buffers from an aligned address, in bytes */
    int32_t poison; /* for guard zones */
    int32_t timed;  /* no PE is held back */
    int32_t unused;
} dc_wire_order;

typedef struct dc_wire_answer {
    int32_t pes;
    int32_t stray;  /* a guard zone was written */
    char text[256]; /* in a greeting the library's version; otherwise an error, or empty */
    char host[72];
    double seconds; /* in the library's reductions */
} dc_wire_answer;

/* A zeroed one is empty. The caller frees `data`. */
typedef struct dc_wire_message {
    unsigned char *data;
    size_t bytes;
} dc_wire_message;

/* Makes the message this long. Returns false if memory runs out. */
bool dc_wire_resize(dc_wire_message *message, size_t bytes);

/* `name` is "order" or "answer". Each returns 0 or an errno value. */
int dc_wire_send(const char *folder, const char *name, int pe, uint64_t number,
                 const dc_wire_message *message);
/* EAGAIN means that message `number` is not there yet, or not whole. */
int dc_wire_receive(const char *folder, const char *name, int pe, uint64_t number,
                    dc_wire_message *message);

double dc_wire_now(void);

/* Sleeps between two looks: the longer the wait has been, the longer. */
void dc_wire_pause(double waited);

#endif
