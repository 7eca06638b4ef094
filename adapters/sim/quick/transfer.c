/* Loads and stores of global and shared memory whose addresses are a line. Its two ends stand for
 * all the lanes in the checks of bounds and alignment, and the summary for their shadow. */
#include "adapters/sim/quick/transfer.h"
#include "adapters/sim/machine/deeds.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/quick/strides.h"

enum { PREFETCHED = 4096 };

typedef struct line {
    const sim_region *region;
    int64_t offset, step; /* from lane 0, which may be outside */
    uint64_t first, last; /* of the bytes from end to end */
    bool is_global;
} line;

typedef struct shape {
    int log_bytes, elements;
    bool is_shared, is_signed;
} shape;

/* Whether the lanes of `mask` lie on a line, as they often do where others keep older values. */
static bool fit_line(const uint64_t *lanes, uint32_t mask, uint64_t *base, int64_t *step) {
    uint32_t lowest = (uint32_t)__builtin_ctz(mask);
    uint64_t rise = mask >> lowest & 2 ? lanes[lowest + 1] - lanes[lowest] : 0;
    *step = (int32_t)rise;
    *base = lanes[lowest] - lowest * (uint64_t)*step;
    SIM_EACH_LANE (lane, mask)
        if (lanes[lane] != *base + lane * (uint64_t)*step)
            return false;
    return true;
}

/* Returns false unless every lane's access is allowed. */
SIM_INLINE bool locate(sim_warp *warp, const sim_op *op, uint32_t mask, shape s, bool writes,
                       line *l) {
    const sim_row *row = sim_in(warp, op->in[0]);
    uint64_t bytes = (uint64_t)s.elements << s.log_bytes;
    uint64_t base = row->base;
    l->step = row->step;
    if (row->form == SIM_BITS || row->tainted & mask ||
        (row->form == SIM_ANY && !fit_line(row->lane, mask, &base, &l->step)))
        return false;
    int64_t lowest = __builtin_ctz(mask);
    int64_t highest = 31 - __builtin_clz(mask);
    uint64_t address = base + (uint64_t)op->offset + (uint64_t)(lowest * l->step);
    l->is_global = !s.is_shared &&
                   ((address - SIM_SHARED_WINDOW) >> 32 || op->insn->address.space != SIM_GENERIC);
    if (l->is_global) {
        const sim_allocation *allocation = sim_allocation_at(address);
        if (!allocation || allocation->freed || (writes && allocation->kind == SIM_CONSTANT))
            return false;
        l->region = &allocation->region;
    } else {
        address = (uint32_t)address;
        l->region = sim_stale_shared_region(warp->block, address);
        if (!l->region)
            return false;
    }
    uint64_t one_end = address - l->region->base;
    uint64_t other_end = one_end + (uint64_t)((highest - lowest) * l->step);
    l->offset = (int64_t)one_end - lowest * l->step;
    l->first = one_end < other_end ? one_end : other_end;
    uint64_t furthest = one_end < other_end ? other_end : one_end;
    l->last = furthest + bytes - 1;
    return furthest < l->region->bytes && l->last < l->region->bytes &&
           !((address | (uint64_t)l->step) & (bytes - 1));
}

static uint64_t offset_of(const line *l, uint32_t lane) {
    return (uint64_t)(l->offset + (int64_t)lane * l->step);
}

SIM_INLINE bool is_known_written(const line *l) {
    return !l->region->shadow || (l->last - l->first < SIM_WIDEST_SUMMED &&
                                  sim_known_written(l->region, l->first, l->last));
}

static __attribute__((noinline)) bool is_written(line l, uint32_t mask, uint64_t bytes) {
    if (l.last - l.first < SIM_WIDEST_SUMMED && sim_learn_written(l.region, l.first, l.last))
        return true;
    uint64_t odd = 0;
    sim_refresh(l.region, l.first, l.last);
    SIM_EACH_LANE (lane, l.step ? mask : mask & -mask) {
        const uint8_t *shadow = l.region->shadow + offset_of(&l, lane);
        if (bytes % 4)
            odd |= (shadow[0] ^ SIM_WRITTEN) | (shadow[bytes - 1] ^ SIM_WRITTEN);
        for (uint64_t at = 0; at + 4 <= bytes; at += 4)
            odd |= sim_peek(shadow + at, 4) ^ sim_all_written(4);
    }
    return !odd;
}

