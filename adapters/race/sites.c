/* From an act to its kernel, its frames and their lines of source. */
#include "adapters/race/wording.h"

#include <detcheck/base/text.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_SOURCE = 200, MOST_CALLS = 16 };

static const char *read_line(dc_pool *pool, const char *path, int64_t number) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "re") : NULL;
    char *line = NULL;
    size_t room = 0;
    const char *found = NULL;
    while (file && number > 0 && getline(&line, &room, file) >= 0)
        number--;
    if (line && !number) {
        const char *start = line + strspn(line, " \t");
        size_t length = strcspn(start, "\r\n");
        found = dc_pool_print(pool, "%.*s",
                              (int)(length < LONGEST_SOURCE ? length : LONGEST_SOURCE), start);
    }
    free(line);
    if (file)
        fclose(file);
    return found;
}

/* nvcc names its own headers by way of bin/../targets. */
static const char *plain_path(dc_pool *pool, const char *path) {
    char *real = strstr(path, "/../") ? realpath(path, NULL) : NULL;
    const char *plain = dc_pool_print(pool, "%s", real ? real : path);
    free(real);
    return plain;
}

/* The length of a namespace that nobody wrote: an anonymous one, nvcc's for a file's own functions,
 * or one in capitals that holds a library's version. */
static size_t clutter_at(const char *at) {
    static const char *const anonymous[] = {"(anonymous namespace)::", "()::"};
    size_t word = strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    const char *number = memchr(at, '_', word);
    for (int i = 0; i < DC_COUNT(anonymous); i++)
        if (strncmp(at, anonymous[i], strlen(anonymous[i])) == 0)
            return strlen(anonymous[i]);
    if (strncmp(at, "_INTERNAL_", 10) == 0)
        word = strcspn(at, ":");
    else if (!number || strspn(number + 1, "0123456789") < 4)
        return 0;
    return strncmp(at + word, "::", 2) == 0 ? word + 2 : 0;
}

static char *plain_function(dc_pool *pool, const char *name) {
    char *plain = dc_pool_new(pool, strlen(name) + 1);
    if (!plain)
        return NULL;
    for (char *to = plain; *name;) {
        size_t clutter = to == plain || strchr(":<( ", to[-1]) ? clutter_at(name) : 0;
        if (!clutter)
            *to++ = *name++;
        name += clutter;
    }
    return plain;
}

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

static dc_status add_frames(dc_pool *pool, const sim_site *site, dc_items *frames,
                            dc_error *error) {
    for (const char *at = after(site->text); *at; at = after(after(after(at)))) {
        dc_frame frame = {plain_path(pool, at), strtoll(after(at), NULL, 10),
                          *after(after(at)) ? plain_function(pool, after(after(at))) : NULL};
        if (!frame.file)
            return DC_NO_MEMORY(error);
        frame.source = read_line(pool, frame.file, frame.line);
        if (frame.line)
            DC_TRY(dc_items_add(pool, frames, dc_pool_copy(pool, &frame, sizeof frame), error));
    }
    return DC_OK;
}

static dc_act caller_of(dc_act act) {
    uint32_t depth = act.event->depth;
    while (act.event && (act.event->depth >= depth || dc_site_of(act)->role != SIM_ROLE_CALL))
        act = dc_act_before(act);
    return act;
}

/* The CUDA toolkit's headers lie in a folder `include`, beside its cuda_runtime.h or below that. */
static bool is_toolkits(const char *file) {
    char path[4096];
    struct stat facts;
    for (const char *at = file; (at = strstr(at, "/include/")); at++) {
        dc_print(path, sizeof path, "%.*s/include/cuda_runtime.h", (int)(at - file), file);
        if (stat(path, &facts) == 0)
            return true;
    }
    return strstr(file, "/targets/") && strstr(file, "-linux/include/");
}

/* The innermost frame is often only the wrapper of an intrinsic, or of a line of assembly. */
static const dc_frame *choose_frame(const dc_items *frames, bool is_assembly) {
    if (!frames->count)
        return NULL;
    const dc_frame *innermost = frames->at[0];
    bool is_wrapped = is_toolkits(innermost->file);
    for (int i = 0; is_wrapped && i < frames->count; i++)
        if (!is_toolkits(((const dc_frame *)frames->at[i])->file))
            return frames->at[i];
    for (int i = 0; (is_wrapped || is_assembly) && i < frames->count; i++)
        if (strcmp(((const dc_frame *)frames->at[i])->file, innermost->file) != 0)
            return frames->at[i];
    return innermost;
}

static const char *access_of(const sim_site *site) {
    bool is_ordered = site->flags & SIM_SITE_ORDERED;
    switch (site->role) {
    case SIM_ROLE_ATOMIC:
        return site->flags & SIM_SITE_ADDS        ? "atomic add"
               : site->flags & SIM_SITE_SWAPS     ? "compare-and-swap"
               : site->flags & SIM_SITE_EXCHANGES ? "atomic exchange"
                                                  : "atomic update";
    case SIM_ROLE_STORE:
        return is_ordered ? "volatile or atomic store" : "store";
    case SIM_ROLE_COPY:
        return "copy";
    default:
        return is_ordered ? "volatile or atomic load" : "load";
    }
}

dc_status dc_describe_site(dc_pool *pool, dc_act act, dc_race_site *site, dc_error *error) {
    const sim_site *own = dc_site_of(act);
    const sim_traced_work *work = dc_work_of(act);
    *site = (dc_race_site){plain_function(pool, work->name), work->launch, access_of(own)};
    if (!site->kernel || (work->launch && !(site->ptx = dc_pool_print(pool, "%s", own->text))))
        return DC_NO_MEMORY(error);
    for (int calls = 0; act.event && calls < MOST_CALLS; calls++) {
        DC_TRY(add_frames(pool, dc_site_of(act), &site->frames, error));
        if (!act.event->depth || own->role == SIM_ROLE_COPY)
            break;
        act = caller_of(act);
    }
    site->at = choose_frame(&site->frames, own->flags & SIM_SITE_ASSEMBLY);
    return DC_OK;
}
