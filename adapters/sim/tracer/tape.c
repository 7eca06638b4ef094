#include "adapters/sim/tracer/tape.h"

#include "adapters/sim/tracer/tracer.h"
#include "verifier/base/index.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    char path[PATH_MAX]; /* until the first launch */
    sim_trace_header *header;
    size_t bytes;
    dc_index written;
} tape;

void sim_trace_to(const char *path) {
    if (tape.header)
        munmap(tape.header, tape.bytes);
    dc_index_free(&tape.written);
    tape.header = NULL;
    tape.written = (dc_index){0};
    dc_print(tape.path, sizeof tape.path, "%s", path ? path : "");
    sim.tracing = false;
}

/* A child would write into its parent's trace. */
static void leave_to_parent(void) {
    sim.tracing = false;
}

void sim_tape_start(void) {
    struct stat facts;
    if (!*tape.path)
        return;
    int file = open(tape.path, O_RDWR | O_CLOEXEC);
    void *memory = file >= 0 && fstat(file, &facts) == 0
                       ? mmap(NULL, tape.bytes = (size_t)facts.st_size, PROT_READ | PROT_WRITE,
                              MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED)
        sim_lacks("cannot write the trace: %s", strerror(errno));
    close(file);
    *tape.path = '\0';
    tape.header = memory;
    sim.tracing =
        __atomic_fetch_add(&tape.header->processes, 1, __ATOMIC_RELAXED) == tape.header->wanted;
    pthread_atfork(NULL, NULL, leave_to_parent);
}

void *sim_tape_add(sim_record_kind kind, uint64_t bytes) {
    uint64_t words = (bytes + 7) / 8;
    if (tape.header->overflowed || words > tape.bytes / 8 - tape.header->end) {
        tape.header->overflowed = true;
        sim.tracing = false;
        return NULL;
    }
    sim_record *record = sim_tape_at(tape.header->end);
    *record = (sim_record){kind, (uint32_t)words};
    tape.header->end += (sim_ref)words;
    return record;
}

void *sim_tape_at(sim_ref ref) {
    return (uint64_t *)tape.header + ref;
}

sim_ref sim_tape_ref(const void *record) {
    return record ? (sim_ref)((const uint64_t *)record - (const uint64_t *)tape.header) : 0;
}

static dc_hash key_of(uint64_t thing, uint64_t aspect) {
    return dc_hash_bytes((dc_hash){0}, (uint64_t[]){thing, aspect}, 2 * sizeof thing);
}

sim_ref sim_tape_recall(uint64_t thing, uint64_t aspect) {
    int64_t ref = dc_index_find(&tape.written, key_of(thing, aspect));
    return ref < 0 ? 0 : (sim_ref)ref;
}

void sim_tape_remember(uint64_t thing, uint64_t aspect, const void *record) {
    int64_t held;
    dc_error error;
    if (dc_index_intern(&tape.written, key_of(thing, aspect), sim_tape_ref(record), &held,
                        &error) != DC_OK)
        sim_lacks("%s", error.message);
}
