/* The library's manners towards its caller: its thread's state, its streams and its files. */
#include "adapters/api/api.h"
#include "adapters/files/replace.h"
#include "verifier/base/fpmode.h"
#include "verifier/base/limit.h"

#include <errno.h>

const char *dc_version(void) {
    return DC_VERSION;
}

dc_caller dc_enter(void) {
    /* A decimal comma would change labels, and with them the ids of cases. */
    return (dc_caller){dc_fp_enter(), uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0)),
                       dc_cores_enter()};
}

dc_status dc_leave(const dc_caller *caller, dc_status status) {
    locale_t own = uselocale(caller->locale);
    if (own != caller->locale)
        freelocale(own);
    dc_cores_leave(&caller->cores);
    dc_fp_leave(&caller->fp_mode);
    return status;
}

dc_status dc_request_set(dc_request *request, const char *option, const char *value,
                         dc_error *error) {
    dc_caller caller = dc_enter();
    dc_status status = dc_limits_check_settings(error);
    if (status == DC_OK)
        status = dc_request_apply(request, option, value, error);
    return dc_leave(&caller, status);
}

dc_status dc_emit(dc_text *text, FILE *stream, dc_error *error) {
    dc_status status = text->failed ? DC_NO_MEMORY(error) : DC_OK;
    if (status == DC_OK &&
        (fwrite(dc_text_get(text), 1, text->length, stream) != text->length || fflush(stream) != 0))
        status = DC_CANNOT(error, "cannot write the report: %s", strerror(errno));
    dc_text_free(text);
    return status;
}

/* `source` may name a member after the file. */
static bool is_source(const char *path, const char *source) {
    char file[4096];
    dc_print(file, sizeof file, "%s", source ? source : "");
    char *colon = strrchr(file, ':');
    if (dc_same_file(path, file))
        return true;
    if (colon)
        *colon = '\0';
    return colon && dc_same_file(path, file);
}

dc_status dc_check_destination(const dc_request *request, const dc_plan *plan, const char *path,
                               dc_error *error) {
    bool in_use = strcmp(path, request->db) == 0 || is_source(path, request->db) ||
                  is_source(path, request->suite);
    for (int i = 0; i < request->outputs.count; i++)
        in_use |= is_source(path, ((dc_word *)request->outputs.at[i])->text);
    for (int i = 0; i < request->snapshots.count; i++) {
        const char *file = strchr(((dc_word *)request->snapshots.at[i])->text, '=');
        in_use |= file && is_source(path, file + 1);
    }
    for (int i = 0; i < request->flags.plugins.count; i++)
        in_use |= is_source(path, ((dc_word *)request->flags.plugins.at[i])->text);
    for (int i = 0; i < plan->batches.count; i++)
        for (const char *const *origin = ((dc_batch *)plan->batches.at[i])->source.origins;
             origin && *origin; origin += 2)
            in_use |= is_source(path, origin[1]);
    if (in_use)
        return DC_BAD(error, "will not write over %s, which this command also uses", path);
    return dc_check_writable(path, error);
}
