#include "reports/html/markup.h"

#include "reports/escape.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ITEMS = 300 };

void dc_html_add(dc_text *text, const char *const *markup_and_strings, int count) {
    const char *markup = *markup_and_strings;
    for (const char *hole; --count > 0 && (hole = strstr(markup, "{}")); markup = hole + 2) {
        dc_text_add(text, "%.*s", (int)(hole - markup), markup);
        dc_text_add_escaped(text, DC_FOR_XML, *++markup_and_strings);
    }
    dc_text_add(text, "%s", markup);
}

void dc_html_words(dc_text *text, const char *markup, dc_text *words) {
    DC_HTML(text, markup, dc_text_get(words));
    dc_text_free_part(words, text);
}

dc_short_text dc_html_count(int64_t count, const char *noun) {
    dc_short_text result = {""};
    if (count >= 1000)
        result = dc_html_count(count / 1000, NULL);
    dc_append(result.text, sizeof result.text, ",", "%0*" PRId64, count >= 1000 ? 3 : 1,
              count % 1000);
    if (noun)
        dc_append(result.text, sizeof result.text, " ", "%s%s", noun, dc_plural(count));
    return result;
}

dc_text *dc_html_item(dc_html_list *list) {
    dc_text *text = list->items < list->open ? list->text : &list->folded;
    if (list->items++ >= MOST_ITEMS)
        return NULL;
    DC_HTML(text, list->items == 1 ? "<ul class=\"entries\">\n<li>" : "\n<li>");
    return text;
}

void dc_html_end(dc_html_list *list, const char *rest) {
    if (list->items > MOST_ITEMS)
        DC_HTML(&list->folded, "<li>and {} more: {}",
                dc_html_count(list->items - MOST_ITEMS, NULL).text, rest);
    if (list->items)
        DC_HTML(list->text, "</ul>\n");
    if (list->items > list->open)
        dc_text_add(list->text,
                    "<details><summary>%s more</summary><ul class=\"entries\">%s</ul></details>\n",
                    dc_html_count(list->items - list->open, NULL).text, dc_text_get(&list->folded));
    dc_text_free_part(&list->folded, list->text);
}
