/* The program that each PE of an MPI or OpenSHMEM job runs: it serves orders until it is told to
 * finish. Inputs and results never pass through the library. */
#include "adapters/jobs/pe/library.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { GUARD_BYTES = 1024, ALIGNMENT = 256 };

typedef struct task {
    dc_wire_order order;
    int pe;
    size_t row_bytes;
    size_t room; /* for one buffer and its guard zones */
    unsigned char *memory, *source, *dest;
    unsigned char *sources, *dests; /* the rows in the answer */
} task;

static uint64_t mix(uint64_t seed, uint64_t step) {
    uint64_t word = seed + UINT64_C(0x9e3779b97f4a7c15) * (step + 1);
    for (int round = 0; round < 2; round++)
        word = (word ^ word >> 31) * UINT64_C(0xd6e8feb86659fd93);
    return word ^ word >> 32;
}

/* By the seed: no PE waits, one is late, or each waits for a time of its own. */
static void delay(const task *t, int64_t call) {
    uint64_t style = mix(t->order.seed, (uint64_t)call);
    bool is_late =
        t->pe == t->order.start + (int)(style / 4 % (uint64_t)t->order.size) * t->order.stride;
    long microseconds = style % 4 == 0   ? 0
                        : style % 4 == 1 ? is_late * 600L
                                         : (long)(mix(style, (uint64_t)t->pe) % 400);
    struct timespec left = {.tv_nsec = 1000 * microseconds};
    double until = dc_wire_now() + 1e-6 * (double)microseconds;
    while (microseconds && nanosleep(&left, &left) != 0 && dc_wire_now() < until)
        continue;
}

static bool is_in_team(const task *t) {
    int offset = t->pe - t->order.start;
    return offset >= 0 && offset % t->order.stride == 0 && offset / t->order.stride < t->order.size;
}

static void make_call(const task *t, int64_t call, dc_wire_answer *answer) {
    unsigned char *source = t->sources + (size_t)call * t->row_bytes;
    unsigned char *dest = t->dests + (size_t)call * t->row_bytes;
    memcpy(t->dest, dest, t->row_bytes);
    memcpy(t->source, source, t->row_bytes);
    library_synchronise();
    if (is_in_team(t)) {
        if (!t->order.timed)
            delay(t, call);
        double started = dc_wire_now();
        library_reduce(&t->order, t->dest, t->source, answer);
        answer->seconds += dc_wire_now() - started;
    } else {
        library_synchronise();
    }
    /* A member's result is due on return, and its source is its own again. */
    memcpy(dest, t->dest, t->row_bytes);
    if (!t->order.in_place)
        memcpy(source, t->source, t->row_bytes);
    memset(t->source, t->order.poison, t->row_bytes);
    memset(t->dest, t->order.poison, t->row_bytes);
    if (is_in_team(t))
        library_synchronise();
}

static volatile double deadline;

/* On another node, a PE that hangs may be beyond the reach of detcheck and the launcher. */
static void on_tick(int number) {
    (void)number;
    int saved = errno;
    if (dc_wire_now() > deadline)
        _exit(1);
    sched_yield();
    errno = saved;
}

/* Where PEs share cores, one that spins would hold up the others for whole time slices. */
static void watch(const dc_wire_order *order) {
    struct timeval tick = {0};
    if (order) {
        deadline = dc_wire_now() + (double)order->patience;
        tick = order->crowded && library_spins ? (struct timeval){.tv_usec = 100}
                                               : (struct timeval){.tv_sec = order->patience + 1};
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART},
                  NULL);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

/* Turns an order into its answer. */
static bool serve(int pe, const dc_wire_message *order, dc_wire_message *reply) {
    task t = {.pe = pe};
    dc_wire_answer answer = {0};
    size_t rows = order->bytes - sizeof t.order;
    memcpy(&t.order, order->data, sizeof t.order);
    if (!dc_wire_resize(reply, sizeof answer + rows))
        return false;
    t.sources = memcpy(reply->data + sizeof answer, order->data + sizeof t.order, rows);
    t.dests = t.sources + rows / 2;
    t.row_bytes = rows / 2 / (size_t)t.order.calls;
    t.room = (t.row_bytes / ALIGNMENT + 2) * ALIGNMENT + 2 * (size_t)GUARD_BYTES;

    watch(&t.order);
    t.memory = library_prepare(&t.order, 2 * t.room, &answer);
    if (t.memory) {
        memset(t.memory, t.order.poison, 2 * t.room);
        t.dest = t.memory + GUARD_BYTES + t.order.offset;
        t.source = t.order.in_place ? t.dest : t.dest + t.room;
        for (int64_t call = 0; call < t.order.calls; call++)
            make_call(&t, call, &answer);
        for (size_t at = 0; at < 2 * t.room; at++)
            answer.stray |= t.memory[at] != t.order.poison;
    }
    watch(NULL);
    memcpy(reply->data, &answer, sizeof answer);
    return true;
}

static int await_order(const char *folder, int pe, uint64_t number, dc_wire_message *order) {
    int code;
    for (double start = dc_wire_now();
         (code = dc_wire_receive(folder, "order", pe, number, order)) == EAGAIN;)
        dc_wire_pause(dc_wire_now() - start);
    return !code && order->bytes < sizeof(dc_wire_order) ? EPROTO : code;
}

/* Returns 0 once it is told to finish, or an errno value. */
static int take_orders(const char *folder, int pe, const dc_wire_answer *greeting) {
    dc_wire_message order = {0};
    dc_wire_message reply = {0};
    int code = dc_wire_resize(&reply, sizeof *greeting) ? 0 : ENOMEM;
    if (!code)
        memcpy(reply.data, greeting, sizeof *greeting);
    for (uint64_t number = DC_WIRE_GREETING; !code; number++) {
        code = dc_wire_send(folder, "answer", pe, number, &reply);
        if (!code)
            code = await_order(folder, pe, number + 1, &order);
        if (code || ((const dc_wire_order *)order.data)->finish)
            break;
        code = serve(pe, &order, &reply) ? 0 : ENOMEM;
    }
    free(order.data);
    free(reply.data);
    return code;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "Give this program to `detcheck run --plugin`, which launches it.\n%s\n",
                library_mark);
        return 2;
    }
    const char *folder = argv[1];
    dc_wire_answer greeting = {0};
    int pe = library_start(&argc, &argv, &greeting);
    gethostname(greeting.host, sizeof greeting.host - 1);
    int code = take_orders(folder, pe, &greeting);
    if (code) {
        fprintf(stderr,
                "PE %d on %s cannot use %s: %s; --scratch must be a folder that all nodes share\n",
                pe, greeting.host, folder, strerror(code));
        return 1;
    }
    library_stop();
    return 0;
}
