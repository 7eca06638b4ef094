#include "adapters/race/goals.h"

#include <stdlib.h>
#include <string.h>

/* A flag or a count, which a loop may poll any number of times. */
enum { POLLED_BYTES = 8, WORD = 4 };

static dc_act copy_of(dc_trace *trace, const sim_traced_delivery *delivery) {
    return (dc_act){trace, dc_record(trace, delivery->event)};
}

static uint64_t source_of(dc_trace *trace, const sim_traced_delivery *delivery) {
    return dc_extra(copy_of(trace, delivery), SIM_COLUMN_SOURCE);
}

static bool is_among(const dc_arrays *outputs, const uint8_t *bytes, size_t count) {
    for (int i = 0; i < outputs->count; i++)
        if (outputs->items[i].count &&
            memmem(outputs->items[i].data, dc_array_bytes(&outputs->items[i]), bytes, count))
            return true;
    return false;
}

/* With `outputs`, the first difference counts only if it shows in them. */
static void compare_deliveries(dc_trace traces[2], const sim_traced_delivery *const pair[2],
                               const dc_arrays *outputs, dc_goal *goal) {
    uint64_t bytes = pair[0]->bytes < pair[1]->bytes ? pair[0]->bytes : pair[1]->bytes;
    uint64_t at = 0;
    while (at < bytes && pair[0]->content[at] == pair[1]->content[at])
        at++;
    if (at == bytes)
        return;
    /* All of a small copy, or else the words from there on: one small number is found anywhere. */
    uint64_t from = at / WORD * WORD;
    uint64_t count =
        bytes - from < 4 * (uint64_t)WORD ? (bytes - from) / 2 * 2 : 4 * (uint64_t)WORD;
    const sim_traced_memory *memory = dc_memory_at(&traces[1], source_of(&traces[1], pair[1]));
    if (outputs && !(memory && dc_arrays_find(outputs, memory->name)) &&
        !is_among(outputs, pair[1]->content + from, count))
        return;
    goal->found = true;
    for (int side = 0; side < 2; side++)
        goal->looks[side] = dc_look_of(copy_of(&traces[side], pair[side]),
                                       source_of(&traces[side], pair[side]) + at);
}

/* The next one that tells something new. */
static const sim_traced_delivery *next_delivery(dc_trace *trace, int *at) {
    while (*at < trace->deliveries.count) {
        const sim_traced_delivery *last = *at ? trace->deliveries.at[*at - 1] : NULL;
        const sim_traced_delivery *next = trace->deliveries.at[(*at)++];
        if (!last || next->bytes > POLLED_BYTES || next->bytes != last->bytes ||
            source_of(trace, next) != source_of(trace, last) ||
            memcmp(next->content, last->content, next->bytes) != 0)
            return next;
    }
    return NULL;
}

static uint64_t serial_of(dc_trace *trace, const sim_traced_delivery *delivery) {
    return dc_work_of(copy_of(trace, delivery))->serial;
}

/* Copies in different streams run in any order, but are submitted in one. */
static int by_submission(const void *a, const void *b, void *trace) {
    const sim_traced_delivery *x = *(const sim_traced_delivery *const *)a;
    const sim_traced_delivery *y = *(const sim_traced_delivery *const *)b;
    if (serial_of(trace, x) != serial_of(trace, y))
        return serial_of(trace, x) < serial_of(trace, y) ? -1 : 1;
    return (x > y) - (x < y);
}

static void sort_deliveries(dc_trace traces[2]) {
    for (int side = 0; side < 2; side++)
        if (traces[side].deliveries.count)
            qsort_r(traces[side].deliveries.at, (size_t)traces[side].deliveries.count,
                    sizeof(void *), by_submission, &traces[side]);
}

static void among_deliveries(dc_trace traces[2], const dc_arrays *outputs, dc_goal *goal) {
    const sim_traced_delivery *pair[2];
    for (int at[2] = {0}; !goal->found && (pair[0] = next_delivery(&traces[0], &at[0])) &&
                          (pair[1] = next_delivery(&traces[1], &at[1]));)
        compare_deliveries(traces, pair, outputs, goal);
}

