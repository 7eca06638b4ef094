/* How a runner, which loads the simulator with dlopen, controls it and hears from it. */
#ifndef DC_ADAPTERS_SIM_EMBEDDING_H
#define DC_ADAPTERS_SIM_EMBEDDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the folder `sim`. */
#define SIM_LIBRARY "libdetcheck_sim.so"
#define SIM_DRIVER_LIBRARY "libcuda.so.1"

/* Gets what would have been printed. `kind` is a finding's, or one of these. If `fatal`, it must
 * not return. */
#define SIM_KIND_LACK "cannot go on"
#define SIM_KIND_NOTE ""
typedef void (*sim_listener)(const char *kind, const char *message, bool fatal);

/* As in a dc_counts. */
typedef struct sim_counts {
    int64_t instructions, atomics, retries, addresses, hottest;
} sim_counts;

typedef struct sim_controls {
    /* Before any other call. Fails for an unknown name. */
    bool (*choose_model)(const char *name);

    /* The oldest architecture for which all that is loaded has PTX; 0 if nothing has any. */
    int (*oldest_arch)(void);

    /* Frees the lent memory, and starts again from the first launch of this seed. `trace` is the
     * file for a trace of what follows, or empty. */
    void (*restart)(uint64_t seed, const char *trace);

    /* Device memory that begins `skew` bytes after a multiple of 4096, and has `name` in findings.
     * NULL if there is no room. */
    void *(*lend)(const char *name, size_t bytes, size_t skew);

    /* Since the restart. */
    uint64_t (*launches)(void);
    uint64_t (*most_blocks)(void); /* of one of those */

    /* From now on, which slows atomics down; or not. */
    void (*start_counting)(bool on);
    sim_counts (*counts)(void);
} sim_controls;

/* Both libraries have the first. */
__attribute__((visibility("default"))) void detcheck_sim_listen(sim_listener listener);
__attribute__((visibility("default"))) const sim_controls *detcheck_sim_controls(void);

#endif
