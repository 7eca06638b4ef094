#include "verifier/fields/region.h"

#include <detcheck/base/array.h>
#include <detcheck/base/text.h>
#include <detcheck/plugin.h>

#include <inttypes.h>

enum { FAR = INT32_MAX };

dc_region dc_region_of(const dc_grid *grid, const uint8_t *marks, int64_t steps) {
    dc_region region = {.total = grid->cells};
    dc_point3 least = {{0}};
    dc_point3 most = {{0}};
    for (int64_t cell = 0; cell < grid->cells; cell++) {
        if (!marks[cell])
            continue;
        dc_point3 point = dc_grid_point(grid, cell);
        bool near_edge = false;
        if (region.cells++ == 0)
            region.first = dc_point_text(grid, least = most = point);
        for (int axis = 0; axis < DC_AXES; axis++) {
            int64_t at = point.at[axis];
            double reach =
                (double)grid->radius[axis] * ((double)steps + (grid->boundary == DC_FIXED));
            least.at[axis] = at < least.at[axis] ? at : least.at[axis];
            most.at[axis] = at > most.at[axis] ? at : most.at[axis];
            near_edge |= (double)at < reach || (double)(grid->shape[axis] - at) <= reach;
        }
        region.near_edge += near_edge;
        region.in_rim += dc_in_rim(grid, point);
    }
    for (int axis = DC_AXES - grid->rank; region.cells && axis < DC_AXES; axis++)
        dc_append(region.extent.text, sizeof region.extent.text, ",",
                  least.at[axis] < most.at[axis] ? "%" PRId64 "..%" PRId64 : "%" PRId64,
                  least.at[axis], most.at[axis]);
    return region;
}

/* A partition, as read. */
typedef struct division {
    dc_seams seams;
    int32_t *distances[DC_AXES]; /* from the nearest seam; one allocation */
} division;

/* Puts 1 on both sides of the seam before `cut`. */
static void add_seam(division *d, int axis, int64_t side, int64_t cut) {
    d->distances[axis][cut % side] = d->distances[axis][(cut + side - 1) % side] = 1;
    if (d->seams.count[axis] < DC_SEAMS_KEPT)
        d->seams.before[axis][d->seams.count[axis]] = cut;
    d->seams.count[axis]++;
}

static dc_status read_axis(const dc_grid *grid, int axis, char *text, division *d,
                           dc_error *error) {
    int32_t *distances = d->distances[axis];
    int64_t side = grid->shape[axis];
    int64_t parts = 0;
    int64_t cut = 0;
    if (!strchr(text, '+')) {
        DC_TRY(
            dc_parse_int("the number of parts", text, 1, side < FAR ? side : FAR, &parts, error));
        for (int32_t part = 1; part < parts; part++)
            add_seam(d, axis, side, dc_share(side, part, (int32_t)parts));
    } else {
        for (const char *word; (word = strsep(&text, "+")); parts++) {
            int64_t size;
            DC_TRY(dc_parse_int("a part's size", word, 1, side, &size, error));
            cut += size;
            if (cut < side)
                add_seam(d, axis, side, cut);
        }
        if (cut != side)
            return DC_BAD(error,
                          "the sizes add up to %" PRId64 ", but that axis has %" PRId64 " cells",
                          cut, side);
    }
    if (parts > 1 && grid->boundary == DC_PERIODIC)
        add_seam(d, axis, side, 0);
    for (int64_t pass = 0; pass < 2; pass++)
        for (int64_t i = 1; i < side; i++) {
            int32_t *own = &distances[pass ? side - 1 - i : i];
            int32_t other = own[pass ? 1 : -1];
            *own = other < *own - 1 ? other + 1 : *own;
        }
    return DC_OK;
}

static dc_status read_axes(const dc_grid *grid, char *text, division *d, dc_error *error) {
    for (int axis = DC_AXES - grid->rank; text; axis++) {
        if (axis == DC_AXES)
            return DC_BAD(error, "it has more axes than the %d of the grid", grid->rank);
        DC_TRY(read_axis(grid, axis, strsep(&text, "x"), d, error));
    }
    return DC_OK;
}

