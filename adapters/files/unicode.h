/* Text as editors and spreadsheets save it. */
#ifndef DC_ADAPTERS_FILES_UNICODE_H
#define DC_ADAPTERS_FILES_UNICODE_H

#include <detcheck/base/error.h>

/* Whether the start of a file is text, and not binary elements. */
bool dc_looks_like_text(const char *bytes, size_t length);

/* Makes UTF-8 of UTF-16 and UTF-32, with plain line ends, spaces, quotes and minus signs. Other
 * encodings pass, as they agree on the digits. The caller frees `*text`, also after a failure. */
dc_status dc_plain_text(const char *bytes, size_t length, char **text, dc_error *error);

#endif
