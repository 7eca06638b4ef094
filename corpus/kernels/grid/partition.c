#include "corpus/kernels/grid/partition.h"

/* Each prime factor, from the largest, splits the axis whose parts are longest. */
static void split(part *p, int32_t pes, int rank, bool boxes) {
    p->parts[0] = p->parts[1] = p->parts[2] = 1;
    for (int32_t factor = pes; factor > 1; factor--) {
        bool is_prime = true;
        for (int32_t divisor = 2; divisor * divisor <= factor; divisor++)
            is_prime &= factor % divisor != 0;
        for (; is_prime && pes % factor == 0; pes /= factor) {
            int longest = 3 - rank;
            for (int axis = longest; boxes && axis < 3; axis++)
                if (p->g.shape[axis] * p->parts[longest] > p->g.shape[longest] * p->parts[axis])
                    longest = axis;
            p->parts[longest] *= factor;
        }
    }
}

static part part_of(const dc_call *call, int32_t me) {
    part p = {.g = grid_of(call)};
    split(&p, call->workers, dc_input(call, "u")->rank,
          ((const scheme *)call->kernel->data)->boxes);
    for (int axis = 2; axis >= 0; me /= p.parts[axis--]) {
        p.from[axis] = dc_share(p.g.shape[axis], me % p.parts[axis], p.parts[axis]);
        p.to[axis] = dc_share(p.g.shape[axis], me % p.parts[axis] + 1, p.parts[axis]);
        p.shape[axis] = dc_share(p.g.shape[axis], 1, p.parts[axis]) + 2 * p.g.radius[axis];
    }
    return p;
}

static size_t field_bytes(const part *p) {
    return (size_t)(p->shape[0] * p->shape[1] * p->shape[2]) * p->g.width;
}

size_t partition_bytes(const dc_call *call) {
    part p = part_of(call, 0);
    return 2 * field_bytes(&p) * (size_t)call->workers;
}

/* Where a cell lies in the local field of a PE whose box begins at `from`. */
static int64_t local(const part *p, const int64_t from[3], const int64_t at[3]) {
    int64_t own = 0;
    for (int axis = 0; axis < 3; axis++)
        own = own * p->shape[axis] + at[axis] - from[axis] + p->g.radius[axis];
    return own;
}

static size_t offset_of(const part *p, int64_t z, int64_t y, int64_t x) {
    return (size_t)local(p, p->from, (int64_t[]){z, y, x}) * p->g.width;
}

static int32_t owner_along(const part *p, int axis, int64_t at) {
    int64_t small = p->g.shape[axis] / p->parts[axis];
    int64_t larger = p->g.shape[axis] % p->parts[axis];
    return (int32_t)(at < larger * (small + 1) ? at / (small + 1) : (at - larger) / small);
}

/* Gets cells of a row from one PE, and returns how many. Those outside the grid stay 0. */
static int64_t get_run(part *p, const char *field, const int64_t at[3], int64_t end,
                       int64_t shift) {
    int64_t there[3];
    int64_t from[3];
    int64_t left = 1;
    int32_t owner = 0;
    for (int axis = 0; axis < 3; axis++) {
        there[axis] = wrapped(&p->g, axis, at[axis] + (p->parts[axis] > 1 ? shift : 0));
        shift = p->parts[axis] > 1 ? 0 : shift;
        if (there[axis] < 0)
            return axis < 2 ? end - at[2] : 1;
        int32_t along = owner_along(p, axis, there[axis]);
        owner = owner * p->parts[axis] + along;
        from[axis] = dc_share(p->g.shape[axis], along, p->parts[axis]);
        left = dc_share(p->g.shape[axis], along + 1, p->parts[axis]) - there[axis];
    }
    int64_t count = left < end - at[2] ? left : end - at[2];
    dc_pe_get(p->pe, p->now + offset_of(p, at[0], at[1], at[2]),
              field + (size_t)local(p, from, there) * p->g.width, (size_t)count * p->g.width,
              owner);
    return count;
}

