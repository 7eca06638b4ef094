/* Reading a baseline, as editors and git leave it. */
#include "adapters/files/unicode.h"
#include "adapters/history/baseline_file.h"
#include "verifier/base/limit.h"
#include "verifier/base/system.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIELDS = 5, HASH_DIGITS = 16, SCHEDULE_DIGITS = 8 };

/* In one line: each number of workers on each model, and "any". */
enum { MOST_MARKS = 1 << 14 };

/* In place: one space for each run of blanks, and none at the ends. */
static char *tidy(char *text) {
    char *to = text;
    for (const char *at = text + strspn(text, " \t"); *at;) {
        size_t blanks = strspn(at, " \t");
        at += blanks;
        if (!blanks)
            *to++ = *at++;
        else if (*at)
            *to++ = ' ';
    }
    *to = '\0';
    return text;
}

static bool is_hex(const char *word, size_t digits) {
    return strlen(word) == digits && strspn(word, "0123456789abcdefABCDEF") == digits;
}

static bool is_configuration(const char *word) {
    size_t length = strncmp(word, "any", 3) == 0 ? 3 : strspn(word, "0123456789");
    return length && (!word[length] || (word[length] == '@' && word[length + 1]));
}

static dc_status read_marks(dc_pool *pool, char *word, dc_items *marks, dc_error *error) {
    char *schedules = word;
    char *list = strsep(&schedules, "=");
    char *bits = strsep(&schedules, "~");
    dc_mark mark = {0};
    if (bits && is_hex(bits, HASH_DIGITS) && (!schedules || is_hex(schedules, SCHEDULE_DIGITS))) {
        mark.bits = strtoull(bits, NULL, 16);
        mark.schedules = schedules ? (uint32_t)strtoul(schedules, NULL, 16) : 0;
    }
    /* In memory, 0 means that they vary, which an edit by hand must not bring about. */
    mark.bits += bits && strspn(bits, "0") == HASH_DIGITS && !bits[HASH_DIGITS];
    if (!bits || (!mark.bits && (schedules || strcmp(bits, "varies") != 0)))
        return DC_BAD(error, "the bits of '%.40s' must be %d hexadecimal digits, or 'varies'", list,
                      HASH_DIGITS);
    while ((mark.configuration = strsep(&list, ","))) {
        if (!is_configuration(mark.configuration))
            return DC_BAD(error, "'%.40s' is not a number of workers", mark.configuration);
        if (marks->count == MOST_MARKS)
            return DC_BAD(error, "the line has more configurations than a case can have");
        if (dc_mark_for(marks, mark.configuration))
            return DC_BAD(error, "'%.40s' has bits twice", mark.configuration);
        DC_TRY(dc_items_add(pool, marks, dc_pool_copy(pool, &mark, sizeof mark), error));
    }
    return DC_OK;
}

static dc_status read_entry(dc_baseline *baseline, char *line, dc_error *error) {
    char *fields[FIELDS];
    bool whole = true;
    for (int i = 0; whole && i < FIELDS; i++) {
        fields[i] = strsep(&line, "|");
        whole = fields[i] && *tidy(fields[i]);
    }
    if (!whole || line)
        return DC_BAD(error, "a line must read ENVIRONMENT | CASE | ID | SUITE | BITS");
    if (!is_hex(fields[2], HASH_DIGITS))
        return DC_BAD(error, "'%.40s' is not a case's id", fields[2]);
    for (char *digit = fields[2]; *digit; digit++)
        *digit |= 0x20; /* lower case, which leaves digits as they are */
    dc_entry entry = {fields[0], fields[1], fields[2], fields[3]};
    for (char *word; (word = strsep(&fields[4], " "));)
        DC_TRY(read_marks(&baseline->pool, word, &entry.marks, error));
    const dc_entry *earlier = dc_baseline_find(baseline, entry.environment, entry.id);
    if (earlier && !dc_same_marks(&earlier->marks, &entry.marks))
        return DC_BAD(error, "an earlier line has other bits for the case %s; keep one of the two",
                      entry.id);
    return earlier ? DC_OK : dc_baseline_add(baseline, &entry, error);
}

