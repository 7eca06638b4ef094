/* What follows from a function's control flow: where diverged lanes meet again, and which
 * registers can share a row. */
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/steps.h"

typedef struct block {
    int first, last;
    SIM_LIST(int) before; /* the blocks that lead to it */
    bool ranked;
    int searched, parent; /* how many of `before` the ranking has tried, and where it came from */
} block;

typedef struct graph {
    sim_insn *code;
    SIM_LIST(block) blocks;
    int *block_of; /* each instruction */
    int ranks;
} graph;

int sim_successor(const sim_insn *code, int pc, int n) {
    const sim_insn *insn = &code[pc];
    int jumps = insn->flow != SIM_BRANCHES ? 0 : insn->extra ? insn->extra->targets.count : 1;
    if (n < jumps)
        return insn->extra ? insn->extra->targets.at[n] : insn->target;
    return n == jumps && (insn->flow == SIM_GOES_ON || insn->guard != SIM_ZERO) ? pc + 1 : -1;
}

/* A branch to a return becomes one, so that a thread's end shows which way it came. */
static void leave_directly(sim_insn *code, sim_insn *branch) {
    const sim_insn *target = branch;
    for (int hops = 0; hops < 16 && target->flow == SIM_BRANCHES && !target->extra &&
                       (!hops || target->guard == SIM_ZERO);
         hops++)
        target = &code[target->target];
    if (target->flow == SIM_LEAVES && target->guard == SIM_ZERO) {
        branch->flow = SIM_LEAVES;
        branch->step = target->step;
    }
}

static void find_blocks(graph *g, int count) {
    sim_insn *code = g->code;
    bool *leads = sim_new((size_t)count);
    leads[0] = true;
    for (int pc = 0; pc < count; pc++)
        for (int n = 0, next;
             code[pc].flow != SIM_GOES_ON && (next = sim_successor(code, pc, n)) >= 0; n++)
            leads[next] = true;
    for (int pc = 0; pc < count; pc++) {
        if (leads[pc] || code[pc - 1].flow != SIM_GOES_ON)
            SIM_ADD(g->blocks, (block){.first = pc});
        g->block_of[pc] = g->blocks.count - 1;
        g->blocks.at[g->blocks.count - 1].last = pc;
    }
    for (int b = 0; b < g->blocks.count; b++)
        for (int n = 0, next; (next = sim_successor(code, g->blocks.at[b].last, n)) >= 0; n++)
            SIM_ADD(g->blocks.at[g->block_of[next]].before, b);
    free(leads);
}

/* The post-order of a search backwards from the ends puts a block after all those that must pass
 * through it. So if the lowest rank runs first, the others wait where the paths join. */
static void rank(graph *g, int end) {
    if (g->blocks.at[end].ranked)
        return;
    g->blocks.at[end].parent = -1;
    /* Without recursion, since an unrolled kernel may have more blocks than a stack has frames. */
    for (int at = end; at >= 0;) {
        block *b = &g->blocks.at[at];
        b->ranked = true;
        if (b->searched == b->before.count) {
            for (int pc = b->first; pc <= b->last; pc++)
                g->code[pc].rank = g->ranks++;
            at = b->parent;
            continue;
        }
        int next = b->before.at[b->before.count - ++b->searched];
        if (!g->blocks.at[next].ranked) {
            g->blocks.at[next].parent = at;
            at = next;
        }
    }
}

static void rank_all(graph *g) {
    /* The plain ends first, then the conditional ones, then what never ends. */
    for (int pass = 0; pass < 3; pass++)
        for (int b = g->blocks.count - 1; b >= 0; b--) {
            const sim_insn *last = &g->code[g->blocks.at[b].last];
            if (pass == 2 || (last->flow == SIM_LEAVES && (pass == 1 || last->guard == SIM_ZERO)))
                rank(g, b);
        }
}

/* Lists pointers to the registers that an instruction reads, and then to those that it writes. */
static int registers_of(sim_insn *insn, int **list, int *reads) {
    int count = 0;
    if (insn->guard >= 0)
        list[count++] = &insn->guard;
    for (int i = 0; i < insn->ins; i++)
        if (insn->in[i] >= 0)
            list[count++] = &insn->in[i];
    *reads = count;
    for (int i = 0; i < insn->outs; i++)
        list[count++] = &insn->out[i];
    return count;
}

enum { MOST_REGISTERS = SIM_MOST_INS + SIM_MOST_OUTS + 1 };

typedef struct lifetime {
    int first, last, reg;
} lifetime;