void get_halo(part *p, const char *field, int64_t depth, int64_t shift) {
    int64_t from[3];
    int64_t to[3];
    int64_t at[3];
    for (int axis = 0; axis < 3; axis++) {
        int64_t width = depth < p->g.radius[axis] ? depth : p->g.radius[axis];
        from[axis] = p->from[axis] - width;
        to[axis] = p->to[axis] + width;
    }
    for (at[0] = from[0]; at[0] < to[0]; at[0]++)
        for (at[1] = from[1]; at[1] < to[1]; at[1]++) {
            bool is_own =
                at[0] >= p->from[0] && at[0] < p->to[0] && at[1] >= p->from[1] && at[1] < p->to[1];
            for (at[2] = from[2]; at[2] < to[2];)
                at[2] += is_own && at[2] == p->from[2]
                             ? p->to[2] - at[2]
                             : get_run(p, field, at,
                                       is_own && at[2] < p->from[2] ? p->from[2] : to[2], shift);
        }
}

static void copy_box(const part *p, char *field, char *whole, bool outward) {
    size_t bytes = (size_t)(p->to[2] - p->from[2]) * p->g.width;
    for (int64_t z = p->from[0]; z < p->to[0]; z++)
        for (int64_t y = p->from[1]; y < p->to[1]; y++) {
            char *own = field + offset_of(p, z, y, p->from[2]);
            char *there = whole + (size_t)cell_at(&p->g, z, y, p->from[2]) * p->g.width;
            memcpy(outward ? there : own, outward ? own : there, bytes);
        }
}

static void update_box(const part *p, int64_t step) {
    const grid *g = &p->g;
    int64_t rim = g->edge == FIXED ? g->radius[2] : 0;
    int64_t first = p->from[2] > rim ? p->from[2] : rim;
    int64_t end = p->to[2] < g->shape[2] - rim ? p->to[2] : g->shape[2] - rim;
    for (int64_t z = p->from[0]; z < p->to[0]; z++)
        for (int64_t y = p->from[1]; y < p->to[1]; y++)
            for (int64_t x = p->from[2]; x < p->to[2];) {
                size_t own = offset_of(p, z, y, x);
                bool is_fixed = in_rim(g, z, y, x);
                int64_t next = !is_fixed ? end : x < first && first < end ? first : p->to[2];
                if (is_fixed)
                    memcpy(p->next + own, p->now + own, (size_t)(next - x) * g->width);
                else
                    update_row(g, (fields){p->now, p->next, p->next}, p->shape,
                               (int64_t)(own / g->width), cell_at(g, z, y, x), next - x);
                x = next;
            }
    for (int64_t point = 0; point < g->points; point++) {
        int64_t at[3];
        bool is_own = true;
        for (int64_t axis = 2, rest = g->source_index[point]; axis >= 0; rest /= g->shape[axis--]) {
            at[axis] = rest % g->shape[axis];
            is_own &= at[axis] >= p->from[axis] && at[axis] < p->to[axis];
        }
        if (is_own)
            inject(g, p->next, local(p, p->from, at), step, point);
    }
}

/* One barrier a step is enough: others read `now` while this PE writes `next`. */
static void take_part(const dc_pe *pe) {
    part p = part_of(pe->call, pe->me);
    bool has_cells = p.from[0] < p.to[0] && p.from[1] < p.to[1] && p.from[2] < p.to[2];
    p.pe = pe;
    p.now = memset(pe->scratch, 0, 2 * field_bytes(&p));
    p.next = p.now + field_bytes(&p);
    if (has_cells) {
        copy_box(&p, p.now, (char *)p.g.u, false);
        copy_box(&p, p.next, (char *)(p.g.is_wave ? p.g.u_prev : p.g.u), false);
    }
    for (int64_t step = 1; step <= p.g.steps; step++) {
        dc_barrier(pe->worker);
        if (!has_cells)
            continue;
        ((const scheme *)pe->call->kernel->data)->fill_halo(&p);
        update_box(&p, step);
        char *done = p.next;
        p.next = p.now;
        p.now = done;
    }
    if (has_cells)
        copy_box(&p, p.now, p.g.out, true);
    if (has_cells && p.g.is_wave)
        copy_box(&p, p.next, p.g.spare, true);
}

const char *run_partitioned(dc_call *call) {
    dc_on_pes(call, take_part);
    return NULL;
}
