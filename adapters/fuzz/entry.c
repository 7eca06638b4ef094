/* What libFuzzer calls, and what all targets share. */
#include "adapters/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static const fuzz_target *chosen;

dc_error fuzz_refusal;

void fuzz_lower_limits(void) {
    setenv("DETCHECK_MAX_MEMORY", "4MiB", 1);
    setenv("DETCHECK_MAX_HEADER", "1MiB", 1);
    setenv("DETCHECK_MAX_CASES", "200", 1);
    setenv("DETCHECK_MAX_REPEATED", "2000", 1);
}

void fuzz_require(bool kept, const char *promise) {
    if (kept)
        return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

bool fuzz_took(dc_status status, const dc_error *error) {
    fuzz_require(status == DC_OK || *error->message, "a refusal has a message");
    fuzz_require(status == DC_OK || status == DC_BAD_INPUT, "a refusal has status 2");
    if (status != DC_OK)
        fuzz_refusal = *error;
    return status == DC_OK;
}

/* libFuzzer leaves alone the options that start with two dashes. */
int LLVMFuzzerInitialize(int *count, char ***words) {
    for (int i = 1; i < *count; i++)
        for (const fuzz_target *target = fuzz_targets; target->name; target++)
            if (strncmp((*words)[i], "--", 2) == 0 && strcmp((*words)[i] + 2, target->name) == 0)
                chosen = target;
    fuzz_require(chosen, "an option such as --npy names the target");
    fuzz_lower_limits();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    chosen->run(data, bytes);
    return 0;
}
