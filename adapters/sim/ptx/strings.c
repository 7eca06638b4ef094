/* The strings of a unit's debugging section, which name inlined functions. */
#include "adapters/sim/ptx/module.h"

static void index_labels(sim_unit *unit) {
    unit->has_strings = true;
    for (const char *at = strstr(unit->source, ".debug_str"); at && *at && *at != '}';) {
        at += strspn(at, " \t\n");
        size_t length = strcspn(at, ":\n}");
        if (at[length] == ':')
            sim_intern(&unit->strings, "", 0, (sim_token){SIM_WORD, (int)length, at},
                       at + length + 1 - unit->source);
        at += length + (at[length] == ':');
    }
}

dc_text sim_debug_string(sim_unit *unit, sim_token label) {
    dc_text text = {0};
    if (!label.length)
        return text;
    if (!unit->has_strings)
        index_labels(unit);
    int64_t offset = sim_intern(&unit->strings, "", 0, label, -1);
    for (char *at = offset < 0 ? NULL : unit->source + offset; at;) {
        at += strspn(at, ", \t\n");
        at += strncmp(at, ".b8", 3) == 0 ? 3 : 0;
        long character = strtol(at, &at, 10);
        if (character < ' ')
            break;
        dc_text_add(&text, "%c", (int)character);
    }
    return text;
}
