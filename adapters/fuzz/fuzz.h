/* Fuzz targets: each hands one input to a parser. docs/fuzzing.md says how to run them. */
#ifndef DC_ADAPTERS_FUZZ_FUZZ_H
#define DC_ADAPTERS_FUZZ_FUZZ_H

#include <detcheck/base/error.h>

#include <stddef.h>
#include <stdint.h>

typedef struct fuzz_target {
    const char *name; /* also of its seeds' folder and its dictionary */
    /* Returns whether the parser took the input. Aborts if it broke a promise. */
    bool (*run)(const uint8_t *data, size_t bytes);
} fuzz_target;

/* Each program has its own. The last has no name. */
extern const fuzz_target fuzz_targets[];

/* Lowers the limits that a small input can reach, so that reaching them is quick. */
void fuzz_lower_limits(void);

/* Aborts, naming the promise, unless it was kept. */
void fuzz_require(bool kept, const char *promise);

/* Whether a parser took its input. A refusal must be of bad input, and have a message. */
bool fuzz_took(dc_status status, const dc_error *error);

/* The last refusal that fuzz_took saw. */
extern dc_error fuzz_refusal;

/* Puts an input into a temporary folder that goes at the exit. The path holds until the next call.
 */
const char *fuzz_file(const char *name, const uint8_t *data, size_t bytes);
const char *fuzz_folder(void);

bool fuzz_suite(const uint8_t *data, size_t bytes);

#endif
