#include "reports/sheets/markup.h"

#include "reports/escape.h"

#include <inttypes.h>
#include <string.h>

/* In bytes. A span is too short to need a fence of over 80 backticks, the most that cmark takes. */
enum { LONGEST_SPAN = 240, LONGEST_LINE = 1000 };

static bool continues_a_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

/* Both ends stay, since a path differs at its end. */
static void add_shortened(dc_text *text, const char *utf8, size_t length, size_t most) {
    size_t head = most / 2;
    size_t tail = length - head;
    if (length <= most) {
        dc_text_add(text, "%.*s", (int)length, utf8);
        return;
    }
    while (continues_a_character(utf8[head]))
        head--;
    while (continues_a_character(utf8[tail]))
        tail++;
    dc_text_add(text, "%.*s[%zu bytes left out]%.*s", (int)head, utf8, tail - head,
                (int)(length - tail), utf8 + tail);
}

static bool has_backticks(const char *text, size_t count) {
    for (; (text = strchr(text, '`')); text += strspn(text, "`"))
        if (strspn(text, "`") == count)
            return true;
    return false;
}

static void add_span(dc_text *text, const char *raw, bool in_table) {
    dc_text escaped = {0};
    dc_text shown = {0};
    char fence[LONGEST_SPAN] = "`";
    dc_text_add_escaped(&escaped, DC_FOR_TERMINAL, raw);
    add_shortened(&shown, dc_text_get(&escaped), escaped.length, LONGEST_SPAN);
    const char *at = dc_text_get(&shown);
    for (size_t count = 1; has_backticks(at, count); count++)
        fence[count] = '`';
    if (*at) {
        /* A renderer drops a space from each end, unless there are only spaces. */
        bool padded =
            at[strspn(at, " ")] && (strchr("` ", *at) || strchr("` ", at[strlen(at) - 1]));
        dc_text_add(text, "%s%s", fence, padded ? " " : "");
        for (const char *bar; in_table && (bar = strchr(at, '|')); at = bar + 1)
            dc_text_add(text, "%.*s\\|", (int)(bar - at), at);
        dc_text_add(text, "%s%s%s", at, padded ? " " : "", fence);
    }
    dc_text_free_part(&escaped, text);
    dc_text_free_part(&shown, text);
}

void dc_md_code(dc_text *text, const char *raw) {
    add_span(text, raw, false);
}

void dc_md_cell(dc_text *text, const char *raw) {
    dc_text_add(text, "| ");
    add_span(text, raw, true);
    dc_text_add(text, " ");
}

/* Indented, since then no text can end the block. */
void dc_md_block(dc_text *text, const char *lines) {
    dc_text_add(text, "\n");
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        dc_text_add(text, "    ");
        add_shortened(text, lines, length, LONGEST_LINE);
        dc_text_add(text, "\n");
    }
    dc_text_add(text, "\n");
}

void dc_md_keep(dc_md_list *list, int64_t count) {
    if (dc_md_is_full(list) ||
        strlen(list->heading) + list->kept.length + list->entry.length > list->room)
        list->left_out += count;
    else
        dc_text_add(&list->kept, "%s", dc_text_get(&list->entry));
    dc_text_free_part(&list->entry, &list->kept);
}

void dc_md_end(dc_md_list *list, dc_text *text) {
    if (list->kept.length)
        dc_text_add(text, "%s%s\n", list->heading, dc_text_get(&list->kept));
    if (list->left_out)
        dc_text_add(text, "*Left out for length: %" PRId64 " more %s%s.*\n\n", list->left_out,
                    list->noun, dc_plural(list->left_out));
    dc_text_free_part(&list->kept, text);
    dc_text_free(&list->entry);
}

void dc_md_fold(dc_text *text, const char *summary, dc_text *body) {
    if (body->length)
        dc_text_add(text, "<details><summary>%s</summary>\n\n%s</details>\n\n", summary,
                    dc_text_get(body));
    dc_text_free_part(body, text);
}
