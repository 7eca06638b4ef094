#include "verifier/plots/map.h"

#include <math.h>
#include <string.h>

enum { LETTERS = 26 };

void dc_mapping_start(dc_mapping *mapping, const dc_grid *grid, const uint8_t *marks) {
    int64_t most = grid->rank == 3 ? 24 : grid->rank == 2 ? 48 : 96;
    *mapping = (dc_mapping){grid, marks};
    for (int axis = 0; axis < DC_AXES; axis++) {
        mapping->span[axis] = grid->shape[axis] > most ? (grid->shape[axis] + most - 1) / most : 1;
        mapping->count[axis] = (grid->shape[axis] + mapping->span[axis] - 1) / mapping->span[axis];
    }
}

static void offer(dc_mapping *m, const int64_t tile[DC_AXES], double error, bool marked) {
    int64_t before = 0;
    for (int through = 0; through < (m->grid->rank == 3 ? 3 : 1); through++) {
        int down = through == 0 ? 1 : 0;
        int across = through == 2 ? 1 : 2;
        int64_t place = before + tile[down] * m->count[across] + tile[across];
        m->largest[place] = error > m->largest[place] ? error : m->largest[place];
        m->marked[place] |= marked;
        before += m->count[down] * m->count[across];
    }
}

void dc_mapping_add(dc_mapping *m, int64_t first, const double *errors, int count) {
    for (int i = 0; i < count;) {
        dc_point3 point = dc_grid_point(m->grid, first + i);
        int64_t tile[DC_AXES];
        for (int axis = 0; axis < DC_AXES; axis++)
            tile[axis] = point.at[axis] / m->span[axis];
        for (int64_t at = point.at[2]; i < count && at < m->grid->shape[2]; tile[2]++) {
            int64_t end = (tile[2] + 1) * m->span[2];
            double largest = 0;
            bool marked = false;
            for (; i < count && at < end && at < m->grid->shape[2]; i++, at++) {
                double size = isnan(errors[i]) ? INFINITY : fabs(errors[i]);
                largest = size > largest ? size : largest;
                marked |= m->marks && m->marks[first + i];
            }
            offer(m, tile, largest, marked);
        }
    }
}

void dc_mapping_merge(dc_mapping *m, const dc_mapping *part) {
    for (int i = 0; i < DC_MAP_TILES; i++) {
        m->largest[i] = part->largest[i] > m->largest[i] ? part->largest[i] : m->largest[i];
        m->marked[i] |= part->marked[i];
    }
}

static char letter_of(const dc_error_map *map, double error, bool marked) {
    if (isinf(error))
        return '!';
    if (error == 0)
        return marked ? '?' : '.';
    int level = (map->top - 1 - ilogb(error)) / map->step;
    return (char)((marked ? 'A' : 'a') + (level < LETTERS ? level : LETTERS - 1));
}

void dc_mapping_finish(const dc_mapping *m, dc_error_map *map) {
    const int64_t *count = m->count;
    int64_t tiles = count[1] * count[2];
    if (m->grid->rank == 3)
        tiles += count[0] * (count[1] + count[2]);
    double least = INFINITY;
    double most = 0;
    for (int64_t i = 0; i < tiles; i++)
        if (m->largest[i] > 0 && m->largest[i] < INFINITY) {
            least = fmin(least, m->largest[i]);
            most = fmax(most, m->largest[i]);
        }
    *map = (dc_error_map){.rank = m->grid->rank, .top = most > 0 ? ilogb(most) + 1 : 0};
    map->step = most > 0 && map->top - ilogb(least) > LETTERS ? 2 : 1;
    memcpy(map->shape, m->grid->shape, sizeof map->shape);
    memcpy(map->span, m->span, sizeof map->span);
    for (int64_t i = 0; i < tiles; i++)
        map->tiles[i] = letter_of(map, m->largest[i], m->marked[i]);
}
