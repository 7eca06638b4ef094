#include "verifier/fields/spans.h"

#include "verifier/base/cores.h"
#include "verifier/base/fpmode.h"

/* Idle threads spin for a while, and would slow the runners down. */
enum { LEAST_CELLS_FOR_THREADS = 1 << 17 };

/* Threads take at least about so many cells at a time. */
enum { PORTION = 1 << 13 };

int dc_grid_threads(const dc_grid *grid) {
    return grid->cells >= LEAST_CELLS_FOR_THREADS ? dc_team_size() : 1;
}

/* Rows are cut at the rim and at each multiple of DC_STRETCH. */
static bool span_at(const dc_grid *grid, dc_point3 point, dc_stretch *span) {
    int64_t side = grid->shape[2];
    int64_t x = point.at[2];
    int64_t rim = grid->boundary == DC_FIXED ? grid->radius[2] : 0;
    int64_t from = x < rim ? 0 : x < side - rim ? rim : side - rim;
    int64_t to = x < rim ? rim : x < side - rim ? side - rim : side;
    int64_t piece = x - x % DC_STRETCH;
    from = from > piece ? from : piece;
    to = to < piece + DC_STRETCH ? to : piece + DC_STRETCH;
    span->begin = (point.at[0] * grid->shape[1] + point.at[1]) * side + from;
    span->count = (int)(to - from);
    return dc_in_rim(grid, point);
}

bool dc_span_around(const dc_grid *grid, int64_t cell, dc_stretch *span) {
    return span_at(grid, dc_grid_point(grid, cell), span);
}

/* Those that begin among some cells. */
static void visit_spans(const dc_grid *grid, int64_t begin, int64_t end, dc_span_visit visit,
                        void *user) {
    dc_stretch span;
    dc_span_around(grid, begin, &span);
    int64_t cell = span.begin < begin ? span.begin + span.count : begin;
    dc_point3 point = dc_grid_point(grid, cell);
    while (cell < end) {
        bool in_rim = span_at(grid, point, &span);
        cell += span.count;
        point.at[2] += span.count;
        for (int axis = DC_AXES - 1; axis > 0 && point.at[axis] == grid->shape[axis]; axis--) {
            point.at[axis] = 0;
            point.at[axis - 1]++;
        }
        visit(user, &span, in_rim);
    }
}

void dc_each_span(const dc_grid *grid, dc_span_visit visit, void *user) {
    fenv_t callers = dc_fp_enter();
#pragma omp for schedule(guided) nowait
    for (int64_t begin = 0; begin < grid->cells; begin += PORTION)
        visit_spans(grid, begin, begin + PORTION < grid->cells ? begin + PORTION : grid->cells,
                    visit, user);
    dc_fp_leave(&callers);
}
