#include "reports/html/markup.h"

#include "reports/escape.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ITEMS = 300 };

void dc_html_add(dc_text *text, const char *const *markup_and_strings) {
    const char *markup = *markup_and_strings;
    for (const char *hole; (hole = strstr(markup, "{}")); markup = hole + 2) {
        dc_text_add(text, "%.*s", (int)(hole - markup), markup);
        dc_text_add_escaped(text, DC_FOR_XML, *++markup_and_strings);
    }
    dc_text_add(text, "%s", markup);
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

bool dc_html_item(dc_html_list *list) {
    if (list->items == list->open)
        DC_HTML(list->text, "</ul><details><summary>More</summary>");
    if (list->items == 0 || list->items == list->open)
        DC_HTML(list->text, "<ul class=\"entries\">");
    if (list->items++ >= MOST_ITEMS)
        return false;
    DC_HTML(list->text, "\n<li>");
    return true;
}

void dc_html_end(const dc_html_list *list, const char *rest) {
    if (list->items > MOST_ITEMS)
        DC_HTML(list->text, "<li>and {} more: {}",
                dc_html_count(list->items - MOST_ITEMS, NULL).text, rest);
    if (list->items)
        DC_HTML(list->text, list->items > list->open ? "</ul></details>\n" : "</ul>\n");
}
