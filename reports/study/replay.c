#include "reports/escape.h"
#include "reports/study/study.h"
#include "reports/table.h"

#include <inttypes.h>

enum { USUAL_ROWS = 10 };

static bool missed(const dc_take *take) {
    return take->wanted && take->got != take->wanted;
}

static void add_take(const dc_studied *studied, const dc_take *take, dc_table *table) {
    const dc_witness *w = &take->element;
    const dc_repetition *r = &take->repetition;
    dc_table_add(table, DC_PLAIN, take->forced ? "0x%016" PRIx64 : "not forced", r->seed);
    dc_table_add(table, DC_PLAIN, "%s",
                 dc_configuration_text(studied->study->c, r->workers, r->model).text);
    dc_table_add(table, DC_PLAIN, "%.16s", take->hash.text);
    dc_table_add(table, missed(take) ? DC_RED : DC_PLAIN, "%s",
                 !*take->hash.text ? "no output"
                 : missed(take)    ? "NOT the stored bits"
                 : take->wanted    ? "the stored bits"
                 : take->got       ? "a stored pattern"
                                   : "a new pattern");
    char element[300] = "";
    if (w->output)
        dc_print(element, sizeof element, "%s[%" PRId64 "] = %s (%s)%s", w->output, w->index,
                 dc_bits_text(w->dtype, w->bits).text, dc_value_text(w->dtype, w->bits).text,
                 take->wrong && !take->ending ? ", which is wrong" : "");
    dc_table_add(table, DC_PLAIN, "%s", take->ending ? take->ending : element);
}

static void sum_up_forced(const dc_replaying *replay, char *words, size_t size) {
    int misses = 0;
    for (int i = 0; i < replay->takes.count; i++)
        misses += missed(replay->takes.at[i]);
    if (misses)
        dc_print(words, size,
                 "%d of %d schedule%s did not give the stored bits: the kernel has changed, or "
                 "depends on something other than the schedule.",
                 misses, replay->takes.count, dc_plural(replay->takes.count));
    else if (replay->takes.count == 1)
        dc_print(words, size, "The schedule gave the stored bits again.");
    else
        dc_print(words, size, "Each of %d schedules gave its stored bits again.",
                 replay->takes.count);
    if (replay->left)
        dc_append(words, size, " ", "The budget ended before %" PRId64 " more.", replay->left);
    if (replay->unforced)
        dc_append(words, size, " ",
                  "%" PRId64 " more pattern%s came under free schedules, where detcheck cannot "
                  "force the order.",
                  replay->unforced, dc_plural(replay->unforced));
}

static int count_patterns_met(const dc_replaying *replay) {
    int met = 0;
    for (int p = 0; p < replay->patterns.count; p++) {
        bool came = false;
        for (int i = 0; i < replay->takes.count; i++)
            came |= ((dc_take *)replay->takes.at[i])->got == replay->patterns.at[p];
        met += came;
    }
    return met;
}

static void sum_up_free(const dc_replaying *replay, char *words, size_t size) {
    int met = count_patterns_met(replay);
    dc_print(
        words, size,
        "detcheck does not control this schedule, so it cannot force the order. In %d rerun%s,",
        replay->takes.count, dc_plural(replay->takes.count));
    if (met && replay->patterns.count > 1)
        dc_append(words, size, " ", "%d of the %d stored patterns came again.", met,
                  replay->patterns.count);
    else
        dc_append(words, size, " ", "%s stored bits came again.", met ? "the" : "no");
}

static void sum_up(const dc_replaying *replay, char *words, size_t size) {
    const dc_take *last = replay->takes.count ? replay->takes.at[replay->takes.count - 1] : NULL;
    *words = '\0';
    if (last && last->wanted)
        sum_up_forced(replay, words, size);
    else if (last && last->forced)
        dc_print(words, size, "No stored pattern first came under this schedule. It gave %s.",
                 last->got          ? "the bits of one of them"
                 : *last->hash.text ? "other bits than theirs"
                                    : "no output");
    else if (last)
        sum_up_free(replay, words, size);
    if (replay->rechecked)
        dc_append(
            words, size, " ", "%s, so the whole case ran again, with its controls and probes.",
            last ? "The failure does not show in such an output" : "The case stored no output");
}

void dc_add_replay(const dc_studied *studied, const dc_replaying *replay, uint32_t style,
                   dc_text *text) {
    dc_table table = {"lllll", style & DC_STYLE_COLOUR};
    int hidden = 0;
    char words[800];
    dc_add_studied(studied, text);
    dc_text_add(text, "\n");
    if (replay->takes.count)
        dc_table_heading(&table, "schedule,on,pattern,result,detail");
    for (int i = 0, misses = 0; i < replay->takes.count; i++) {
        const dc_take *take = replay->takes.at[i];
        misses += missed(take);
        if (i < USUAL_ROWS || style & DC_STYLE_VERBOSE || i + 1 == replay->takes.count ||
            (missed(take) && misses <= USUAL_ROWS))
            add_take(studied, take, &table);
        else
            hidden++;
    }
    if (replay->takes.count) {
        dc_table_end(&table, text);
        dc_text_add(text, hidden ? "and %d more, which --verbose lists\n\n" : "\n", hidden);
    }
    sum_up(replay, words, sizeof words);
    dc_add_paragraph(text, "", 0, "%s", words);
    if (replay->rechecked)
        dc_add_fault(studied->study, text);
}

static json_t *take_json(const dc_take *take) {
    const dc_witness *w = &take->element;
    const dc_repetition *r = &take->repetition;
    json_t *element =
        w->output ? json_pack("{sosIss}", "output", dc_json_text(w->output), "index",
                              (json_int_t)w->index, "bits", dc_bits_text(w->dtype, w->bits).text)
                  : json_null();
    return json_pack(
        "{ss sb so so so so sb sb so so}", "seed", dc_bits_text(DC_U64, r->seed).text, "forced",
        take->forced, "workers", r->workers ? json_integer(r->workers) : json_null(), "model",
        dc_json_text(r->model), "pattern", dc_json_filled(take->hash.text), "expected",
        dc_json_text(take->wanted ? take->wanted->hash : NULL), "stored", take->got != NULL,
        "wrong", take->wrong, "element", element, "ending", dc_json_text(take->ending));
}

json_t *dc_replay_json(const dc_studied *studied, const dc_replaying *replay) {
    json_t *object = dc_studied_json(studied);
    json_t *takes = json_array();
    bool forced = replay->takes.count;
    char words[800];
    for (int i = 0; i < replay->takes.count; i++) {
        forced &= ((dc_take *)replay->takes.at[i])->forced;
        dc_json_append(&takes, take_json(replay->takes.at[i]));
    }
    sum_up(replay, words, sizeof words);
    dc_json_update(&object,
                   json_pack("{sb sb so so}", "reproduced", replay->verdict == DC_OK, "forced",
                             forced, "summary", dc_json_text(words), "repetitions", takes));
    return object;
}
