/* Room in memory for a case on a very large input. Without it the system would kill the runner,
 * which reads as the kernel's crash. */
#ifndef DC_VERIFIER_BASE_ROOM_H
#define DC_VERIFIER_BASE_ROOM_H

#include <detcheck/base/error.h>

/* The machine's memory in bytes, or less in a container, a cluster's job or under `ulimit -v`. */
double dc_total_memory(void);

/* A zeroed one holds nothing. */
typedef struct dc_room {
    bool held;
    int lock;
} dc_room;

/* For an input of a GiB or more, waits until no other detcheck on this machine holds such a room,
 * and takes it. Returns false, with the reason, if too little memory is free then. */
bool dc_room_claim(dc_room *room, double input_bytes, char *reason, size_t size);

/* Free the input and stop the runners first. */
void dc_room_release(dc_room *room);

#endif