static void touch(lifetime *life, int pc) {
    life->first = pc < life->first ? pc : life->first;
    life->last = pc > life->last ? pc : life->last;
}

static void touch_all(lifetime *lives, const uint64_t *set, size_t words, int pc) {
    for (size_t w = 0; w < words; w++)
        for (uint64_t bits = set[w]; bits; bits &= bits - 1)
            touch(&lives[w * 64 + (size_t)__builtin_ctzll(bits)], pc);
}

/* Takes `live` from the block's end back to its start. A guarded write may not happen, so it ends
 * no lifetime. */
static void walk_back(const graph *g, const block *b, uint64_t *live, lifetime *lives) {
    for (int pc = b->last; pc >= b->first; pc--) {
        int *regs[MOST_REGISTERS];
        int reads;
        for (int i = registers_of(&g->code[pc], regs, &reads) - 1; i >= 0; i--) {
            uint64_t bit = UINT64_C(1) << *regs[i] % 64;
            touch(&lives[*regs[i]], pc);
            if (i < reads)
                live[*regs[i] / 64] |= bit;
            else if (g->code[pc].guard == SIM_ZERO)
                live[*regs[i] / 64] &= ~bit;
        }
    }
}

static void find_lifetimes(const graph *g, int registers, lifetime *lives) {
    size_t words = (size_t)registers / 64 + 1;
    uint64_t *live_in = sim_new(sizeof *live_in * words * ((size_t)g->blocks.count + 1));
    uint64_t *live = live_in + words * (size_t)g->blocks.count;
    for (bool changed = true; changed;) {
        changed = false;
        for (int number = g->blocks.count - 1; number >= 0; number--) {
            const block *b = &g->blocks.at[number];
            memset(live, 0, sizeof *live * words);
            for (int n = 0, next; (next = sim_successor(g->code, b->last, n)) >= 0; n++)
                for (size_t w = 0; w < words; w++)
                    live[w] |= live_in[words * (size_t)g->block_of[next] + w];
            touch_all(lives, live, words, b->last);
            walk_back(g, b, live, lives);
            touch_all(lives, live, words, number ? b->first : -1);
            changed |= memcmp(live, live_in + words * (size_t)number, sizeof *live * words) != 0;
            memcpy(live_in + words * (size_t)number, live, sizeof *live * words);
        }
    }
    free(live_in);
}

static int by_start(const void *a, const void *b) {
    const lifetime *x = a;
    const lifetime *y = b;
    return x->first != y->first ? (x->first > y->first) - (x->first < y->first) : x->reg - y->reg;
}

/* nvcc gives almost every value a register of its own, and a warp's thousands would fit no cache.
 */
static void pack_registers(const graph *g, sim_function *function) {
    int count = function->registers;
    lifetime *lives = sim_new(sizeof *lives * (size_t)count);
    int *row_of = sim_new(sizeof *row_of * (size_t)count);
    SIM_LIST(int) busy_until = {0};
    for (int reg = 0; reg < count; reg++)
        lives[reg] = (lifetime){INT32_MAX, -1, reg};
    find_lifetimes(g, count, lives);
    qsort(lives, (size_t)count, sizeof *lives, by_start);
    for (int i = 0; i < count && lives[i].first < INT32_MAX; i++) {
        int row = 0;
        while (row < busy_until.count && busy_until.at[row] >= lives[i].first)
            row++;
        if (row == busy_until.count)
            SIM_ADD(busy_until, 0);
        busy_until.at[row] = lives[i].last;
        row_of[lives[i].reg] = row;
        function->cleared_registers += lives[i].first < 0;
    }
    for (int pc = 0; pc < function->code.count; pc++) {
        int *regs[MOST_REGISTERS];
        int reads;
        for (int i = registers_of(&g->code[pc], regs, &reads) - 1; i >= 0; i--)
            *regs[i] = row_of[*regs[i]];
    }
    function->registers = busy_until.count;
    free(busy_until.at);
    free(row_of);
    free(lives);
}

static void mark_fusible(sim_function *function) {
    bool *is_product = sim_new((size_t)function->registers);
    for (sim_insn *insn = function->code.at; insn < function->code.at + function->code.count;
         insn++) {
        if (insn->scalar != sim_float || insn->rounding)
            continue;
        if (insn->operation == SIM_MUL)
            is_product[insn->out[0]] = true;
        for (int i = 0; i < 2 && (insn->operation == SIM_PLUS || insn->operation == SIM_SUB); i++)
            insn->flags |= insn->in[i] >= 0 && is_product[insn->in[i]] ? SIM_FUSIBLE : 0U;
    }
    free(is_product);
}

