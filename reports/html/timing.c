/* What a run of `time` found, on the first screen. page/timing.js adds its plots. */
#include "reports/html/parts.h"

enum { FEW_ENTRIES = 4 };

static void add_entry(void *list, const dc_timing_entry *entry) {
    dc_text *item = dc_html_item(list);
    if (!item)
        return;
    DC_HTML(item, "<span class=\"badge {}\">{}</span> ", entry->verdict, entry->verdict);
    if (entry->heading)
        DC_HTML(item, "<b>{}</b>: ", entry->heading);
    DC_HTML(item, "{}<div class=\"quiet\">{}</div>", entry->name, entry->detail);
}

static void add_entries(dc_run_ref run, bool gates, dc_text *text) {
    dc_html_list list = {text, FEW_ENTRIES};
    DC_HTML(text, "<section class=\"card\" id=\"{}\"><h2>{}</h2>\n", gates ? "gates" : "untimed",
            gates ? "Findings" : "Not timed");
    bool is_whole = dc_visit_timing(run.store, run.id, gates, add_entry, &list);
    dc_html_end(&list, "detcheck report --csv has them all");
    if (!list.items)
        DC_HTML(text, "<p>No gate was judged. One needs two timed points on an axis, or something "
                      "to set the times against.\n");
    DC_HTML(text, "</section>\n");
    text->failed |= !is_whole;
}

void dc_html_timing(dc_run_ref run, dc_text *text) {
    dc_timing_summary summary = dc_summarise_timing(run.store, run.id);
    if (summary.unchecked)
        DC_HTML(text, "<p class=\"notice\"><b>The outputs were not checked</b>, since {}.\n",
                summary.unchecked);
    DC_HTML(text, "<div class=\"columns\">\n");
    if (summary.broken)
        add_entries(run, false, text);
    add_entries(run, true, text);
    if (summary.untimed && !summary.broken)
        add_entries(run, false, text);
    DC_HTML(text, "</div>\n<noscript><p class=\"notice\">The plots of times need JavaScript."
                  "</noscript>\n<div id=\"timing\"></div>\n");
}
