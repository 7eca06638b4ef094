/* The ways in which a table's text can be open to two readings, and what the text says of each. */
#ifndef DC_ADAPTERS_FILES_DOUBTS_H
#define DC_ADAPTERS_FILES_DOUBTS_H

#include "adapters/files/frame.h"

typedef enum dc_doubt {
    DC_COMMAS_ARE_POINTS,
    DC_FIRST_ROW_IS_HEADER,
    DC_FIRST_COLUMN_IS_INDEX,
    DC_GAPS_ARE_NAN,
    DC_TABS_ONLY_ALIGN,
    DC_DOUBTS
} dc_doubt;

/* Only the three in the middle give way to an expected number of elements. */
typedef enum dc_belief { DC_NO, DC_UNLIKELY, DC_OPEN, DC_LIKELY, DC_YES } dc_belief;

typedef struct dc_beliefs {
    dc_belief of[DC_DOUBTS];
} dc_beliefs;

dc_beliefs dc_weigh_doubts(const dc_frame *frame, dc_dtype dtype);

/* Fails with the two readings, and how to choose between them. */
dc_status dc_refuse_doubt(const dc_frame *frame, dc_doubt doubt, dc_error *error);

#endif
