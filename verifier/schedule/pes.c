/* The PE runtime: symmetric memory and one-sided calls, on the workers of either schedule. */
#include "verifier/schedule/atomics.h"
#include "verifier/schedule/team.h"

#include <detcheck/base/dtype.h>

#include <inttypes.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GUARD_BYTES = 64 };
enum { SOURCE, DEST, SCRATCH, OBJECTS };

/* PE p has its copy at base + p * pitch. */
typedef struct object {
    const char *name;
    unsigned char *base;
    size_t bytes, pitch;
} object;

/* With a thousand threads on a few cores, waiting must not poll. */
typedef struct doorbell {
    uint32_t rings, sleeping;
} doorbell;

typedef struct world {
    const dc_call *call;
    dc_team *team;
    dc_pe_body body;
    const dc_array *values, *out;
    int32_t start, stride, size;
    int64_t calls, n;
    bool in_place;
    unsigned char poison;
    object objects[OBJECTS];
    doorbell *doorbells;
    bool damaged;
} world;

typedef struct inside {
    dc_pe pe; /* first, so that the calls can find the world */
    world *world;
} inside;

static world *world_of(const dc_pe *pe) {
    return ((const inside *)pe)->world;
}

static unsigned char *copy_on(const world *w, int which, int32_t pe) {
    const object *o = &w->objects[which];
    return o->base + (size_t)pe * o->pitch;
}

static unsigned char *row_of(const world *w, const dc_array *array, int64_t call, int32_t pe) {
    return (unsigned char *)array->data +
           (size_t)(call * w->call->workers + pe) * w->objects[DEST].bytes;
}

static void stop_at(world *w, dc_diagnosis damage) {
    /* Of several threads, the first reports, and the process ends with that. */
    while (__atomic_test_and_set(&w->damaged, __ATOMIC_SEQ_CST))
        pause();
    w->team->damage = damage;
    w->team->give_up(false, damage.evidence);
}

static void *translate(const dc_pe *pe, const void *address, size_t bytes, int32_t target,
                       const char *what) {
    world *w = world_of(pe);
    if (target < 0 || target >= w->call->workers)
        stop_at(w, dc_diagnosed(DC_CAUSE_OUT_OF_BOUNDS, "PE %d %s PE %d, but there are %d PEs",
                                pe->me, what, target, w->call->workers));
    const object *begins_in = NULL;
    for (int which = 0; which < OBJECTS; which++) {
        size_t offset = (uintptr_t)address - (uintptr_t)copy_on(w, which, pe->me);
        if (offset > w->objects[which].bytes)
            continue;
        if (bytes <= w->objects[which].bytes - offset)
            return copy_on(w, which, target) + offset;
        begins_in = &w->objects[which];
    }
    stop_at(w, dc_diagnosed(DC_CAUSE_OUT_OF_BOUNDS, "PE %d %s PE %d, at %zu bytes that %s %s",
                            pe->me, what, target, bytes,
                            begins_in ? "run past the end of its" : "are outside its",
                            begins_in ? begins_in->name : "source, dest and scratch"));
    return NULL;
}

static void move(const dc_pe *pe, void *to, const void *from, size_t bytes) {
    dc_yield(pe->worker);
    if (bytes)
        memmove(to, from, bytes);
    dc_yield(pe->worker);
}

static void put(const dc_pe *pe, void *remote, const void *local, size_t bytes, int32_t target) {
    move(pe, bytes ? translate(pe, remote, bytes, target, "put to") : NULL, local, bytes);
}

static void get(const dc_pe *pe, void *local, const void *remote, size_t bytes, int32_t target) {
    move(pe, local, bytes ? translate(pe, remote, bytes, target, "read from") : NULL, bytes);
}

static uint64_t signal_pe(const dc_pe *pe, uint64_t *remote, uint64_t amount, int32_t target) {
    void *word = translate(pe, remote, sizeof *remote, target, "signalled");
    uint64_t before = pe->worker->context->add(pe->worker, word, DC_U64, amount);
    doorbell *bell = &world_of(pe)->doorbells[target];
    __atomic_fetch_add(&bell->rings, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&bell->sleeping, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    dc_yield(pe->worker);
    return before;
}

static void sleep_while(doorbell *bell, const uint64_t *word, uint64_t value) {
    uint32_t rings = __atomic_load_n(&bell->rings, __ATOMIC_SEQ_CST);
    /* A word can also be set by a put, which does not ring. */
    struct timespec limit = {.tv_nsec = 50000000};
    __atomic_store_n(&bell->sleeping, 1, __ATOMIC_SEQ_CST);
    if (dc_word_load(word, sizeof *word) == value)
        syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, rings, &limit, NULL, 0);
    __atomic_store_n(&bell->sleeping, 0, __ATOMIC_SEQ_CST);
}

static uint64_t wait_until(const dc_pe *pe, const uint64_t *own, uint64_t least) {
    world *w = world_of(pe);
    uint64_t value;
    translate(pe, own, sizeof *own, pe->me, "waited on");
    while ((value = dc_atomic_load(pe->worker, own, sizeof *own)) < least)
        if (w->team->seeded)
            dc_wait(pe->worker, own, sizeof *own, value);
        else
            sleep_while(&w->doorbells[pe->me], own, value);
    return value;
}

