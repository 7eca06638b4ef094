#include "adapters/files/layout.h"

#include "adapters/files/elements.h"

#include <detcheck/base/text.h>

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

/* Reads "4x8", "4,8" or "(4, 8)". */
static dc_status parse_sides(const char *option, const char *text, dc_array *sides,
                             dc_error *error) {
    int64_t lengths[DC_MAX_RANK];
    int rank = 0;
    const char *at = text + strspn(text, "([ ");
    bool more = true;
    for (errno = 0; more && rank < DC_MAX_RANK && isdigit((unsigned char)*at); rank++) {
        char *end;
        lengths[rank] = strtoll(at, &end, 10);
        at = end + strspn(end, " ");
        size_t mark = strncmp(at, "\xc3\x97", 2) == 0 ? 2 : *at && strchr("xX,", *at);
        more = mark && (*at != ',' || at[1] != ')');
        at += mark + strspn(at + mark, " ");
    }
    if (more || errno || at[strspn(at, ")] ")])
        return DC_BAD(error, "the %s '%s' should read like %s, with at most %d whole numbers",
                      option, text, strcmp(option, "crop") == 0 ? "2 or 0x2" : "4x8", DC_MAX_RANK);
    return dc_array_shape(sides, text, DC_F64, rank, lengths, error);
}

static dc_status parse_order(const char *option, const char *text, dc_array *sides,
                             dc_error *error) {
    sides->rank = strcasecmp(text, "F") == 0 || strcasecmp(text, "Fortran") == 0;
    return sides->rank || strcasecmp(text, "C") == 0
               ? DC_OK
               : DC_BAD(error, "the %s is C, or F for the first axis fastest, and not '%s'", option,
                        text);
}

static dc_scope scope_of(const dc_word *word, const dc_wanted *wanted) {
    if (!word->name)
        return DC_FOR_ALL;
    if (strcmp(word->name, wanted->name) == 0)
        return DC_BY_NAME;
    return wanted->alias && strcasecmp(word->name, wanted->alias) == 0 ? DC_BY_ALIAS : DC_NOT_GIVEN;
}

typedef dc_status (*parser)(const char *option, const char *text, dc_array *sides, dc_error *error);

static dc_status pick(const dc_items *words, const dc_wanted *wanted, const char *option,
                      parser parse, dc_array *picked, dc_scope *scope, dc_error *error) {
    for (int i = 0; i < words->count; i++) {
        const dc_word *word = words->at[i];
        dc_array sides = {0};
        dc_scope own = scope_of(word, wanted);
        DC_TRY(dc_at(word->place, parse(option, word->text, &sides, error), error));
        if (own && own == *scope && !dc_same_shape(&sides, picked))
            return dc_at(word->place,
                         DC_BAD(error,
                                "%s has more than one %s; give each array its own, as "
                                "NAME=%s",
                                wanted->name, option, word->text),
                         error);
        if (own > *scope) {
            *scope = own;
            *picked = sides;
        }
    }
    return DC_OK;
}

dc_status dc_layout_of(const dc_wanted *wanted, dc_layout *layout, dc_error *error) {
    const dc_selection *s = wanted->selection;
    dc_array order = {0};
    *layout = (dc_layout){.wanted = wanted};
    if (!s)
        return DC_OK;
    DC_TRY(pick(&s->shapes, wanted, "shape", parse_sides, &layout->shape, &layout->shape_scope,
                error));
    DC_TRY(pick(&s->orders, wanted, "order", parse_order, &order, &layout->order_scope, error));
    DC_TRY(pick(&s->crops, wanted, "crop", parse_sides, &layout->crop, &layout->crop_scope, error));
    layout->fortran = order.rank;
    if (layout->crop_scope == DC_FOR_ALL && wanted->auxiliary)
        layout->crop_scope = DC_NOT_GIVEN;
    return DC_OK;
}

static int64_t halo(const dc_layout *layout, int axis) {
    return layout->crop_scope ? layout->crop.shape[layout->crop.rank > 1 ? axis : 0] : 0;
}

/* A shape with the halo added or taken away. Its count is -1 if there is no such shape. */
static dc_array resized(const dc_layout *layout, const dc_array *shape, int sign) {
    dc_array made = {.count = -1};
    int64_t sides[DC_MAX_RANK];
    dc_error unused;
    if (!shape)
        return made;
    for (int axis = 0; axis < shape->rank; axis++)
        if ((sides[axis] = shape->shape[axis] + 2 * halo(layout, axis) * sign) < 0)
            return made;
    dc_array_shape(&made, "", DC_F64, shape->rank, sides, &unused);
    return made;
}

/* The first shape of `count` elements among those that are known for the array. */
static bool find_shape(const dc_layout *layout, int64_t count, dc_array *shape) {
    const dc_array *stated = layout->shape_scope ? &layout->shape : NULL;
    const dc_array *like = layout->wanted->like;
    const dc_array shapes[] = {resized(layout, stated, 0), resized(layout, like, 1),
                               resized(layout, like, 0), resized(layout, stated, -1)};
    for (int i = 0; i < (layout->shape_scope > DC_FOR_ALL ? 1 : DC_COUNT(shapes)); i++)
        if (shapes[i].count == count) {
            *shape = shapes[i];
            return true;
        }
    return false;
}

