#include "adapters/sim/stop.h"

#include "adapters/sim/embedding.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

static sim_listener listener;

void detcheck_sim_listen(sim_listener new_listener) {
    listener = new_listener;
}

static void leave_mark(char mark, const char *kind, const char *message) {
    char record[2048];
    const char *path = getenv(SIM_ENV_MARKS);
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    snprintf(record, sizeof record, "%c%.120s\n%.1900s", mark, kind, message);
    /* In one piece, since several processes may share the file. */
    if (write(file, record, strlen(record) + 1) < 0)
        perror("detcheck sim: cannot leave a mark");
    close(file);
}

void sim_mark(char mark) {
    leave_mark(mark, "", "");
}

void sim_mark_with(char mark, const char *kind) {
    leave_mark(mark, kind, "");
}

void sim_mark_launch(uint64_t blocks) {
    static uint64_t most;
    char number[24];
    if (blocks <= most)
        return;
    most = blocks;
    snprintf(number, sizeof number, "%llu", (unsigned long long)blocks);
    leave_mark(SIM_MARK_LAUNCH, number, "");
}

/* `mark` is 0 for a note. */
static void say(const char *lead, char mark, const char *format, va_list arguments) {
    char message[8192];
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): every caller has started it */
    vsnprintf(message, sizeof message, format, arguments);
    fflush(stdout);
    if (listener)
        listener(lead, message, mark == SIM_MARK_FATAL || mark == SIM_MARK_LACK);
    else
        fprintf(stderr, "detcheck sim: %s%s%s\n", lead, *lead ? ": " : "", message);
    if (mark)
        leave_mark(mark, lead, message);
}

void sim_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(SIM_KIND_NOTE, 0, format, arguments);
    va_end(arguments);
}

static void report(const char *kind, bool fatal, const char *format, va_list arguments) {
    const char *gpu = getenv(SIM_ENV_GPU);
    const char *seed = getenv(SIM_ENV_SEED);
    say(kind, fatal ? SIM_MARK_FATAL : SIM_MARK_FINDING, format, arguments);
    if (gpu && seed)
        fprintf(stderr, "  on a simulated GPU; --gpu %s --seed %s repeats it\n", gpu, seed);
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
    say(SIM_KIND_LACK, SIM_MARK_LACK, format, arguments);
    va_end(arguments);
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

void *sim_grow(void *items, int count, int *capacity, size_t item_bytes) {
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 8;
    size_t bytes = item_bytes * (size_t)*capacity;
    return granted(realloc(items, bytes), bytes);
}
