/* What tells a user's loop, and its author, what to run. */
#ifndef DC_ADAPTERS_KIT_GUIDE_H
#define DC_ADAPTERS_KIT_GUIDE_H

#include "adapters/kit/kit.h"

/* An operation always has the same columns, and a new one goes at the end. */
void dc_kit_write_list(const dc_kit *kit, dc_text *text);

void dc_kit_write_readme(const dc_kit *kit, dc_text *text);

#endif