/* What is stored outside global memory may come back, or reach another thread, and decide there. */
static void mark_deciding(sim_function *function) {
    bool *decides = sim_new((size_t)function->registers);
    for (bool changed = true; changed;) {
        changed = false;
        for (sim_insn *insn = function->code.at + function->code.count;
             insn-- > function->code.at;) {
            int *regs[MOST_REGISTERS];
            int reads;
            bool matters = insn->flow != SIM_GOES_ON ||
                           (insn->step == sim_step_store && insn->address.space != SIM_GLOBAL);
            for (int i = registers_of(insn, regs, &reads) - 1; i >= reads; i--)
                matters |= decides[*regs[i]];
            if (!matters || insn->flags & SIM_DECIDES)
                continue;
            insn->flags |= SIM_DECIDES;
            changed = true;
            for (int i = 0; i < reads; i++)
                decides[*regs[i]] = true;
        }
    }
    free(decides);
}

static void mark_updates(sim_function *function) {
    enum { SOON = 64 };
    sim_insn *end = function->code.at + function->code.count;
    for (sim_insn *load = function->code.at; load < end; load++)
        for (const sim_insn *later = load + 1;
             load->step == sim_step_load && later < end && later - load < SOON; later++) {
            bool same =
                later->in[0] == load->in[0] && later->address.offset == load->address.offset;
            load->flags |= same && later->step == sim_step_store ? SIM_THEN_STORED : 0U;

            load->flags |=
                same && later->step == sim_step_atomic && later->variant == SIM_ATOMIC_CAS
                    ? SIM_THEN_SWAPPED
                    : 0U;
        }
}

static void mark_loops_with_barriers(sim_function *function) {
    sim_insn *code = function->code.at;
    for (int pc = 0, barrier = -1; function->is_kernel && pc < function->code.count; pc++) {
        barrier = code[pc].step == sim_step_barrier && code[pc].in[1] == SIM_ZERO ? pc : barrier;
        if (code[pc].step == sim_step_branch && code[pc].target <= barrier)
            code[pc].flags |= SIM_AROUND_BARRIER;
    }
}

void sim_analyse(sim_function *function) {
    int count = function->code.count;
    graph g = {.code = function->code.at, .block_of = sim_new(sizeof(int) * (size_t)count)};
    for (int pc = 0; function->is_kernel && pc < count; pc++)
        if (g.code[pc].flow == SIM_BRANCHES)
            leave_directly(g.code, &g.code[pc]);
    mark_fusible(function);
    mark_deciding(function);
    mark_updates(function);
    mark_loops_with_barriers(function);
    find_blocks(&g, count);
    rank_all(&g);
    pack_registers(&g, function);
    for (int b = 0; b < g.blocks.count; b++)
        free(g.blocks.at[b].before.at);
    free(g.blocks.at);
    free(g.block_of);
}

/* Adds to `set` each instruction that leads to one in it without passing through `closed`. */
static void add_predecessors(const sim_function *function, bool *set, const bool *closed) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int pc = function->code.count - 1; pc >= 0; pc--)
            for (int n = 0, next; !set[pc] && !(closed && closed[pc]) &&
                                  (next = sim_successor(function->code.at, pc, n)) >= 0;
                 n++)
                changed |= set[pc] = set[next];
    }
}

static bool has_effect(const sim_insn *insn) {
    return insn->step == sim_step_store
               ? insn->address.space < SIM_LOCAL
               : insn->step == sim_step_atomic || insn->step == sim_step_call;
}

/* It did if it ran code with an effect that comes only after the barrier, and that those who wait
 * must run too. */
bool sim_went_round(const sim_function *function, int barrier, int last) {
    size_t count = (size_t)function->code.count;
    bool *before = sim_new(3 * count);
    bool *on_its_way = before + count;
    bool *escapes = on_its_way + count;
    bool matters = false;
    before[barrier] = on_its_way[last] = true;
    add_predecessors(function, before, NULL);
    add_predecessors(function, on_its_way, NULL);
    for (size_t pc = 0; pc < count; pc++) {
        on_its_way[pc] &= !before[pc];
        matters |= on_its_way[pc] && has_effect(&function->code.at[pc]);
        escapes[pc] = function->code.at[pc].flow == SIM_LEAVES && !on_its_way[pc] && !before[pc];
    }
    add_predecessors(function, escapes, on_its_way);
    add_predecessors(function, on_its_way, NULL);
    bool went_round = matters && on_its_way[barrier] && !escapes[barrier];
    free(before);
    return went_round;
}
