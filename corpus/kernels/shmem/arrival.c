/* Each PE adds contributions as they land, so no two PEs, and no two runs, need share an order. */
#include "corpus/kernels/shmem/member.h"

enum { TICKET };

static void arrival_body(const dc_pe *pe) {
    member m = join(pe);
    uint64_t *landed = m.signals + SIGNALS; /* ranks plus one, in the order of their tickets */
    dc_array source = {.data = m.inbox, .dtype = m.r.dtype};
    for (int step = 0; step < m.size; step++) {
        int target = pe_of(&m, (m.rank + step) % m.size);
        uint64_t ticket = dc_pe_signal(pe, &m.signals[TICKET], 1, target);
        dc_pe_signal(pe, &landed[ticket], (uint64_t)m.rank + 1, target);
    }
    for (int ticket = 0; ticket < m.size; ticket++) {
        int sender = (int)dc_pe_wait(pe, &landed[ticket], 1) - 1;
        dc_pe_get(pe, m.inbox, pe->source, (size_t)m.n * width_of(m.r.dtype), pe_of(&m, sender));
        for (int64_t i = 0; i < m.n; i++)
            m.partial[i] = combine(&m.r, ticket ? m.partial[i] : m.r.start, term_at(&source, i));
    }
    /* In place, `dest` is the source that others may still be reading. */
    dc_barrier(pe->worker);
    leave(&m);
}

const dc_kernel arrival = {ALLREDUCE("arrival", arrival_body), .require = DC_BIT(DC_CHECK_ZEROS),
                           .allow = DC_BIT(DC_CHECK_REPEATABLE) | DC_BIT(DC_CHECK_AGREEMENT),
                           .nan = DC_NAN_PROPAGATE,
                           .summary = "each PE adds contributions as they land"};
