#include "adapters/exec/locate.h"

#include <detcheck/base/text.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

void dc_range_add(dc_range *range, dc_dtype dtype, uint64_t bits) {
    if (!dc_is_finite(dtype, bits))
        return;
    /* The two zeros are no distance apart. */
    uint64_t magnitude = dc_magnitude(dtype, bits);
    uint64_t key = dc_sign_bit(dtype) + (bits == magnitude ? magnitude : -magnitude);
    range->least = range->count && range->least < key ? range->least : key;
    range->greatest = range->greatest > key ? range->greatest : key;
    range->count++;
}

void dc_range_offer(const dc_range *range, dc_dtype dtype, dc_divergence *divergence) {
    double ulps = (double)(range->greatest - range->least);
    if (ulps <= divergence->ulp_spread)
        return;
    divergence->ulp_spread = ulps;
    divergence->dtype = dtype;
}

/* Most words, read as floats, are far larger or smaller than this. */
static bool is_ordinary(dc_dtype dtype, uint64_t bits) {
    long double size = fabsl(dc_decode(dtype, bits));
    return size > 1e-15L && size < 1e15L;
}

bool dc_look_close(dc_dtype dtype, uint64_t a, uint64_t b) {
    return is_ordinary(dtype, a) && is_ordinary(dtype, b) &&
           fabsl(dc_decode(dtype, a) / dc_decode(dtype, b) - 1) < 1.0L / 64;
}

static void show_element(char *text, size_t size, dc_dtype dtype, uint64_t bits) {
    dc_print(text, size, "%s (%s)", dc_bits_text(dtype, bits).text,
             dc_value_text(dtype, bits).text);
}

static bool are_alike(const dc_piece *a, const dc_piece *b) {
    return a->kind == b->kind && a->bytes == b->bytes && a->origin == b->origin &&
           (a->kind != DC_PIECE_ARRAY ||
            (a->array.dtype == b->array.dtype && dc_same_shape(&a->array, &b->array)));
}

/* The data of a piece need not be aligned. */
static uint64_t word_at(const dc_piece *piece, dc_dtype dtype, size_t offset) {
    uint64_t bits = 0;
    memcpy(&bits, piece->data + offset, (size_t)dc_types[dtype].bytes);
    return bits;
}

static void measure(const dc_items *pieces, dc_dtype dtype, size_t offset,
                    dc_divergence *divergence) {
    dc_range range = {0};
    for (int i = 0; i < pieces->count; i++)
        if (are_alike(pieces->at[0], pieces->at[i]))
            dc_range_add(&range, dtype, word_at(pieces->at[i], dtype, offset));
    dc_range_offer(&range, dtype, divergence);
}

static void locate_in_arrays(const dc_items *pieces, dc_divergence *divergence) {
    const dc_piece *a = pieces->at[0];
    const dc_piece *b = pieces->at[1];
    dc_dtype dtype = a->array.dtype;
    size_t width = (size_t)dc_types[dtype].bytes;
    for (size_t at = 0; at + width <= a->bytes; at += width) {
        uint64_t first = word_at(a, dtype, at);
        uint64_t second = word_at(b, dtype, at);
        if (dc_types[dtype].is_float)
            measure(pieces, dtype, at, divergence);
        if (dc_same_bits(dtype, first, second) || divergence->differing++)
            continue;
        divergence->element = (a->origin + (int64_t)at) / (int64_t)width;
        dc_print(divergence->place, sizeof divergence->place, "element %" PRId64,
                 divergence->element);
        show_element(divergence->first, sizeof divergence->first, dtype, first);
        show_element(divergence->second, sizeof divergence->second, dtype, second);
    }
}

/* The low half of an f64 can pass for an f32, and two f32s for an f64, so the neighbours vote. */
static dc_dtype guess_type(const dc_piece *a, const dc_piece *b, size_t offset) {
    enum { NEIGHBOURHOOD = 256 };
    size_t wide = offset / 8 * 8;
    bool narrow_fits =
        offset / 4 * 4 + 4 <= a->bytes && dc_look_close(DC_F32, word_at(a, DC_F32, offset / 4 * 4),
                                                        word_at(b, DC_F32, offset / 4 * 4));
    if (wide + 8 > a->bytes ||
        !dc_look_close(DC_F64, word_at(a, DC_F64, wide), word_at(b, DC_F64, wide)))
        return narrow_fits ? DC_F32 : 0;
    int votes = 0;
    for (size_t at = wide > NEIGHBOURHOOD ? wide - NEIGHBOURHOOD : 0;
         at + 8 <= a->bytes && at < wide + NEIGHBOURHOOD; at += 8)
        if (word_at(a, DC_F32, at))
            votes += is_ordinary(DC_F32, word_at(a, DC_F32, at)) ? 1 : -3;
    return narrow_fits && votes > 0 ? DC_F32 : DC_F64;
}

static void show_bytes(char *text, size_t size, const dc_piece *piece, size_t offset) {
    for (size_t at = offset; at < piece->bytes && at < offset + 8; at++)
        dc_append(text, size, " ", "%02x", (unsigned char)piece->data[at]);
    if (offset >= piece->bytes)
        dc_print(text, size, "(it ends here)");
}

static void locate_in_bytes(const dc_items *pieces, dc_divergence *divergence) {
    const dc_piece *a = pieces->at[0];
    const dc_piece *b = pieces->at[1];
    size_t offset = 0;
    while (offset < a->bytes && offset < b->bytes && a->data[offset] == b->data[offset])
        offset++;
    divergence->byte = a->origin + (int64_t)offset;
    dc_print(divergence->place, sizeof divergence->place, "byte %" PRId64, divergence->byte);
    dc_dtype dtype = are_alike(a, b) ? guess_type(a, b, offset) : 0;
    if (!dtype) {
        show_bytes(divergence->first, sizeof divergence->first, a, offset);
        show_bytes(divergence->second, sizeof divergence->second, b, offset);
        return;
    }
    offset -= offset % (size_t)dc_types[dtype].bytes;
    show_element(divergence->first, sizeof divergence->first, dtype, word_at(a, dtype, offset));
    show_element(divergence->second, sizeof divergence->second, dtype, word_at(b, dtype, offset));
    divergence->assumed = true;
    measure(pieces, dtype, offset, divergence);
}

static void show_form(char *text, size_t size, const dc_piece *piece) {
    if (piece->kind == DC_PIECE_ARRAY)
        dc_print(text, size, "%s, %s", dc_dtype_names[piece->array.dtype],
                 dc_array_shape_text(&piece->array).text);
    else
        dc_print(text, size, "%zu bytes that are no array", piece->bytes);
}

void dc_locate(const dc_items *pieces, dc_divergence *divergence) {
    const dc_piece *a = pieces->at[0];
    const dc_piece *b = pieces->at[1];
    if (a->kind == DC_PIECE_TEXT && b->kind == DC_PIECE_TEXT) {
        dc_locate_in_text(pieces, divergence);
    } else if (a->kind != DC_PIECE_ARRAY && b->kind != DC_PIECE_ARRAY) {
        locate_in_bytes(pieces, divergence);
    } else if (are_alike(a, b)) {
        locate_in_arrays(pieces, divergence);
    } else {
        dc_print(divergence->place, sizeof divergence->place, "its type or shape");
        show_form(divergence->first, sizeof divergence->first, a);
        show_form(divergence->second, sizeof divergence->second, b);
    }
}
