/* The PEs of a collective, and where their elements lie. */
#ifndef DC_VERIFIER_OPERATIONS_PES_H
#define DC_VERIFIER_OPERATIONS_PES_H

#include <stdbool.h>
#include <stdint.h>

enum { DC_MAX_PES = 1024 };

/* `values` and `out` are calls x count x width. Columns are numbered through all the calls. */
typedef struct dc_pes {
    int64_t count; /* 0 if the operation is no collective */
    int64_t calls, width;
    int64_t start, stride, size; /* the team */
    bool in_place;
} dc_pes;

static inline bool dc_pe_in_team(const dc_pes *pes, int64_t pe) {
    int64_t offset = pe - pes->start;
    return offset >= 0 && offset % pes->stride == 0 && offset / pes->stride < pes->size;
}

static inline int64_t dc_pe_element(const dc_pes *pes, int64_t column, int64_t pe) {
    return (column / pes->width * pes->count + pe) * pes->width + column % pes->width;
}

static inline int64_t dc_pe_of(const dc_pes *pes, int64_t element) {
    return element / pes->width % pes->count;
}

static inline int64_t dc_column_of(const dc_pes *pes, int64_t element) {
    return element / pes->width / pes->count * pes->width + element % pes->width;
}

/* Whether an element is on a PE outside the team, which must keep its input. */
static inline bool dc_is_bystander(const dc_pes *pes, int64_t element) {
    return pes->count && !dc_pe_in_team(pes, dc_pe_of(pes, element));
}

/* The first element whose group is this one's: its column on the team's first PE, or itself. */
static inline int64_t dc_leader_of(const dc_pes *pes, int64_t element) {
    return !pes->count || dc_is_bystander(pes, element)
               ? element
               : element - (dc_pe_of(pes, element) - pes->start) * pes->width;
}

/* False for all the elements of a column but its leader. */
static inline bool dc_leads(const dc_pes *pes, int64_t element) {
    return !pes->count || dc_pe_of(pes, element) == pes->start;
}

#endif