/* For any size, with a loop for each. */
#define BY_SIZE(log_bytes, function, ...)                                                          \
    ((log_bytes) == 3   ? function(__VA_ARGS__, 8)                                                 \
     : (log_bytes) == 2 ? function(__VA_ARGS__, 4)                                                 \
     : (log_bytes)      ? function(__VA_ARGS__, 2)                                                 \
                        : function(__VA_ARGS__, 1))

SIM_INLINE uint64_t peek(const uint8_t *at, int log_bytes) {
    return BY_SIZE(log_bytes, sim_element, at);
}

SIM_INLINE uint64_t extended(uint64_t value, shape s) {
    return s.is_signed ? (uint64_t)sim_signed(value, 8 << s.log_bytes) : value;
}

SIM_INLINE void load_element(sim_warp *warp, int out, uint32_t mask, shape s, const line *l,
                             const uint8_t *data) {
    sim_row *row = sim_out(warp, out);
    uint32_t lowest = (uint32_t)__builtin_ctz(mask);
    if (!l->step) {
        sim_put_line(warp, out, mask, extended(peek(data + offset_of(l, lowest), s.log_bytes), s),
                     0);
        return;
    }
    if (mask == UINT32_MAX) {
        if (BY_SIZE(s.log_bytes, sim_are_same, data + l->offset, l->step)) {
            sim_put_line(warp, out, mask, extended(peek(data + l->offset, s.log_bytes), s), 0);
            return;
        }
        BY_SIZE(s.log_bytes, sim_load_lanes, row->lane, data + l->offset, l->step);
    } else {
        sim_spread(row);
        SIM_EACH_LANE (lane, mask)
            row->lane[lane] = peek(data + offset_of(l, lane), s.log_bytes);
    }
    SIM_EACH_LANE (lane, s.is_signed ? mask : 0)
        row->lane[lane] = extended(row->lane[lane], s);
    sim_make_lanes(row);
    row->tainted &= ~mask;
}

SIM_INLINE const sim_op *load(sim_warp *warp, const sim_op *op, uint32_t mask, shape s) {
    line l;
    if (!locate(warp, op, mask, s, false, &l) ||
        !(is_known_written(&l) || is_written(l, mask, (uint64_t)s.elements << s.log_bytes)))
        return sim_run_step(warp, op, mask);
    if (l.is_global && sim.keeps_journal)
        sim_note_access(warp->block->launch->deed, op->insn, SIM_READS, l.region->base, 0);
    for (int i = 0; i < s.elements; i++)
        load_element(warp, i ? op->insn->out[i] : op->out[0], mask, s, &l,
                     l.region->data + (i << s.log_bytes));
    return sim_go_on(warp, op, SIM_THEN_STORED);
}

static __attribute__((noinline)) void note_writes(const sim_warp *warp, const sim_insn *insn,
                                                  line l, uint32_t mask, uint64_t bytes) {
    bool dense = mask == UINT32_MAX && l.step == (int64_t)bytes;
    SIM_EACH_LANE (lane, dense ? 1 : mask)
        sim_note_access(warp->block->launch->deed, insn, SIM_WRITES,
                        l.region->base + offset_of(&l, lane), dense ? SIM_LANES * bytes : bytes);
}

/* Returns whether the shadow changed. */
static __attribute__((noinline)) bool mark_written(line l, uint32_t mask, uint64_t bytes) {
    if (l.last - l.first + 1 ==
        bytes * (mask == UINT32_MAX ? SIM_LANES : (uint64_t)__builtin_popcount(mask)))
        return sim_mark_written(l.region, l.first, l.last - l.first + 1);
    if (is_written(l, mask, bytes))
        return false;
    SIM_EACH_LANE (lane, mask) {
        uint8_t *shadow = l.region->shadow + offset_of(&l, lane);
        if (bytes % 4)
            shadow[0] = shadow[bytes - 1] = SIM_WRITTEN;
        for (uint64_t at = 0; at + 4 <= bytes; at += 4)
            memset(shadow + at, SIM_WRITTEN, 4);
    }
    return true;
}

