#include <detcheck/base/settings.h>

#include <inttypes.h>
#include <string.h>

static const char *nth_string(const dc_settings *settings, int index) {
    const char *string = settings->text;
    while (index-- > 0)
        string += strlen(string) + 1;
    return string;
}

const char *dc_settings_name(const dc_settings *settings, int index) {
    return nth_string(settings, 2 * index);
}

const char *dc_settings_value(const dc_settings *settings, int index) {
    return nth_string(settings, 2 * index + 1);
}

const char *dc_settings_get(const dc_settings *settings, const char *name) {
    for (int i = 0; i < settings->count; i++)
        if (strcmp(dc_settings_name(settings, i), name) == 0)
            return dc_settings_value(settings, i);
    return NULL;
}

static bool append(dc_settings *settings, const char *name, const char *value) {
    size_t name_bytes = strlen(name) + 1;
    size_t value_bytes = strlen(value) + 1;
    if (settings->count == DC_MAX_SETTINGS ||
        name_bytes + value_bytes > sizeof settings->text - (size_t)settings->used)
        return false;
    memcpy(settings->text + settings->used, name, name_bytes);
    memcpy(settings->text + settings->used + name_bytes, value, value_bytes);
    settings->used += (int)(name_bytes + value_bytes);
    settings->count++;
    return true;
}

static dc_status too_long(dc_error *error) {
    return DC_BAD(error, "too many settings: the limit is %d, of %zu bytes in all", DC_MAX_SETTINGS,
                  sizeof((dc_settings *)0)->text);
}

dc_status dc_settings_set(dc_settings *settings, const char *name, const char *value,
                          dc_error *error) {
    dc_settings next = {0};
    bool fits = true;
    int i = 0;
    for (; i < settings->count && strcmp(dc_settings_name(settings, i), name) < 0; i++)
        fits &= append(&next, dc_settings_name(settings, i), dc_settings_value(settings, i));
    if (value)
        fits &= append(&next, name, value);
    for (; i < settings->count; i++)
        if (strcmp(dc_settings_name(settings, i), name) != 0)
            fits &= append(&next, dc_settings_name(settings, i), dc_settings_value(settings, i));
    if (!fits)
        return too_long(error);
    *settings = next;
    return DC_OK;
}

dc_status dc_settings_set_int(dc_settings *settings, const char *name, int64_t value,
                              dc_error *error) {
    char digits[24];
    dc_print(digits, sizeof digits, "%" PRId64, value);
    return dc_settings_set(settings, name, digits, error);
}

static char *trim(char *word) {
    word += strspn(word, " ");
    for (size_t end = strlen(word); end > 0 && word[end - 1] == ' '; end--)
        word[end - 1] = '\0';
    return word;
}

dc_status dc_settings_set_pair(dc_settings *settings, const char *pair, size_t length,
                               dc_error *error) {
    char copy[sizeof settings->text];
    if (length >= sizeof copy)
        return too_long(error);
    memcpy(copy, pair, length);
    copy[length] = '\0';
    char *equals = strchr(copy, '=');
    if (!equals || equals == copy)
        return DC_BAD(error, "'%s' should read NAME=VALUE", copy);
    *equals = '\0';
    return dc_settings_set(settings, trim(copy), trim(equals + 1), error);
}

void dc_settings_write(const dc_settings *settings, dc_text *text) {
    for (int i = 0; i < settings->count; i++)
        dc_text_add(text, "%s%s=%s", i ? "," : "", dc_settings_name(settings, i),
                    dc_settings_value(settings, i));
}

void dc_settings_list(const dc_settings *settings, const char **list) {
    for (int i = 0; i < settings->count; i++) {
        *list++ = dc_settings_name(settings, i);
        *list++ = dc_settings_value(settings, i);
    }
    *list = NULL;
}
