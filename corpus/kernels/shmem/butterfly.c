/* Algorithms in which pairs of PEs swap, at distances 1, 2, 4 and so on. */
#include "corpus/kernels/shmem/member.h"

enum { RESULT, FIRST_ROUND };

/* The largest power of two of the ranks take part. Each of the rest has one of them stand in. */
static int core_of(const member *m) {
    int core = 1;
    while (2 * core <= m->size)
        core *= 2;
    return core;
}

static void around_the_core(const dc_pe *pe, void (*butterfly)(const member *m, int core)) {
    member m = join(pe);
    int core = core_of(&m);
    if (m.rank >= core) {
        await(&m, RESULT, 1);
        fetch(&m, m.partial, all_columns(&m), m.rank - core);
    } else {
        bool stands_in = m.rank + core < m.size;
        if (stands_in)
            absorb(&m, all_columns(&m), m.rank + core);
        butterfly(&m, core);
        if (stands_in)
            tell(&m, RESULT, m.rank + core);
    }
    leave(&m);
}

/* Returns once the partner has come as far. */
static void meet(const member *m, int signal, int partner) {
    tell(m, signal, partner);
    await(m, signal, 1);
}

/* Both of a pair compute every column. Neither may overwrite what the other has yet to read. */
static void doubling(const member *m, int core) {
    for (int span = 1, signal = FIRST_ROUND; span < core; span *= 2) {
        int partner = m->rank ^ span;
        meet(m, signal++, partner);
        fetch(m, m->inbox, all_columns(m), partner);
        meet(m, signal++, partner);
        merge_inbox(m, all_columns(m), partner);
    }
}

/* A pair splits its columns, recurses on its halves, and then swaps the finished ones. */
static void halve(const member *m, int core, int span, int signal, range columns) {
    if (span == core)
        return;
    int partner = m->rank ^ span;
    int64_t middle = columns.from + (columns.to - columns.from) / 2;
    range halves[2] = {{columns.from, middle}, {middle, columns.to}};
    bool upper = m->rank & span;
    meet(m, signal, partner);
    absorb(m, halves[upper], partner);
    halve(m, core, 2 * span, signal + 2, halves[upper]);
    meet(m, signal + 1, partner);
    fetch(m, m->partial, halves[!upper], partner);
}

static void halving(const member *m, int core) {
    halve(m, core, 1, FIRST_ROUND, all_columns(m));
}

static void doubling_body(const dc_pe *pe) {
    around_the_core(pe, doubling);
}

static void rabenseifner_body(const dc_pe *pe) {
    around_the_core(pe, halving);
}

const dc_kernel recursive_doubling = {ALLREDUCE("recursive-doubling", doubling_body), FIXED_ORDER,
                                      .summary = "pairs swap whole rows, at doubling distances"};
const dc_kernel rabenseifner = {ALLREDUCE("rabenseifner", rabenseifner_body), FIXED_ORDER,
                                .summary = "pairs halve the columns, then gather the results"};
