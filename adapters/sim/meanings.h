/* What the simulator's findings mean for a case. */
#ifndef DC_ADAPTERS_SIM_MEANINGS_H
#define DC_ADAPTERS_SIM_MEANINGS_H

#include "adapters/sim/embedding.h"
#include "verifier/repeat/executor.h"

#include <string.h>

typedef struct sim_meaning {
    const char *kind;
    dc_ending ending; /* if the finding is fatal */
    dc_cause cause;   /* of a violation of `memory` */
} sim_meaning;

static inline const sim_meaning *sim_meaning_of(const char *kind) {
    static const sim_meaning meanings[] = {
        {"out-of-bounds", DC_CRASHED, DC_CAUSE_OUT_OF_BOUNDS},
        {"use-after-free", DC_CRASHED, DC_CAUSE_OUT_OF_BOUNDS},
        {"never-written", DC_CRASHED, DC_CAUSE_NEVER_WRITTEN},
        {"barrier", DC_HUNG},
        {"deadlock", DC_HUNG},
        {"livelock", DC_HUNG},
        {"hang", DC_HUNG},
        {SIM_KIND_LACK, DC_FAILED},
        {NULL, DC_CRASHED},
    };
    const sim_meaning *meaning = meanings;
    while (meaning->kind && strcmp(meaning->kind, kind) != 0)
        meaning++;
    return meaning;
}

/* A finding as one line, in which a source line makes the PTX line needless. It starts with its
 * kind, unless a cause will say that. */
static inline void sim_flatten(const char *kind, const char *message, char *line, size_t size) {
    const sim_meaning *meaning = sim_meaning_of(kind);
    bool has_source = false;
    *line = '\0';
    if (meaning->ending != DC_FAILED && !meaning->cause)
        dc_print(line, size, "%s:", kind);
    for (size_t length; *(message += strspn(message, " \n")); message += length) {
        length = strcspn(message, "\n");
        size_t end = strlen(line);
        bool joins =
            (end && line[end - 1] == ':') || (end > 7 && strcmp(line + end - 7, "such as") == 0);
        if (!has_source || strncmp(message, "PTX line", 8) != 0)
            dc_append(line, size, joins ? " " : ", ", "%.*s", (int)length, message);
        has_source = strncmp(message, "at ", 3) == 0;
    }
}

#endif
