/* A kit as JSON. Keys are only added, and `schema` goes up when an older reader would misjudge. */
#ifndef DC_ADAPTERS_KIT_MANIFEST_H
#define DC_ADAPTERS_KIT_MANIFEST_H

#include "adapters/kit/kit.h"

#include <jansson.h>

enum { DC_MANIFEST_SCHEMA = 1 };

extern const char *const dc_call_kind_names[];

/* Of a manifest without its "checksum", however it is indented. Empty when memory runs out. */
dc_short_text dc_manifest_checksum(const json_t *manifest);

void dc_manifest_write(const dc_kit *kit, dc_text *text);

/* Fills in a kit that has its pool and its folder. */
dc_status dc_manifest_read(dc_kit *kit, dc_error *error);

#endif
