/* Where the sides of each branch meet again: its immediate post-dominator, by the method of Cooper,
 * Harvey and Kennedy. The ranks are the post-order that it needs. */
#include "adapters/sim/ptx/code.h"

enum { END = -1, UNKNOWN = -2 };

static int common(const sim_insn *code, const int *joins, int a, int b) {
    while (a != b && a >= 0 && b >= 0)
        if (code[a].rank < code[b].rank)
            a = joins[a];
        else
            b = joins[b];
    return a == b ? a : END;
}

/* A way that only leads to a trap stays unknown, so an assertion decides nothing. */
static int join_after(const sim_insn *code, const int *joins, int pc) {
    int join = code[pc].flow == SIM_LEAVES ? END : UNKNOWN;
    for (int n = 0, next; (next = sim_successor(code, pc, n)) >= 0; n++)
        if (joins[next] != UNKNOWN && code[next].rank != code[pc].rank)
            join = join == UNKNOWN ? next : common(code, joins, join, next);
    return join >= 0 && code[join].rank < code[pc].rank ? joins[pc] : join;
}

int sim_join_of(const sim_insn *insn) {
    sim_function *function = (sim_function *)insn->function;
    const sim_insn *code = function->code.at;
    int count = function->code.count;
    if (!function->joins) {
        int *by_rank = sim_new(sizeof(int) * (size_t)count);
        int *joins = function->joins = sim_new(sizeof(int) * (size_t)count);
        for (int pc = 0; pc < count; pc++) {
            by_rank[code[pc].rank] = pc;
            joins[pc] = UNKNOWN;
        }
        for (bool changed = true; changed;) {
            changed = false;
            for (int rank = count - 1; rank >= 0; rank--) {
                int join = join_after(code, joins, by_rank[rank]);
                changed |= join != joins[by_rank[rank]];
                joins[by_rank[rank]] = join;
            }
        }
        free(by_rank);
    }
    return function->joins[insn - code];
}