bool dc_layout_expects(const dc_layout *layout, int64_t count) {
    dc_array shape;
    return count >= 0 && find_shape(layout, count, &shape);
}

static dc_status misfit(const dc_layout *layout, const dc_array *array, dc_error *error) {
    dc_shape_text stated = dc_array_shape_text(&layout->shape);
    if (array->count == layout->shape.count)
        return DC_BAD(error, "it has the shape %s, but the shape given for %s is %s",
                      dc_array_shape_text(array).text, array->name, stated.text);
    return DC_BAD(error, "it holds %" PRId64 " element%s of %s, but the shape %s has %" PRId64 "%s",
                  array->count, dc_plural(array->count), dc_dtype_names[array->dtype], stated.text,
                  layout->shape.count,
                  layout->shape_scope == DC_FOR_ALL ? "; a shape for one array alone reads NAME=4x8"
                                                    : "");
}

/* Whether the lines of a table are to be run together and cut into `shape`. Where that shape is
 * only expected, they must be its rows: a transposed table has as many elements. */
static bool recuts(const dc_layout *layout, const dc_array *table, const dc_array *shape) {
    if (layout->shape_scope && shape->count == layout->shape.count)
        return layout->shape_scope > DC_FOR_ALL || !layout->wanted->auxiliary;
    return shape->rank > table->rank &&
           table->shape[table->rank - 1] == shape->shape[layout->fortran ? 0 : shape->rank - 1];
}

static dc_status arrange(const dc_layout *layout, bool is_firm, dc_array *array, dc_error *error) {
    const dc_wanted *wanted = layout->wanted;
    dc_array shape = *array;
    bool found = find_shape(layout, array->count, &shape);
    bool insists = layout->shape_scope > DC_FOR_ALL ||
                   (layout->shape_scope && !is_firm && !wanted->auxiliary && !wanted->like);
    if (!found && insists)
        return misfit(layout, array, error);
    if (is_firm && array->rank > 1)
        return insists && !dc_same_shape(array, &shape) ? misfit(layout, array, error) : DC_OK;
    if (array->rank > 1 && !(found && recuts(layout, array, &shape))) {
        if (layout->fortran && layout->order_scope == DC_FOR_ALL && wanted->auxiliary)
            return DC_BAD(error,
                          "its lines may be rows or columns: add --order %s=C or --order %s=F",
                          wanted->name, wanted->name);
        shape = *array;
        for (int axis = 0; layout->fortran && axis < array->rank; axis++)
            shape.shape[axis] = array->shape[array->rank - 1 - axis];
    }
    array->rank = shape.rank;
    memcpy(array->shape, shape.shape, sizeof shape.shape);
    return layout->fortran ? dc_from_fortran(array, error) : DC_OK;
}

static bool lacks_halo(const dc_layout *layout, const dc_array *array) {
    const dc_array *like = layout->wanted->like;
    dc_array inner = resized(layout, layout->shape_scope ? &layout->shape : NULL, -1);
    return (like && like->count == array->count) ||
           (inner.count >= 0 && dc_same_shape(&inner, array));
}

static dc_status crop(const dc_layout *layout, dc_array *array, dc_error *error) {
    if (layout->crop.rank > 1 && layout->crop.rank != array->rank)
        return DC_BAD(error, "the crop %s is for %d axes, but %s has the shape %s",
                      layout->crop.name, layout->crop.rank, array->name,
                      dc_array_shape_text(array).text);
    dc_array inner = resized(layout, array, -1);
    if (inner.count < 0 || (inner.count == 0 && array->count))
        return DC_BAD(error, "a crop of %s leaves nothing of the shape %s", layout->crop.name,
                      dc_array_shape_text(array).text);
    /* In place: no element moves to a later index. */
    for (int64_t i = 0; i < inner.count; i++) {
        int64_t from = 0;
        int64_t stride = 1;
        int64_t rest = i;
        for (int axis = array->rank - 1; axis >= 0; axis--) {
            from += (rest % inner.shape[axis] + halo(layout, axis)) * stride;
            rest /= inner.shape[axis];
            stride *= array->shape[axis];
        }
        dc_put(array, i, dc_get(array, from));
    }
    array->count = inner.count;
    memcpy(array->shape, inner.shape, sizeof inner.shape);
    return DC_OK;
}

dc_status dc_layout_apply(const dc_layout *layout, bool is_firm, dc_array *array, dc_error *error) {
    if (!is_firm || layout->shape_scope || layout->order_scope || layout->crop_scope)
        DC_TRY(arrange(layout, is_firm, array, error));
    if (!layout->crop_scope || (layout->crop_scope == DC_FOR_ALL && lacks_halo(layout, array)))
        return DC_OK;
    return crop(layout, array, error);
}