static bool is_conflict(const char *line) {
    return strchr("<=>|", *line) && strspn(line, (char[]){*line, '\0'}) >= 7;
}

static dc_status read_line(dc_baseline *baseline, char *line, dc_error *error) {
    line += strspn(line, " \t");
    if (!*line)
        return DC_OK;
    if (is_conflict(line))
        return DC_BAD(error, "a merge left a conflict here; keep the lines of either side, and "
                             "then run with --update-baseline");
    if (*line != '#')
        return read_entry(baseline, line, error);
    if (strncmp(line, DC_BASELINE_TITLE " ", sizeof DC_BASELINE_TITLE) == 0) {
        long version = strtol(line + sizeof DC_BASELINE_TITLE, NULL, 10);
        if (version > DC_BASELINE_VERSION)
            return DC_BAD(
                error, "it was written by a newer detcheck (format %ld; this one reads up to %d)",
                version, DC_BASELINE_VERSION);
        if (version > 0)
            return DC_OK;
    }
    return dc_items_add(&baseline->pool, &baseline->comments, line, error);
}

static dc_status read_lines(const char *path, char *text, dc_baseline *baseline, dc_error *error) {
    if (!text[strspn(text, " \t\n")])
        return DC_OK;
    if (!strstr(text, DC_BASELINE_TITLE " "))
        return DC_BAD(error, "%s is not a baseline: it lacks the line '%s %d'", path,
                      DC_BASELINE_TITLE, DC_BASELINE_VERSION);
    char *line;
    for (int number = 1; (line = strsep(&text, "\n")); number++) {
        dc_status status = read_line(baseline, line, error);
        if (status == DC_OK)
            continue;
        char place[1024];
        dc_print(place, sizeof place, "%s:%d", path, number);
        return dc_at(place, status, error);
    }
    return DC_OK;
}

static dc_status read_text(const char *path, int file, dc_pool *pool, char **text,
                           dc_error *error) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        return DC_BAD(error, "the baseline %s is not a plain file", path);
    DC_TRY(dc_limit_check(DC_LIMIT_BASELINE, (double)facts.st_size, error,
                          "%s is too large to be a baseline", path));
    DC_TRY(dc_at(path, dc_check_memory(3.0 * (double)facts.st_size, "reading it", error), error));
    char *plain = NULL;
    char *bytes = malloc((size_t)facts.st_size + 1);
    if (!bytes)
        return DC_NO_MEMORY(error);
    errno = EIO;
    dc_status status = DC_OK;
    if (read(file, bytes, (size_t)facts.st_size) != facts.st_size)
        status = DC_BECAUSE(error, errno, "cannot read the baseline %s", path);
    else if ((status = dc_plain_text(bytes, (size_t)facts.st_size, &plain, error)) == DC_BAD_INPUT)
        status = DC_BAD(error, "%s is not a baseline: it is not text", path);
    else if (status == DC_OK)
        *text = dc_pool_copy(pool, plain, strlen(plain) + 1);
    free(plain);
    free(bytes);
    return status == DC_OK && !*text ? DC_NO_MEMORY(error) : status;
}

dc_status dc_baseline_read(const char *path, bool may_be_new, dc_baseline *baseline,
                           dc_error *error) {
    *baseline = (dc_baseline){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 && errno == ENOENT)
        return may_be_new
                   ? DC_OK
                   : DC_BAD(error, "there is no baseline at %s; --update-baseline makes one", path);
    if (file < 0)
        return DC_BECAUSE(error, errno, "cannot read the baseline %s", path);
    char *text = NULL;
    dc_status status = read_text(path, file, &baseline->pool, &text, error);
    close(file);
    DC_TRY(status);
    DC_TRY(read_lines(path, text, baseline, error));
    return may_be_new || baseline->entries.count
               ? DC_OK
               : DC_BAD(error, "the baseline %s holds no case; --update-baseline fills it", path);
}