/* Each row of the copies with these serials. */
static void in_deliveries(dc_trace traces[2], const uint64_t serials[2], dc_goal *goal) {
    const sim_traced_delivery *pair[2];
    for (int at[2] = {0}; !goal->found;) {
        for (int side = 0; side < 2; side++)
            do {
                if (at[side] == traces[side].deliveries.count)
                    return;
                pair[side] = traces[side].deliveries.at[at[side]++];
            } while (serial_of(&traces[side], pair[side]) != serials[side]);
        compare_deliveries(traces, pair, NULL, goal);
    }
}

/* A byte of an image: what a kernel wrote, plus this; otherwise 0. */
enum { WRITTEN = 256 };

static void paint(dc_act act, const sim_traced_memory *memory, uint16_t *image) {
    const sim_site *site = dc_site_of(act);
    uint64_t first = dc_extra(act, SIM_COLUMN_ADDRESS) - memory->base;
    if (first >= memory->bytes)
        return;
    if (site->role == SIM_ROLE_COPY) {
        uint64_t bytes = dc_extra(act, SIM_COLUMN_BYTES);
        memset(image + first, 0,
               2 * (bytes < memory->bytes - first ? bytes : memory->bytes - first));
        return;
    }
    for (uint64_t i = 0; i < site->elements; i++) {
        uint64_t at = first + i * site->element_bytes;
        uint64_t value = dc_touch_of(act, memory->base + at).value;
        for (int byte = 0; byte < site->element_bytes && at < memory->bytes; byte++, value >>= 8)
            image[at++] = WRITTEN | (uint8_t)value;
    }
}

static void replay_writes(dc_trace *trace, const sim_traced_memory *memory, sim_ref last,
                          uint16_t *image) {
    for (const dc_reach *reach = trace->writes;
         reach < trace->writes + trace->write_count && reach->event <= last; reach++) {
        dc_act in_order[DC_LANES] = {{0}};
        if (reach->high <= memory->base || reach->low >= memory->base + memory->bytes)
            continue;
        for (dc_act act = {trace, dc_record(trace, reach->event)}; act.lane < DC_LANES; act.lane++)
            if (dc_was_done(act))
                in_order[dc_time_of(act) % DC_LANES] = act;
        for (int turn = 0; turn < DC_LANES; turn++)
            if (in_order[turn].event)
                paint(in_order[turn], memory, image);
    }
}

static sim_ref end_of_launches(const dc_trace *trace, uint64_t serial) {
    sim_ref last = 0;
    for (int i = 0; i < trace->launches.count; i++) {
        const sim_traced_work *work = trace->launches.at[i];
        last = work->serial <= serial && work->last > last ? work->last : last;
    }
    return last;
}

/* What kernels had written there, once the launches up to these serials were over. */
static dc_status in_memory(dc_trace traces[2], const sim_traced_memory *memory,
                           const uint64_t serials[2], dc_goal *goal, dc_error *error) {
    uint16_t *images = calloc(2 * memory->bytes + 1, sizeof *images);
    if (!images)
        return DC_NO_MEMORY(error);
    uint16_t *const image[] = {images, images + memory->bytes};
    uint64_t at = 0;
    for (int side = 0; side < 2; side++) {
        sim_ref last = end_of_launches(&traces[side], serials[side]);
        replay_writes(&traces[side], memory, last, image[side]);
        goal->looks[side] = (dc_look){{&traces[side]}, 0, ((uint64_t)last + 1) * DC_LANES};
    }
    while (at < memory->bytes && image[0][at] == image[1][at])
        at++;
    goal->found = at < memory->bytes;
    goal->looks[0].address = goal->looks[1].address = memory->base + at;
    free(images);
    return DC_OK;
}

static dc_act printing_at(dc_trace *trace, int place) {
    const sim_event *event = trace->printings.at[place];
    return (dc_act){trace, event, __builtin_ctz(event->done)};
}

/* The first value that the other run does not print as often. Lines in another order are no race.
 */
