/* Algorithms in which one PE computes each result and the others copy it, so all agree. */
#include "corpus/kernels/shmem/member.h"

enum { RESULT, STEP, FIRST_ROUND };

/* Rank 0 adds from left to right. */
static void linear_body(const dc_pe *pe) {
    member m = join(pe);
    for (int rank = 1; m.rank == 0 && rank < m.size; rank++)
        absorb(&m, all_columns(&m), rank);
    dc_barrier(pe->worker);
    fetch(&m, m.partial, m.rank ? all_columns(&m) : (range){0}, 0);
    leave(&m);
}

/* A binomial tree: a rank's parent is the rank without its lowest bit. */
static void tree_body(const dc_pe *pe) {
    member m = join(pe);
    int span = 1;
    int round = FIRST_ROUND;
    for (; span < m.size && !(m.rank & span); span *= 2, round++)
        if (m.rank + span < m.size) {
            await(&m, round, 1);
            absorb(&m, all_columns(&m), m.rank + span);
        }
    if (m.rank) {
        tell(&m, round, m.rank - span);
        await(&m, RESULT, 1);
        fetch(&m, m.partial, all_columns(&m), m.rank - span);
    }
    while (span /= 2)
        if (m.rank + span < m.size)
            tell(&m, RESULT, m.rank + span);
    leave(&m);
}

/* Chunk c starts on rank c and goes round twice: first it gathers terms, then it is copied. So
 * each chunk has its own order, and a result depends on its position. */
static void ring_body(const dc_pe *pe) {
    member m = join(pe);
    int left = (m.rank + m.size - 1) % m.size;
    uint64_t received = 0;
    for (int step = 0; step < 2 * m.size - 1; step++) {
        int chunk = (m.rank + 2 * m.size - step) % m.size;
        range columns = {dc_share(m.n, chunk, m.size), dc_share(m.n, chunk + 1, m.size)};
        if (columns.from == columns.to)
            continue;
        if (step > 0)
            await(&m, STEP, ++received);
        if (step >= m.size)
            fetch(&m, m.partial, columns, left);
        else if (step > 0)
            absorb(&m, columns, left);
        if (step < 2 * m.size - 2)
            tell(&m, STEP, (m.rank + 1) % m.size);
    }
    leave(&m);
}

/* Each rank owns some columns, and starts with its own term. No order can change an exact sum. */
static void exact_body(const dc_pe *pe) {
    enum { BLOCK = 16 };
    member m = join(pe);
    range own = my_share(pe->worker, m.n);
    size_t width = width_of(m.r.dtype);
    for (int64_t from = own.from; from < own.to; from += BLOCK) {
        range columns = {from, smaller(from + BLOCK, own.to)};
        exact_sum sums[BLOCK] = {0};
        for (int step = 0; step < m.size; step++) {
            fetch(&m, m.inbox, columns, (m.rank + step) % m.size);
            for (int64_t i = from; i < columns.to; i++)
                exact_add(&sums[i - from], &m.r, m.inbox[i]);
        }
        uint64_t results[BLOCK];
        for (int64_t i = 0; i < columns.to - from; i++)
            put(&(dc_array){.data = results, .dtype = m.r.dtype}, i, exact_finish(&sums[i], &m.r));
        for (int rank = 0; rank < m.size; rank++)
            dc_pe_put(pe, (char *)pe->dest + (size_t)from * width, results,
                      (size_t)(columns.to - from) * width, pe_of(&m, rank));
    }
    dc_barrier(pe->worker);
}

const dc_kernel linear = {ALLREDUCE("linear", linear_body), FIXED_ORDER,
                          .summary = "the first PE adds from left to right, and the others copy"};
const dc_kernel tree = {ALLREDUCE("tree", tree_body), FIXED_ORDER,
                        .summary = "up a binomial tree, and down again"};
const dc_kernel ring = {ALLREDUCE("ring", ring_body), .require = DC_BIT(DC_CHECK_ZEROS),
                        .nan = DC_NAN_PROPAGATE,
                        .summary = "chunks go round a ring, each from another PE"};
const dc_kernel exact = {ALLREDUCE("exact", exact_body), CORRECTLY_ROUNDED,
                         .summary = "exact sums, with the same bits in any order"};
