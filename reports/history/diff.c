/* For a terminal: the two runs and their environments, the changes, and what was not compared. */
#include "reports/history/diff.h"

#include "reports/history/words.h"
#include "reports/terminal.h"

#include <string.h>

/* Of each kernel and kind of change, and of kernels in all, unless the page is verbose. */
enum { FEW_CASES = 3, FEW_GROUPS = 30, FEW_CHANGES = 12, FEW_KERNELS = 4 };

static void add_run(const dc_page *page, const char *which, const dc_outline *run) {
    dc_text_add_line(
        page->text, "%s run %" PRId64 " in %s: %s%s%d case%s, %s, started %.10s %.8s UTC", which,
        run->run.id, dc_store_path(run->run.store), run->suite, *run->suite ? ", " : "",
        run->cases.count, dc_plural(run->cases.count), *run->verdict ? run->verdict : "unfinished",
        run->started, strlen(run->started) > 11 ? run->started + 11 : "");
}

static void add_environment(const dc_page *page, const dc_items *shifts) {
    dc_text_add_line(page->text,
                     shifts->count ? "the environments differ:" : "the environments are the same");
    for (int i = 0; i < shifts->count; i++) {
        const dc_shift *shift = shifts->at[i];
        dc_text_add_line(page->text, "  %s: %s → %s", shift->name,
                         *shift->before ? shift->before : "(none)",
                         *shift->after ? shift->after : "(none)");
    }
}

static void add_case(const dc_page *page, const dc_change *change) {
    const dc_outline_case *c = dc_change_case(change);
    const dc_platform *platform = c->platform;
    const char *where = *platform->library ? platform->library : platform->model;
    dc_text words = {0};
    dc_add_change_text(change, &words);
    dc_text_add_line(page->text, "  %s%s(case %s%s%s%s)", c->name, *c->name ? " " : "", c->id,
                     *where ? ", on " : "",
                     strcmp(platform->device, "sim") == 0 && *where ? "the simulated " : "", where);
    dc_text_add_line(page->text, "    %s", dc_text_get(&words));
    dc_text_free_part(&words, page->text);
}

/* How many changes from `first` on have its kernel and its gravest kind. */
static int count_alike(const dc_items *changes, int first) {
    const dc_change *lead = changes->at[first];
    int end = first + 1;
    for (; end < changes->count; end++) {
        const dc_change *next = changes->at[end];
        if (__builtin_ctz(next->kinds) != __builtin_ctz(lead->kinds) ||
            strcmp(dc_change_case(next)->kernel, dc_change_case(lead)->kernel) != 0)
            break;
    }
    return end - first;
}

static void add_changes(const dc_page *page, const dc_items *changes) {
    bool all = page->verbose || changes->count <= FEW_CHANGES;
    for (int first = 0, groups = 0, count; first < changes->count; first += count, groups++) {
        const dc_change *lead = changes->at[first];
        int kind = __builtin_ctz(lead->kinds);
        count = count_alike(changes, first);
        if (!all && groups == FEW_GROUPS) {
            dc_text_add(page->text, "\nand %d more of other kernels; --verbose shows all\n",
                        changes->count - first);
            return;
        }
        int shown = all || count <= FEW_CASES + 1 ? count : FEW_CASES;
        dc_text_add(page->text, "\n");
        dc_page_word(page, kind < DC_CHANGE_REPEATABLE ? DC_RED : DC_YELLOW, dc_change_names[kind]);
        dc_text_add_line(page->text, ": %s, %d case%s", dc_change_case(lead)->kernel, count,
                         dc_plural(count));
        for (int i = 0; i < shown; i++)
            add_case(page, changes->at[first + i]);
        if (shown < count)
            dc_text_add_line(page->text, "  and %d more; --verbose shows all", count - shown);
    }
}

/* A line for each reason, whose cases lie together. */
static void add_gaps(const dc_page *page, const dc_changes *changes) {
    const dc_items *cases = &changes->uncompared;
    for (int first = 0, count; first < cases->count; first += count) {
        dc_gap gap = ((dc_change *)cases->at[first])->gap;
        char kernels[640] = "";
        const char *last = "";
        int named = 0;
        count = (int)changes->gaps[gap];
        for (int i = first; i < first + count; i++) {
            const char *kernel = dc_change_case(cases->at[i])->kernel;
            if (strcmp(kernel, last) != 0 && named++ < FEW_KERNELS)
                dc_append(kernels, sizeof kernels, ", ", "%s", kernel);
            last = kernel;
        }
        if (named > FEW_KERNELS)
            dc_append(kernels, sizeof kernels, " ", "and %d more", named - FEW_KERNELS);
        dc_page_word(page, DC_YELLOW, "not compared");
        dc_text_add_line(page->text, ", %d case%s of %s: %s", count, dc_plural(count), kernels,
                         dc_gap_words[gap]);
        for (int i = first; page->verbose && i < first + count; i++) {
            const dc_outline_case *c = dc_change_case(cases->at[i]);
            dc_text_add_line(page->text, "  %s %s%s(case %s)", c->kernel, c->name,
                             *c->name ? " " : "", c->id);
        }
    }
}

void dc_report_changes(const dc_changes *changes, uint32_t style, dc_text *report) {
    dc_page page = {
        .coloured = style & DC_STYLE_COLOUR, .verbose = style & DC_STYLE_VERBOSE, .text = report};
    add_run(&page, "from", &changes->before);
    add_run(&page, "to  ", &changes->after);
    add_environment(&page, &changes->environment);
    /* A list of every case of both runs would bury the note that says why. */
    if (changes->paired || page.verbose || changes->changed.count <= FEW_CHANGES)
        add_changes(&page, &changes->changed);
    dc_text_add(report, "\n");
    add_gaps(&page, changes);
    for (int i = 0; i < changes->notes.count; i++)
        dc_text_add_line(report, "note: %s", (char *)changes->notes.at[i]);
    dc_text_add(report, "%s", changes->notes.count + changes->uncompared.count ? "\n" : "");
    dc_page_word(&page,
                 changes->status == DC_OK       ? DC_GREEN
                 : changes->status == DC_BROKEN ? DC_RED
                                                : DC_YELLOW,
                 dc_changes_verdict(changes));
    dc_text_add(report, ": ");
    dc_add_changes_summary(changes, report);
    dc_text_add(report, "\n");
}