static dc_status odd_printing(dc_trace *own, dc_trace *other, dc_act *odd, dc_error *error) {
    dc_index places = {0};
    int64_t *left = calloc((size_t)other->printings.count + 1, sizeof *left);
    dc_status status = left ? DC_OK : DC_NO_MEMORY(error);
    int all = other->printings.count + own->printings.count;
    for (int i = 0; status == DC_OK && i < all && !odd->event; i++) {
        bool is_own = i >= other->printings.count;
        dc_act act = is_own ? printing_at(own, i - other->printings.count) : printing_at(other, i);
        uint64_t words[] = {dc_site_of(act)->id, dc_extra(act, SIM_COLUMN_VALUES)};
        dc_hash key = dc_hash_bytes((dc_hash){0}, words, sizeof words);
        int64_t place = dc_index_find(&places, key);
        if (!is_own &&
            (status = dc_index_intern(&places, key, places.count, &place, error)) == DC_OK)
            left[place]++;
        else if (is_own && (place < 0 || left[place]-- <= 0))
            *odd = act;
    }
    dc_index_free(&places);
    free(left);
    return status;
}

static dc_status among_printings(dc_trace traces[2], dc_goal *goal, dc_error *error) {
    dc_act odd[2] = {{0}};
    DC_TRY(odd_printing(&traces[0], &traces[1], &odd[0], error));
    DC_TRY(odd_printing(&traces[1], &traces[0], &odd[1], error));
    uint64_t differing = odd[0].event && odd[1].event ? dc_extra(odd[0], SIM_COLUMN_VALUES) ^
                                                            dc_extra(odd[1], SIM_COLUMN_VALUES)
                                                      : 0;
    for (int side = 0; side < 2 && (goal->found = differing); side++)
        goal->looks[side] = dc_look_of(odd[side], dc_extra(odd[side], SIM_COLUMN_ADDRESS) +
                                                      (uint64_t)__builtin_ctzll(differing) / 8);
    return DC_OK;
}

dc_status dc_goal_of_call(dc_trace traces[2], const dc_arrays *outputs, dc_goal *goal,
                          dc_error *error) {
    sort_deliveries(traces);
    among_deliveries(traces, outputs, goal);
    among_deliveries(traces, NULL, goal);
    for (int i = 0; !goal->found && i < traces->memories.count; i++) {
        const sim_traced_memory *memory = traces->memories.at[i];
        if (memory->host_reaches)
            DC_TRY(in_memory(traces, memory, (uint64_t[]){UINT64_MAX, UINT64_MAX}, goal, error));
    }
    return goal->found ? DC_OK : among_printings(traces, goal, error);
}

typedef enum route { BY_COPY, IN_SHARED_WITH_HOST, ON_DEVICE } route;

static const dc_entry *next_result(const dc_diary *diary, route wanted, int64_t *at) {
    while (*at < diary->count) {
        const dc_entry *e = &diary->entries[(*at)++];
        route its = e->is.kind == SIM_ENTRY_DELIVERY ? BY_COPY
                    : e->is.flags & SIM_HOST_REACHES ? IN_SHARED_WITH_HOST
                                                     : ON_DEVICE;
        if (e->is_result && its == wanted)
            return e;
    }
    return NULL;
}

static dc_status among_results(dc_trace traces[2], const dc_diary *const diaries[2], route wanted,
                               dc_goal *goal, dc_error *error) {
    const dc_entry *pair[2];
    for (int64_t at[2] = {0}; !goal->found && (pair[0] = next_result(diaries[0], wanted, &at[0])) &&
                              (pair[1] = next_result(diaries[1], wanted, &at[1]));) {
        const uint64_t serials[] = {pair[0]->is.serial, pair[1]->is.serial};
        if (pair[0]->key == pair[1]->key)
            continue;
        if (wanted == BY_COPY)
            in_deliveries(traces, serials, goal);
        for (int i = 0; wanted != BY_COPY && !goal->found && i < traces->memories.count; i++) {
            const sim_traced_memory *memory = traces->memories.at[i];
            if (memory->number == pair[0]->is.allocation)
                DC_TRY(in_memory(traces, memory, serials, goal, error));
        }
    }
    return DC_OK;
}

dc_status dc_goal_of_program(dc_trace traces[2], const dc_diary *const diaries[2], dc_goal *goal,
                             dc_error *error) {
    DC_TRY(among_results(traces, diaries, BY_COPY, goal, error));
    DC_TRY(among_results(traces, diaries, IN_SHARED_WITH_HOST, goal, error));
    if (!goal->found)
        DC_TRY(among_printings(traces, goal, error));
    return among_results(traces, diaries, ON_DEVICE, goal, error);
}
