/* The ZIP records are those of PKWARE's APPNOTE.TXT, section 4.3. */
#include "adapters/exec/extent.h"

#include <jansson.h>
#include <stdint.h>
#include <string.h>

/* The bytes of a file that are not accounted for yet. */
typedef struct rest {
    const char *at;
    size_t bytes;
} rest;

static bool skip(rest *r, uint64_t bytes) {
    if (bytes > r->bytes)
        return false;
    r->at += bytes;
    r->bytes -= bytes;
    return true;
}

static uint64_t number_at(const char *at, int bytes) {
    uint64_t number = 0;
    while (bytes--)
        number = number << 8 | (unsigned char)at[bytes];
    return number;
}

static bool starts(rest r, const char *signature, size_t fixed_bytes) {
    return r.bytes >= fixed_bytes && memcmp(r.at, signature, 4) == 0;
}

/* The fixed part of a record has, from `lengths_at`, the lengths of the fields that follow it. */
static bool skip_record(rest *r, const char *signature, size_t fixed_bytes, size_t lengths_at,
                        size_t fields) {
    uint64_t bytes = fixed_bytes;
    if (!starts(*r, signature, fixed_bytes))
        return false;
    for (size_t i = 0; i < fields; i++)
        bytes += number_at(r->at + lengths_at + 2 * i, 2);
    return skip(r, bytes);
}

/* It has a checksum and two sizes of 4 or 8 bytes, and may have a signature. */
static bool skip_descriptor(rest *r) {
    for (size_t bytes = 12; bytes <= 24; bytes += 4) {
        rest next = *r;
        if (skip(&next, bytes) && (starts(next, "PK\3\4", 4) || starts(next, "PK\1\2", 4)))
            return skip(r, bytes);
    }
    return false;
}

static bool skip_member(rest *r, zip_t *zip, zip_uint64_t index) {
    enum { FLAGS_AT = 6, HAS_DESCRIPTOR = 8 };
    const char *header = r->at;
    zip_stat_t facts;
    return skip_record(r, "PK\3\4", 30, 26, 2) && zip_stat_index(zip, index, 0, &facts) == 0 &&
           skip(r, facts.comp_size) && (!(header[FLAGS_AT] & HAS_DESCRIPTOR) || skip_descriptor(r));
}

/* ZIP64 puts a record and its locator before the usual end. */
static bool skip_end(rest *r) {
    if (starts(*r, "PK\6\6", 12)) {
        uint64_t bytes = number_at(r->at + 4, 8);
        if (!skip(r, 12) || !skip(r, bytes) || !skip_record(r, "PK\6\7", 20, 0, 0))
            return false;
    }
    return skip_record(r, "PK\5\6", 22, 20, 1);
}

bool dc_is_one_zip(const char *data, size_t bytes, zip_t *zip) {
    rest r = {data, bytes};
    zip_int64_t members = zip_get_num_entries(zip, 0);
    bool fits = true;
    for (zip_int64_t i = 0; fits && i < members; i++)
        fits = skip_member(&r, zip, (zip_uint64_t)i);
    for (zip_int64_t i = 0; fits && i < members; i++)
        fits = skip_record(&r, "PK\1\2", 46, 28, 3);
    return fits && skip_end(&r) && !r.bytes;
}

bool dc_is_one_safetensors(const char *data, size_t bytes) {
    rest r = {data, bytes};
    if (!skip(&r, 8) || !skip(&r, number_at(data, 8)))
        return false;
    json_t *header = json_loadb(data + 8, (size_t)number_at(data, 8), 0, NULL);
    bool fits = header;
    for (void *at = json_object_iter(header); fits && at; at = json_object_iter_next(header, at)) {
        const json_t *offsets = json_object_get(json_object_iter_value(at), "data_offsets");
        fits = skip(&r, (uint64_t)json_integer_value(json_array_get(offsets, 1)) -
                            (uint64_t)json_integer_value(json_array_get(offsets, 0)));
    }
    json_decref(header);
    return fits && !r.bytes;
}
