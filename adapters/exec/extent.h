/* Whether a file is one archive and nothing else. The readers of both formats pass over what lies
 * outside its members, such as a second archive that a program saved into the same stream. */
#ifndef DC_ADAPTERS_EXEC_EXTENT_H
#define DC_ADAPTERS_EXEC_EXTENT_H

#include <stdbool.h>
#include <zip.h>

/* `zip` is the same file, opened. Its members must lie in the order of its directory. */
bool dc_is_one_zip(const char *data, size_t bytes, zip_t *zip);

bool dc_is_one_safetensors(const char *data, size_t bytes);

#endif
