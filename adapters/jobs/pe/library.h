/* What a PE's program needs of the library under test. mpi.c and openshmem.c each define it. */
#ifndef DC_ADAPTERS_JOBS_PE_LIBRARY_H
#define DC_ADAPTERS_JOBS_PE_LIBRARY_H

#include "adapters/jobs/pe/wire.h"

#define AS_TEXT_(tokens) #tokens
#define AS_TEXT(tokens) AS_TEXT_(tokens)

/* The build defines DC_LAUNCHER_HEX. */
#define MARK(interface, library, features)                                                         \
    DC_WIRE_MARK DC_WIRE_VERSION " " interface " " library " " features " " AS_TEXT(DC_LAUNCHER_HEX)

extern const char library_mark[];

/* Whether the library spins as it waits, and has no setting against that. */
extern const bool library_spins;

/* Fills in the greeting's `pes` and `text`, and returns this PE's number. */
int library_start(int *argc, char ***argv, dc_wire_answer *greeting);
void library_stop(void);

/* All PEs call these, with the same order. Those that can fail leave a message in the answer. */

/* Returns memory that a collective can use, or NULL. It lasts until the next order. */
void *library_prepare(const dc_wire_order *order, size_t bytes, dc_wire_answer *answer);

/* Whatever the library asks its caller to do between one use of the buffers and the next. */
void library_synchronise(void);

/* Only the team calls this. */
void library_reduce(const dc_wire_order *order, void *dest, const void *source,
                    dc_wire_answer *answer);

#endif
