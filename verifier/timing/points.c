#include "verifier/timing/points.h"

#include <ctype.h>
#include <math.h>

void dc_timing_free(dc_timing *timing) {
    for (int i = 0; i < timing->points.count; i++) {
        dc_timed *point = timing->points.at[i];
        free(point->samples.values);
        free(point->earlier.values);
    }
    for (int workers = 0; workers < DC_COUNT(timing->offered); workers++)
        free(timing->offered[workers].values);
    dc_pool_free(&timing->pool);
}

dc_status dc_samples_add(dc_samples *samples, double value, dc_error *error) {
    int64_t count = samples->count;
    if (!(count & (count - 1))) {
        double *values = realloc(samples->values, sizeof *values * (size_t)(2 * count + 1));
        if (!values)
            return DC_NO_MEMORY(error);
        samples->values = values;
    }
    samples->values[samples->count++] = value;
    return DC_OK;
}

dc_status dc_timing_add_case(dc_timing *timing, const dc_case *c, bool is_rival, dc_error *error) {
    for (int i = 0; i < c->regimen.configurations; i++) {
        dc_timed point = {timing->points.count, c,           c->regimen.workers[i], is_rival,
                          .elements = NAN,      .work = NAN, .surface = NAN};
        DC_TRY(dc_items_add(&timing->pool, &timing->points,
                            dc_pool_copy(&timing->pool, &point, sizeof point), error));
    }
    return DC_OK;
}

/* Those on an axis are in the key as coordinates, or not at all. */
static dc_hash with_settings(dc_hash hash, const dc_settings *settings, const dc_station *station) {
    for (int i = 0; i < settings->count; i++) {
        const char *name = dc_settings_name(settings, i);
        if (!dc_settings_get(&station->coordinates, name) &&
            !(station->terms.weak && strcmp(station->terms.weak, name) == 0))
            hash = dc_hash_text(dc_hash_text(hash, name), dc_settings_value(settings, i));
    }
    return hash;
}

dc_hash dc_point_key(const dc_timed *point, const char *axis, unsigned any) {
    const dc_case *c = point->c;
    const dc_station *station = c->station;
    const dc_settings *coordinates = &station->coordinates;
    const dc_recipe *recipe = &c->source->recipe;
    bool is_weak = station->terms.weak;
    const int numbers[] = {
        dc_settings_get(coordinates, "dtype") ? 0 : (int)recipe->dtype,
        dc_settings_get(coordinates, "reduce") ? 0 : (int)recipe->reduce,
        any & DC_ANY_AXIS || (axis && strcmp(axis, "workers") == 0) ? -1 : point->workers,
        any & DC_ANY_SIDE ? -1 : point->is_rival, is_weak};
    dc_hash hash = dc_hash_bytes(dc_site_hash(&c->site), numbers, sizeof numbers);
    /* The members of a set are one family, and each is an input of its own. */
    bool is_own =
        !strchr(station->family, ':') && !coordinates->count && !is_weak && !c->source->pes;
    hash = dc_hash_text(dc_hash_text(hash, c->source->op->name),
                        is_own || !*station->family ? c->source->label : station->family);
    hash =
        dc_hash_text(dc_hash_text(hash, recipe->name), any & DC_ANY_KERNEL ? "" : c->kernel->name);
    hash = with_settings(hash, &recipe->params, station);
    hash = any & DC_ANY_KERNEL ? hash : with_settings(hash, c->options, station);
    for (int i = 0; i < coordinates->count; i++) {
        const char *name = dc_settings_name(coordinates, i);
        hash = dc_hash_text(dc_hash_text(hash, name),
                            any & DC_ANY_AXIS || (axis && strcmp(axis, name) == 0)
                                ? ""
                                : dc_settings_value(coordinates, i));
    }
    return hash;
}

dc_status dc_sort_point(dc_pool *pool, dc_index *index, dc_items *sets, dc_hash key,
                        dc_timed *point, dc_error *error) {
    int64_t number;
    DC_TRY(dc_index_intern(index, key, sets->count, &number, error));
    if (number == sets->count)
        DC_TRY(dc_items_add(pool, sets, dc_pool_new(pool, sizeof(dc_items)), error));
    return dc_items_add(pool, sets->at[number], point, error);
}

dc_short_text dc_coordinate(const dc_timed *point, const char *axis) {
    const char *value = dc_settings_get(&point->c->station->coordinates, axis);
    dc_short_text text;
    if (value)
        dc_print(text.text, sizeof text.text, "%s", value);
    else
        dc_print(text.text, sizeof text.text, "%d", point->workers);
    return text;
}

/* Takes a "k" or a "MiB" off the text, but not the start of a word such as "ms". */
static double take_multiple(char **text) {
    static const char prefixes[] = "kmgt";
    const char *prefix = **text ? strchr(prefixes, tolower((unsigned char)**text)) : NULL;
    if (!prefix)
        return 1;
    bool is_binary = (*text)[1] == 'i';
    char *end = *text + 1 + is_binary;
    end += *end == 'B' || *end == 'b';
    if (*end && *end != 'x')
        return 1;
    *text = end;
    return pow(is_binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
}

double dc_size_on_axis(const dc_timed *point, const char *axis) {
    dc_short_text place = dc_coordinate(point, axis);
    char *at = place.text;
    double size = 1;
    do {
        double side = strtod(at, &at);
        if (*at == '^')
            side = pow(side, strtod(at + 1, &at));
        size *= side * take_multiple(&at);
    } while (*at++ == 'x' && isdigit((unsigned char)*at));
    return size;
}

/* Boxes are as near to cubes as the workers' factors allow, by trying every way to share them out.
 */
static double least_surface(const dc_grid *grid, dc_split_kind split, int workers) {
    double least = NAN;
    for (int a = 1; a <= workers; a++)
        for (int b = 1; workers % a == 0 && a * b <= workers; b++) {
            const int parts[DC_AXES] = {a, b, workers / a / b};
            bool fits = workers / a % b == 0 &&
                        (split == DC_BOXES || parts[DC_AXES - grid->rank] == workers);
            double surface = 0;
            for (int axis = 0; axis < DC_AXES; axis++) {
                int seams = parts[axis] - (parts[axis] == 1 || grid->boundary != DC_PERIODIC);
                fits &= parts[axis] <= grid->shape[axis];
                surface += 2.0 * seams / (double)grid->shape[axis];
            }
            least = fits ? fmin(least, surface) : least;
        }
    return least;
}

void dc_size_up(dc_timed *point, const dc_problem *problem) {
    double steps = problem->op->on_grid ? (double)problem->grid.steps : 1;
    dc_split_kind split = point->c->station->terms.split;
    if (point->c->kernel->form == DC_FORM_PROGRAM)
        return;
    point->elements = steps * (double)problem->values.count;
    point->work = fmax(fmax(point->elements, (double)problem->groups.count), 1);
    if (split && problem->op->on_grid && point->workers)
        point->surface = least_surface(&problem->grid, split, point->workers);
}
