#include "adapters/sim/stop.h"

#include "adapters/sim/embedding.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

static sim_listener listener;

void detcheck_sim_listen(sim_listener new_listener) {
    listener = new_listener;
}

static void say(const char *lead, bool fatal, const char *format, va_list arguments) {
    char message[8192];
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): every caller has started it */
    vsnprintf(message, sizeof message, format, arguments);
    fflush(stdout);
    if (listener)
        listener(lead, message, fatal);
    else
        fprintf(stderr, "detcheck sim: %s%s%s\n", lead, *lead ? ": " : "", message);
}

void sim_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(SIM_KIND_NOTE, false, format, arguments);
    va_end(arguments);
}

void sim_mark(char mark) {
    const char *path = getenv(SIM_ENV_MARKS);
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file >= 0) {
        dprintf(file, "%c", mark);
        close(file);
    }
}

static void report(const char *kind, bool fatal, const char *format, va_list arguments) {
    const char *gpu = getenv(SIM_ENV_GPU);
    const char *seed = getenv(SIM_ENV_SEED);
    say(kind, fatal, format, arguments);
    if (gpu && seed)
        fprintf(stderr, "  on a simulated GPU; --gpu %s --seed %s repeats it\n", gpu, seed);
    sim_mark(SIM_MARK_FINDING);
}

void sim_report(const char *kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(kind, false, format, arguments);
    va_end(arguments);
}

void sim_finding(const char *kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(kind, true, format, arguments);
    va_end(arguments);
    _exit(DC_BROKEN);
}

void sim_lacks(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(SIM_KIND_LACK, true, format, arguments);
    va_end(arguments);
    sim_mark(SIM_MARK_LACK);
    _exit(DC_UNABLE);
}

static void *granted(void *memory, size_t bytes) {
    if (!memory)
        sim_lacks("out of memory: %zu more bytes were needed", bytes);
    return memory;
}

void *sim_new(size_t bytes) {
    return granted(calloc(1, bytes ? bytes : 1), bytes);
}

void *sim_new_aligned(size_t bytes) {
    bytes = (bytes / 64 + 1) * 64;
    return memset(granted(aligned_alloc(64, bytes), bytes), 0, bytes);
}

void *sim_resize(void *memory, size_t bytes) {
    return granted(realloc(memory, bytes ? bytes : 1), bytes);
}

void *sim_grow(void *items, int count, int *capacity, size_t item_bytes) {
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 8;
    return sim_resize(items, item_bytes * (size_t)*capacity);
}