SIM_INLINE bool store_element(const sim_row *row, uint32_t mask, int log_bytes, const line *l,
                              uint8_t *data) {
    sim_room room;
    const uint64_t *values = sim_lanes_of(row, room.at);
    if (mask == UINT32_MAX)
        return BY_SIZE(log_bytes, sim_store_lanes, data + l->offset, l->step, values);
    uint64_t differs = 0;
    SIM_EACH_LANE (lane, mask)
        differs |= BY_SIZE(log_bytes, sim_replace, data + offset_of(l, lane), values[lane]);
    return sim_low_bits(differs, 8 << log_bytes);
}

SIM_INLINE const sim_op *store(sim_warp *warp, const sim_op *op, uint32_t mask, shape s) {
    uint64_t bytes = (uint64_t)s.elements << s.log_bytes;
    uint32_t tainted = 0;
    line l;
    for (int i = 0; i < s.elements; i++)
        tainted |= sim_in(warp, i ? op->insn->in[1 + i] : op->in[1])->tainted;
    /* Among lanes with one address, the step knows the order. */
    if (tainted & mask || !locate(warp, op, mask, s, true, &l) || (!l.step && mask & (mask - 1)))
        return sim_run_step(warp, op, mask);
    if (l.is_global && sim.keeps_journal)
        note_writes(warp, op->insn, l, mask, bytes);
    bool changed = !is_known_written(&l) && mark_written(l, mask, bytes);
    for (int i = 0; i < s.elements; i++)
        changed |= store_element(sim_in(warp, i ? op->insn->in[1 + i] : op->in[1]), mask,
                                 s.log_bytes, &l, l.region->data + (i << s.log_bytes));
    sim.changes += changed;
    return sim_go_on(warp, op, SIM_POLLS);
}

static shape shape_of(const sim_insn *insn) {
    int log_bytes = __builtin_ctz((unsigned)sim_type_bytes(insn->type));
    return (shape){log_bytes, insn->elements, insn->address.space == SIM_SHARED,
                   insn->type->kind == 's' && log_bytes < 3};
}

static __attribute__((noinline)) const sim_op *load_any(sim_warp *warp, const sim_op *op,
                                                        uint32_t mask) {
    return load(warp, op, mask, shape_of(op->insn));
}

static __attribute__((noinline)) const sim_op *store_any(sim_warp *warp, const sim_op *op,
                                                         uint32_t mask) {
    return store(warp, op, mask, shape_of(op->insn));
}

/* The commonest case: the whole warp, one word for each lane, and addresses that do not fall. Fills
 * in all of the line but `is_global`. */
SIM_INLINE bool locate_simply(sim_warp *warp, const sim_op *op, uint32_t mask, uint64_t bytes,
                              bool is_shared, line *l) {
    const sim_row *row = sim_in(warp, op->in[0]);
    uint64_t address = row->base + (uint64_t)op->offset;
    l->step = row->step;
    if (mask != UINT32_MAX || row->form > SIM_LINE || row->tainted || l->step < 0 ||
        (address | (uint64_t)l->step) & (bytes - 1))
        return false;
    if (is_shared) {
        address = (uint32_t)address;
        l->region = sim_touched_shared(warp->block, address);
    } else {
        l->region = sim_plain_global(address);
    }
    if (!l->region)
        return false;
    l->first = address - l->region->base;
    l->last = l->first + (SIM_LANES - 1) * (uint64_t)l->step + bytes - 1;
    return l->first <= l->last && l->last < l->region->bytes &&
           l->last - l->first < SIM_WIDEST_SUMMED;
}

/* Warps take turns in an order that defeats the processor's own prefetching. */
SIM_INLINE void prefetch(const void *words, int64_t bytes) {
    for (int64_t at = 0; at < SIM_LANES * bytes; at += SIM_LINE_BYTES)
        __builtin_prefetch((const char *)words + at, 0, 2);
}

/* Whether the next op but one does the same at another offset, as in an unrolled loop. */
SIM_INLINE bool is_in_series(const sim_op *op) {
    return op[2].run == op->run && op[2].in[0] == op->in[0];
}

