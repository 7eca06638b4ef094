#include "corpus/kernels/shmem/member.h"

size_t scratch_bytes(const dc_call *call) {
    int64_t calls = dc_setting_int(call->params, "calls", 1);
    int64_t n = dc_input(call, "values")->count / calls / call->workers;
    return sizeof(uint64_t) * (size_t)(SIGNALS + call->workers + 2 * n) * (size_t)call->workers;
}

const char *run_on_pes(dc_call *call) {
    dc_on_pes(call, *(const dc_pe_body *)call->kernel->data);
    return NULL;
}

member join(const dc_pe *pe) {
    member m = {pe, reducer_for(pe->call), pe->worker->rank, pe->worker->count, pe->n, pe->scratch};
    dc_array source = {.data = (void *)pe->source, .dtype = pe->call->dtype};
    m.partial = m.signals + SIGNALS + m.size;
    m.inbox = m.partial + m.n;
    memset(m.signals, 0, sizeof *m.signals * (size_t)(SIGNALS + m.size));
    for (int64_t i = 0; i < m.n; i++)
        m.partial[i] = term_at(&source, i);
    dc_barrier(pe->worker);
    return m;
}

void leave(const member *m) {
    dc_array dest = {.data = m->pe->dest, .dtype = m->r.dtype};
    for (int64_t i = 0; i < m->n; i++)
        put(&dest, i, finish(&m->r, m->partial[i], m->size));
    dc_barrier(m->pe->worker);
}

int pe_of(const member *m, int rank) {
    return m->pe->start + rank * m->pe->stride;
}

void fetch(const member *m, uint64_t *into, range columns, int rank) {
    dc_pe_get(m->pe, into + columns.from, m->partial + columns.from,
              sizeof *into * (size_t)(columns.to - columns.from), pe_of(m, rank));
}

void merge_inbox(const member *m, range columns, int rank) {
    for (int64_t i = columns.from; i < columns.to; i++)
        m->partial[i] = rank < m->rank ? combine(&m->r, m->inbox[i], m->partial[i])
                                       : combine(&m->r, m->partial[i], m->inbox[i]);
}

void absorb(const member *m, range columns, int rank) {
    fetch(m, m->inbox, columns, rank);
    merge_inbox(m, columns, rank);
}

void tell(const member *m, int signal, int rank) {
    dc_pe_signal(m->pe, &m->signals[signal], 1, pe_of(m, rank));
}

void await(const member *m, int signal, uint64_t count) {
    dc_pe_wait(m->pe, &m->signals[signal], count);
}

DC_PLUGIN(&linear, &tree, &recursive_doubling, &ring, &rabenseifner, &arrival, &exact)
