#include "verifier/base/limit.h"

#include "verifier/base/room.h"

#include <detcheck/base/array.h>
#include <detcheck/base/text.h>

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MIB 0x1p20

/* Less is not worth asking the system about. */
#define LITTLE_MEMORY (32 * MIB)
#define LITTLE_UNPACKED (16 * MIB)

static const struct {
    const char *variable;
    double usual;
    double ceiling; /* beyond which a count, one read or the stack would overflow */
    bool of_bytes;
} limits[] = {
    [DC_LIMIT_MEMORY] = {"DETCHECK_MAX_MEMORY", 0, 0x1p60, true},
    [DC_LIMIT_HEADER] = {"DETCHECK_MAX_HEADER", 128 * MIB, 0x1p31, true},
    /* Deflate, which NumPy uses, cannot pass 1032. */
    [DC_LIMIT_EXPANSION] = {"DETCHECK_MAX_EXPANSION", 2000, 1e18},
    [DC_LIMIT_BASELINE] = {"DETCHECK_MAX_BASELINE", 512 * MIB, 1536 * MIB, true},
    [DC_LIMIT_SUITE] = {"DETCHECK_MAX_SUITE", 4 * MIB, 0x1p28, true},
    [DC_LIMIT_NESTING] = {"DETCHECK_MAX_NESTING", 100, 2000},
    [DC_LIMIT_REPEATED] = {"DETCHECK_MAX_REPEATED", 1e6, 1e9},
    [DC_LIMIT_ENTRIES] = {"DETCHECK_MAX_ENTRIES", 20000, 1e9},
    [DC_LIMIT_CASES] = {"DETCHECK_MAX_CASES", 1e6, 1e9},
};

static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

static dc_short_text bytes_text(double bytes) {
    dc_short_text text;
    int unit = 0;
    for (; bytes >= 1024 && unit + 1 < DC_COUNT(units); unit++)
        bytes /= 1024;
    dc_print(text.text, sizeof text.text, "%.4g %s", bytes, units[unit]);
    return text;
}

static dc_short_text amount_text(dc_limit limit, double amount) {
    dc_short_text text;
    dc_print(text.text, sizeof text.text, "%.0f", amount);
    return limits[limit].of_bytes ? bytes_text(amount) : text;
}

/* "8G", "8 GB" and "8GiB" are the same. 0 for what is no unit. */
static double scale_of(const char *suffix) {
    suffix += strspn(suffix, " ");
    for (int unit = 1; unit < DC_COUNT(units); unit++)
        if ((*suffix & ~0x20) == *units[unit] &&
            (!suffix[1] || strcasecmp(suffix + 1, "B") == 0 || strcasecmp(suffix + 1, "iB") == 0))
            return ldexp(1, 10 * unit);
    return !*suffix;
}

static const char *setting_of(dc_limit limit) {
    const char *setting = getenv(limits[limit].variable);
    return setting && *setting ? setting : NULL;
}

dc_status dc_limit_get(dc_limit limit, double *most, dc_error *error) {
    const char *setting = setting_of(limit);
    bool of_bytes = limits[limit].of_bytes;
    char *end;
    if (!setting) {
        *most = limit == DC_LIMIT_MEMORY ? dc_total_memory() : limits[limit].usual;
        return DC_OK;
    }
    *most = strtod(setting, &end);
    *most = floor(*most * (of_bytes ? scale_of(end) : !*end));
    if (*most >= 1 && *most <= limits[limit].ceiling)
        return DC_OK;
    return DC_BAD(error, "%s must be a %s from 1 to %s, not '%.100s'", limits[limit].variable,
                  of_bytes ? "size, such as 64MiB," : "number",
                  amount_text(limit, limits[limit].ceiling).text, setting);
}

dc_status dc_limits_check_settings(dc_error *error) {
    double most;
    for (int limit = 0; limit < DC_COUNT(limits); limit++)
        DC_TRY(dc_limit_get((dc_limit)limit, &most, error));
    return DC_OK;
}

dc_status dc_limit_check(dc_limit limit, double amount, dc_error *error, const char *format, ...) {
    double most;
    DC_TRY(dc_limit_get(limit, &most, error));
    if (amount <= most)
        return DC_OK;
    char fault[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    return DC_BAD(
        error, "%s; the limit is %s%s, and %s changes it", fault, amount_text(limit, most).text,
        limit == DC_LIMIT_MEMORY && !setting_of(limit) ? ", all that this process may have" : "",
        limits[limit].variable);
}

dc_status dc_check_memory(double bytes, const char *what, dc_error *error) {
    if (bytes < LITTLE_MEMORY && !setting_of(DC_LIMIT_MEMORY))
        return DC_OK;
    return dc_limit_check(DC_LIMIT_MEMORY, bytes, error, "%s would take %s of memory", what,
                          bytes_text(bytes).text);
}

dc_status dc_check_expansion(double packed, double unpacked, const char *what, dc_error *error) {
    double ratio = ceil(unpacked / fmax(packed, 1));
    return unpacked <= LITTLE_UNPACKED
               ? DC_OK
               : dc_limit_check(DC_LIMIT_EXPANSION, ratio, error,
                                "%s would unpack to %s, %.0f times its size", what,
                                bytes_text(unpacked).text, ratio);
}
