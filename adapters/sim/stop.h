/* Ending the program. The simulator is a guest in it, and an error code could be ignored, so a
 * lack and most findings are printed and end the process. */
#ifndef DC_ADAPTERS_SIM_STOP_H
#define DC_ADAPTERS_SIM_STOP_H

#include "adapters/sim/settings.h"

#include <detcheck/base/text.h>

#include <stdlib.h>
#include <string.h>

#define SIM_API __attribute__((visibility("default")))

/* Prints a line on standard error. */
void sim_say(const char *format, ...) DC_PRINTF(1);
void sim_mark(char mark);
void sim_mark_with(char mark, const char *kind);
void sim_mark_launch(uint64_t blocks);

/* The program is wrong. `kind` is one word, such as "out-of-bounds". After the first it goes on,
 * and only the mark tells; the second ends it with status 1. */
void sim_report(const char *kind, const char *format, ...) DC_PRINTF(2);
_Noreturn void sim_finding(const char *kind, const char *format, ...) DC_PRINTF(2);

/* Status 3: the simulator cannot go on. */
_Noreturn void sim_lacks(const char *format, ...) DC_PRINTF(1);

/* These stop when memory runs out. New memory is zeroed. */
void *sim_new(size_t bytes);
void *sim_grow(void *items, int count, int *capacity, size_t item_bytes);

/* A growing array. A zeroed one is empty; free `at`. */
#define SIM_LIST(type)                                                                             \
    struct {                                                                                       \
        type *at;                                                                                  \
        int count, capacity;                                                                       \
    }
#define SIM_ADD(list, ...)                                                                         \
    ((list).at = (list).count < (list).capacity                                                    \
                     ? (list).at                                                                   \
                     : sim_grow((list).at, (list).count, &(list).capacity,                         \
                                sizeof(__typeof__(*(list).at))),                                   \
     (list).at[(list).count] = __VA_ARGS__, (list).count++)

#endif