SIM_INLINE const sim_op *load_simply(sim_warp *warp, const sim_op *op, uint32_t mask, int64_t bytes,
                                     bool is_shared) {
    line l;
    if (sim_in(warp, op->in[0])->form == SIM_ANY && mask == UINT32_MAX)
        return sim_load_scattered(warp, op, mask);
    if (!locate_simply(warp, op, mask, (uint64_t)bytes, is_shared, &l) ||
        !sim_known_written(l.region, l.first, l.last))
        return load_any(warp, op, mask);
    const uint8_t *data = l.region->data + l.first;
    if (!is_shared)
        prefetch(data + (is_in_series(op) ? op[2].offset - op->offset : PREFETCHED), bytes);
    sim_row *out = sim_out(warp, op->out[0]);
    out->tainted = 0;
    if (!l.step || sim_are_same(data, l.step, bytes)) {
        sim_make_line(out, sim_element(data, bytes), 0);
    } else {
        sim_make_lanes(out);
        sim_load_lanes(out->lane, data, l.step, bytes);
    }
    return sim_go_on(warp, op, SIM_THEN_STORED);
}

SIM_INLINE const sim_op *store_simply(sim_warp *warp, const sim_op *op, uint32_t mask,
                                      int64_t bytes, bool is_shared) {
    static sim_room room;
    const sim_row *row = sim_in(warp, op->in[1]);
    line l;
    if (sim_in(warp, op->in[0])->form == SIM_ANY && mask == UINT32_MAX)
        return sim_store_scattered(warp, op, mask);
    if (row->tainted || !locate_simply(warp, op, mask, (uint64_t)bytes, is_shared, &l) || !l.step)
        return store_any(warp, op, mask);
    bool changed = false;
    if (!sim_known_written(l.region, l.first, l.last)) {
        if (l.step != bytes)
            return store_any(warp, op, mask);
        changed = sim_mark_written(l.region, l.first, SIM_LANES * (uint64_t)bytes);
    }
    changed |= sim_store_lanes(l.region->data + l.first, l.step, sim_lanes_of(row, room.at), bytes);
    sim.changes += changed;
    return sim_go_on(warp, op, SIM_POLLS);
}

#define RUNNERS(name, bytes, is_shared)                                                            \
    static const sim_op *load_##name(sim_warp *warp, const sim_op *op, uint32_t mask) {            \
        return load_simply(warp, op, mask, bytes, is_shared);                                      \
    }                                                                                              \
    static const sim_op *store_##name(sim_warp *warp, const sim_op *op, uint32_t mask) {           \
        return store_simply(warp, op, mask, bytes, is_shared);                                     \
    }

RUNNERS(global_4, 4, false)
RUNNERS(global_8, 8, false)
RUNNERS(shared_4, 4, true)
RUNNERS(shared_8, 8, true)

static const sim_op *load_argument(sim_warp *warp, const sim_op *op, uint32_t mask) {
    shape s = shape_of(op->insn);
    const uint8_t *data = warp->block->launch->parameters + (op->offset - SIM_KERNEL_PARAMS);
    sim_put_line(warp, op->out[0], mask, extended(peek(data, s.log_bytes), s), 0);
    return op + 1;
}

static bool reads_argument(const sim_insn *insn) {
    uint64_t offset = (uint64_t)insn->address.offset - SIM_KERNEL_PARAMS;
    return insn->step == sim_step_load && insn->in[0] == SIM_ZERO && insn->outs == 1 &&
           insn->address.space == SIM_LOCAL && !insn->address.base && offset < SIM_KERNEL_PARAMS &&
           offset + (uint64_t)sim_type_bytes(insn->type) <= insn->function->param_bytes;
}

sim_runner *sim_plan_transfer(sim_op *op) {
    static sim_runner *const common[2][2][2] = {
        {{store_global_4, store_global_8}, {store_shared_4, store_shared_8}},
        {{load_global_4, load_global_8}, {load_shared_4, load_shared_8}}};
    const sim_insn *insn = op->insn;
    bool loads = insn->step == sim_step_load;
    op->offset = insn->address.offset;
    if (reads_argument(insn))
        return load_argument;
    if (insn->address.space >= SIM_LOCAL ||
        (loads && insn->flags & SIM_POLLS && insn->flags & SIM_DECIDES))
        return sim_run_step;
    shape s = shape_of(insn);
    if (s.elements > 1 || s.log_bytes < 2 || s.is_signed)
        return loads ? load_any : store_any;
    op->is_shared = s.is_shared;
    op->bytes = s.log_bytes == 3 ? 8 : 4;
    return common[loads][s.is_shared][s.log_bytes - 2];
}
