/* A tree as an outline. A node's parts stand below it, in the order in which they are added. */
#include "reports/order/order.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LINES = 36, MOST_DEPTH = 12, FIRST_PARTS = 8, LAST_PARTS = 2, LISTED_TERMS = 8 };

typedef struct drawing {
    const dc_ordering *ordering;
    int *names;
    dc_text *text;
    int lines;
    char margin[8 * MOST_DEPTH + 16];
} drawing;

static const char *const join_words[] = {
    [DC_JOIN_SEQUENCE] = "in turn", [DC_JOIN_PAIRWISE] = "pairwise", [DC_JOIN_FUSED] = "fused"};

static int64_t place(const drawing *d, int64_t term) {
    return d->ordering->places ? d->ordering->places[term] : term;
}

static bool is_flat(const dc_shape *shape) {
    int64_t entries = 0;
    for (int64_t i = 0; i < shape->part_count; i++)
        entries += shape->parts[i].shape ? LISTED_TERMS + 1 : shape->parts[i].count > 1 ? 2 : 1;
    return entries <= LISTED_TERMS;
}

/* "0, 8 ... 120". */
static void add_starts(const drawing *d, const dc_part *part, int64_t first) {
    for (int64_t i = 0; i < part->count; i++) {
        bool skips = i == 2 && part->count > 4;
        i = skips ? part->count - 1 : i;
        dc_text_add(d->text, "%s%" PRId64,
                    skips ? " ... "
                    : i   ? ", "
                          : "",
                    place(d, first + part->at + i * part->step));
    }
}

static void add_flat(const drawing *d, const dc_shape *shape, int64_t first) {
    for (int64_t i = 0; i < shape->part_count; i++) {
        dc_text_add(d->text, "%s", i ? ", " : ": ");
        add_starts(d, &shape->parts[i], first);
    }
}

static bool recurs(const dc_ordering *ordering, int64_t index) {
    int uses = 0;
    for (int i = 0; i < ordering->shapes.count; i++) {
        const dc_shape *shape = ordering->shapes.at[i];
        for (int64_t k = 0; k < shape->part_count; k++)
            uses += shape->parts[k].shape == index;
    }
    return uses > 1;
}

static void give_name(const drawing *d, int64_t index) {
    for (int i = 0; i < d->ordering->shapes.count; i++)
        if (i != index && d->names[i] >= d->names[index])
            d->names[index] = d->names[i] + 1;
    dc_text_add(d->text, " [#%d]", d->names[index]);
}

static void draw_parts(drawing *d, const dc_shape *shape, int64_t first, int depth);

static void draw_part(drawing *d, const dc_part *part, int64_t first, int depth) {
    const dc_shape *shape = d->ordering->shapes.at[part->shape];
    bool unfolds = false;
    d->lines++;
    if (shape->kind == DC_JOIN_TERM) {
        dc_text_add(d->text, "term%s ", dc_plural(part->count));
        add_starts(d, part, first);
        dc_text_add(d->text, "\n");
        return;
    }
    if (part->count > 1)
        dc_text_add(d->text, "%" PRId64 " x ", part->count);
    dc_text_add(d->text, "%" PRId64 " terms", shape->terms);
    if (depth > 0 && (part->count > 1 || !is_flat(shape))) {
        dc_text_add(d->text, " from ");
        add_starts(d, part, first);
    }
    if (is_flat(shape)) {
        dc_text_add(d->text, "%s %s", part->count > 1 ? "; the first" : ",",
                    join_words[shape->kind]);
        add_flat(d, shape, first + part->at);
    } else if (d->names[part->shape]) {
        dc_text_add(d->text, ", as #%d", d->names[part->shape]);
    } else if (d->lines >= MOST_LINES || depth == MOST_DEPTH) {
        dc_text_add(d->text, " (not drawn)");
    } else {
        dc_text_add(d->text, ", %s%s", part->count > 1 ? "each " : "", join_words[shape->kind]);
        if (recurs(d->ordering, part->shape))
            give_name(d, part->shape);
        unfolds = true;
    }
    dc_text_add(d->text, "\n");
    if (unfolds)
        draw_parts(d, shape, first + part->at, depth + 1);
}

static void draw_parts(drawing *d, const dc_shape *shape, int64_t first, int depth) {
    size_t length = strlen(d->margin);
    for (int64_t i = 0; i < shape->part_count; i++) {
        bool is_last = i + 1 == shape->part_count;
        int64_t skipped = shape->part_count - LAST_PARTS - i;
        dc_text_add(d->text, "%s%s", d->margin, is_last ? "`- " : "+- ");
        if ((i >= FIRST_PARTS || d->lines >= MOST_LINES) && skipped > 1) {
            int64_t parts = 0;
            for (int64_t k = 0; k < skipped; k++)
                parts += shape->parts[i + k].count;
            dc_text_add(d->text, "... %" PRId64 " more parts\n", parts);
            i += skipped - 1;
            continue;
        }
        dc_append(d->margin, sizeof d->margin, "", "%s", is_last ? "   " : "|  ");
        draw_part(d, &shape->parts[i], first, depth);
        d->margin[length] = '\0';
    }
}

void dc_draw_tree(const dc_ordering *ordering, int64_t root, int *names, dc_text *text) {
    drawing d = {.ordering = ordering, .text = text, .margin = "    "};
    d.names = names;
    dc_text_add(text, "%s", d.margin);
    draw_part(&d, &(dc_part){root, 0, 1, 0}, 0, 0);
}