/* The caller frees the first axis's distances, also after a failure. */
static dc_status read_partition(const dc_grid *grid, const char *partition, division *d,
                                dc_error *error) {
    int64_t count = grid->shape[0] + grid->shape[1] + grid->shape[2];
    int32_t *all;
    DC_TRY(dc_allocate((void **)&all, count, sizeof *all, "the partition", error));
    *d =
        (division){.distances = {all, all + grid->shape[0], all + grid->shape[0] + grid->shape[1]}};
    for (int64_t i = 0; i < count; i++)
        all[i] = FAR;
    char *text = strdup(partition);
    dc_status status = text ? read_axes(grid, text, d, error) : DC_NO_MEMORY(error);
    free(text);
    return dc_at("--partition", status, error);
}

dc_status dc_seams_of(const dc_grid *grid, const char *partition, dc_seams *seams,
                      dc_error *error) {
    division d = {0};
    dc_status status = read_partition(grid, partition, &d, error);
    *seams = d.seams;
    free(d.distances[0]);
    return status;
}

static void measure(const dc_grid *grid, const uint8_t *marks, int64_t steps,
                    int32_t *const distances[DC_AXES], dc_region *region) {
    region->on_seams = region->farthest = 0;
    for (int64_t cell = 0; cell < grid->cells; cell++) {
        if (!marks[cell])
            continue;
        dc_point3 point = dc_grid_point(grid, cell);
        int32_t nearest = FAR;
        bool within_reach = false;
        for (int axis = 0; axis < DC_AXES; axis++) {
            int32_t distance = distances[axis][point.at[axis]];
            nearest = distance < nearest ? distance : nearest;
            within_reach |=
                distance < FAR && distance <= (double)grid->radius[axis] * (double)steps;
        }
        region->on_seams += within_reach;
        region->farthest = nearest > region->farthest ? nearest : region->farthest;
    }
    double beyond = 1;
    for (int axis = 0; axis < DC_AXES; axis++) {
        int64_t count = 0;
        for (int64_t at = 0; at < grid->shape[axis]; at++)
            count += distances[axis][at] > region->farthest;
        beyond *= (double)count / (double)grid->shape[axis];
    }
    region->band = 1 - beyond;
}

dc_status dc_region_seams(const dc_grid *grid, const uint8_t *marks, int64_t steps,
                          const char *partition, dc_region *region, dc_error *error) {
    division d = {0};
    dc_status status = read_partition(grid, partition, &d, error);
    if (status == DC_OK && marks) {
        measure(grid, marks, steps, d.distances, region);
        dc_print(region->partition.text, sizeof region->partition.text, "%s",
                 region->farthest < FAR ? partition : "");
    }
    free(d.distances[0]);
    return status;
}

dc_status dc_region_find_seams(const dc_grid *grid, const uint8_t *marks, int64_t steps, int parts,
                               dc_region *region, dc_error *error) {
    for (int64_t slow = 1; slow <= parts && slow <= grid->shape[0]; slow++)
        for (int64_t middle = 1; slow * middle <= parts && middle <= grid->shape[1]; middle++) {
            dc_point3 split = {{slow, middle, parts / (slow * middle)}};
            if (parts % (slow * middle) || split.at[2] > grid->shape[2])
                continue;
            dc_short_text text = dc_point_text(grid, split);
            for (char *comma; (comma = strchr(text.text, ','));)
                *comma = 'x';
            /* A kernel may split the grid without its rim, which moves a seam by up to a radius. */
            dc_region tried = *region;
            DC_TRY(dc_region_seams(grid, marks, steps + 1, text.text, &tried, error));
            if (tried.on_seams == tried.cells &&
                (!*region->partition.text || tried.band < region->band))
                *region = tried;
        }
    return DC_OK;
}

dc_region_words dc_region_text(const dc_region *r) {
    dc_region_words words;
    dc_print(words.text, sizeof words.text, "%" PRId64 " of %" PRId64 " cells, %s [%s]", r->cells,
             r->total, r->cells > 1 ? "first" : "at", r->first.text);
    if (r->cells > 1 && *r->extent.text)
        dc_append(words.text, sizeof words.text, ", ", "within [%s]", r->extent.text);
    if (!*r->partition.text)
        return words;
    if (r->band <= 0.5 || r->on_seams == r->cells)
        dc_append(words.text, sizeof words.text, "; ",
                  "all within %" PRId64 " cell%s of a seam of %s, as is %.0f%% of the grid",
                  r->farthest, dc_plural(r->farthest), r->partition.text, 100 * r->band);
    else
        dc_append(words.text, sizeof words.text, "; ", "not confined to the seams of %s",
                  r->partition.text);
    return words;
}