static void enter(const world *w, int64_t call, int32_t pe) {
    size_t bytes = w->objects[DEST].bytes;
    memcpy(copy_on(w, DEST, pe), row_of(w, w->out, call, pe), bytes);
    memcpy(copy_on(w, SOURCE, pe), row_of(w, w->values, call, pe), bytes);
}

/* The source goes back too, to be compared with its original. */
static void leave(const world *w, int64_t call, int32_t pe) {
    size_t bytes = w->objects[DEST].bytes;
    memcpy(row_of(w, w->out, call, pe), copy_on(w, DEST, pe), bytes);
    if (!w->in_place)
        memcpy(row_of(w, w->values, call, pe), copy_on(w, SOURCE, pe), bytes);
    memset(copy_on(w, SOURCE, pe), w->poison, bytes);
    memset(copy_on(w, DEST, pe), w->poison, bytes);
}

static void take_part(const dc_worker *worker, void *shared) {
    world *w = shared;
    int32_t me = w->start + worker->rank * w->stride;
    inside own = {{w->call, worker, me, w->start, w->stride, w->n, copy_on(w, SOURCE, me),
                   copy_on(w, DEST, me), copy_on(w, SCRATCH, me)},
                  w};
    for (int64_t call = 0; call < w->calls; call++) {
        dc_yield(worker);
        enter(w, call, me);
        w->body(&own.pe);
        leave(w, call, me);
    }
}

static bool is_outside(const world *w, int32_t pe) {
    int32_t offset = pe - w->start;
    return offset < 0 || offset % w->stride || offset / w->stride >= w->size;
}

/* Every PE has left, so all of the heap is poison again. */
static dc_diagnosis inspect(const world *w, int which, int32_t pe) {
    const object *o = &w->objects[which];
    const unsigned char *data = copy_on(w, which, pe);
    for (ptrdiff_t at = -GUARD_BYTES; at < (ptrdiff_t)(o->bytes + GUARD_BYTES); at++) {
        if (data[at] == w->poison)
            continue;
        if (at >= 0 && at < (ptrdiff_t)o->bytes)
            return dc_diagnosed(DC_CAUSE_UNKNOWN,
                                "the %s of PE %d was written after that PE had returned, as when "
                                "a barrier is missing",
                                o->name, pe);
        return dc_diagnosed(DC_CAUSE_OUT_OF_BOUNDS,
                            "the kernel wrote to byte %td of the %s of PE %d, which has %zu", at,
                            o->name, pe, o->bytes);
    }
    return (dc_diagnosis){0};
}

static void run(world *w) {
    for (int32_t pe = 0; pe < w->call->workers; pe++)
        if (is_outside(w, pe))
            enter(w, 0, pe);
    w->call->context->parallel(w->call, w->size, take_part, w);
    for (int32_t pe = 0; pe < w->call->workers; pe++) {
        if (is_outside(w, pe))
            leave(w, 0, pe);
        for (int which = SOURCE; which <= DEST && !w->team->damage.cause; which++)
            w->team->damage = inspect(w, which, pe);
    }
}

static world world_for(const dc_call *call, dc_pe_body body) {
    world w = {.call = call,
               .team = dc_team_of(call->context),
               .body = body,
               .values = dc_input(call, "values"),
               .out = dc_output(call, "out"),
               .start = (int32_t)dc_setting_int(call->params, "start", 0),
               .stride = (int32_t)dc_setting_int(call->params, "stride", 1),
               .calls = dc_setting_int(call->params, "calls", 1),
               .in_place = dc_setting_int(call->params, "in_place", 0),
               .poison = call->seed % 2 ? 0x3c : 0xff};
    /* Any other operation has all its PEs in one team, with scratch alone. */
    if (!w.values || !w.out || !dc_setting(call->params, "calls")) {
        static char nothing;
        static const dc_array empty = {.data = &nothing};
        w.values = w.out = &empty;
        w.size = call->workers;
        return w;
    }
    w.size =
        (int32_t)dc_setting_int(call->params, "size", (call->workers - 1 - w.start) / w.stride + 1);
    w.n = w.values->count / w.calls / call->workers;
    return w;
}

static void on_pes(const dc_call *call, dc_pe_body body) {
    world w = world_for(call, body);
    size_t pes = (size_t)call->workers;
    size_t bytes = (size_t)w.n * (size_t)dc_types[call->dtype].bytes;
    size_t room = (bytes + 3 * (size_t)GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
    size_t share = call->workspace_bytes / pes;
    unsigned char *heap = aligned_alloc(GUARD_BYTES, 2 * room * pes);
    w.doorbells = calloc(pes, sizeof *w.doorbells);
    if (heap && w.doorbells) {
        memset(heap, w.poison, 2 * room * pes);
        w.objects[DEST] = (object){"dest", heap + GUARD_BYTES, bytes, 2 * room};
        w.objects[SOURCE] = (object){"source", heap + room + GUARD_BYTES, bytes, 2 * room};
        w.objects[SCRATCH] = (object){"scratch", call->workspace, share, share};
        if (w.in_place)
            w.objects[SOURCE] = w.objects[DEST];
        run(&w);
    } else {
        w.team->give_up(false, "out of memory for the PEs' symmetric arrays");
    }
    free(w.doorbells);
    free(heap);
}

void dc_context_add_pes(dc_context *context) {
    context->on_pes = on_pes;
    context->put = put;
    context->get = get;
    context->signal = signal_pe;
    context->wait_until = wait_until;
}
