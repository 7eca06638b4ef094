/* The length of a group at which the fault starts, and how that compares with a GPU's tiles. */
#include "verifier/base/clock.h"
#include "verifier/explain/specimens.h"
#include "verifier/repeat/controls.h"

/* Two orders give the same bits on about two in three sets of terms. */
enum { SETS_OF_TERMS = 24, FEWEST_SETS = 3, CALLS_ON_A_SET = 8, LENGTHS_ONE_BY_ONE = 8 };

/* Of an experiment's allowance, for each length. */
#define SHARE 0.4

typedef struct search {
    dc_lab *lab;
    int sets, tries; /* for each length */
    bool fresh;      /* terms, in place of the exhibit's */
    int lucky;       /* the set that last showed it */
    int calls;       /* on the last shape that did not */
    bool thorough;   /* there was time for all sets on that shape */
} search;

static dc_showing try_set(const search *s, int64_t groups, int64_t length, int set) {
    dc_lab *lab = s->lab;
    dc_subject subject;
    dc_repetition repetition = dc_reseeded(&lab->repetition, s->fresh ? set : 0);
    /* The second set ends in the term that the fault hangs on, which a short prefix lacks. */
    int64_t terms = dc_group_terms(lab->problem, lab->group);
    int64_t first = set && terms ? (lab->anchor + 1 + terms - length % terms) % terms : 0;
    bool made = dc_make_regular(lab, groups, length, &subject);
    if (made && lab->telling)
        dc_problem_fill(&subject.problem, dc_neutral(lab->problem->dtype, lab->problem->reduce));
    for (int64_t g = 0; made && g < groups; g++) {
        int64_t group = dc_regular_result(&subject.problem, g, length);
        if (s->fresh)
            dc_fill_touchy(&subject.problem, group, (uint64_t)set);
        else if (lab->telling)
            dc_put_term(&subject.problem, dc_term_number(&subject.problem, group, length / 2),
                        lab->telling);
        else if (set > 1)
            dc_draw_terms(lab, &subject.problem, group, (uint64_t)set);
        else
            dc_copy_terms(lab, &subject.problem, group, first);
    }
    made = made && (dc_lab_compares(lab) || dc_lab_solve(lab, &subject));
    dc_showing showing = made ? dc_lab_shows(lab, &subject, &repetition, s->tries) : DC_NOT_RUN;
    dc_subject_free(&subject);
    return showing;
}

static dc_showing try_shape(search *s, int64_t groups, int64_t length) {
    double end = dc_now() + SHARE * s->lab->allowance;
    int tried = 0;
    for (; tried < s->sets && (tried < FEWEST_SETS || dc_now() < end); tried++) {
        int set = (s->lucky + tried) % s->sets;
        dc_showing showing = try_set(s, groups, length, set);
        s->lucky = showing == DC_SHOWS ? set : s->lucky;
        if (showing != DC_CLEAN)
            return showing;
    }
    s->calls = s->lab->symptom == DC_TWO_WAYS ? 1 : s->fresh ? tried * s->tries : s->tries;
    s->thorough = tried == s->sets;
    return DC_CLEAN;
}

/* The lengths grow until one shows it, and are then halved down. Just above a power of two, a
 * length has a tail for every size of tile. Sets `*clean` to the longest below that did not. */
static int64_t find_length(search *s, int64_t longest, int64_t *clean) {
    int64_t shown = 0;
    *clean = 0;
    while (shown ? shown - *clean > 1 : *clean < longest) {
        int64_t length = shown                         ? (*clean + shown) / 2
                         : *clean < LENGTHS_ONE_BY_ONE ? *clean + 1
                                                       : (*clean & -2) * 2 + 1;
        length = length < longest ? length : longest;
        dc_showing showing = try_shape(s, 1, length);
        if (showing == DC_NOT_RUN && (shown || dc_study_is_late(s->lab->study)))
            break;
        *(showing == DC_SHOWS ? &shown : clean) = length;
    }
    return shown;
}

/* A shorter group may have lacked only the right values, so it gets many sets of them. */
static int64_t try_other_terms(search *s, int64_t onset, int64_t *clean) {
    int64_t shorter = *clean;
    if (s->fresh || s->tries > 1 || s->lab->telling || !shorter)
        return onset;
    s->sets = SETS_OF_TERMS;
    if (try_shape(s, 1, shorter) != DC_SHOWS)
        return onset;
    onset = find_length(s, shorter, clean);
    *clean = onset ? *clean : 0;
    return onset ? onset : shorter;
}

/* A length above the onset at which the fault does not show, or 0. That counts only where chance
 * plays no part, or the fault shows readily at the onset itself. */
static int64_t find_gap(search s, int64_t onset) {
    const dc_lab *lab = s.lab;
    const int64_t lengths[] = {onset + 1, onset + 2, onset + onset / 2 + 3};
    double end = dc_now() + SHARE * lab->allowance;
    if (onset < 2 || lab->problem->op->collective || lab->racy || lab->telling ||
        (lab->symptom == DC_VARIES && !lab->repetition.seeded))
        return 0;
    for (int i = 0; i < DC_COUNT(lengths) && dc_now() < end; i++) {
        if (try_shape(&s, 1, lengths[i]) != DC_CLEAN || !s.thorough)
            continue;
        s.sets = s.fresh ? FEWEST_SETS : s.sets;
        return try_shape(&s, 1, onset) == DC_SHOWS ? lengths[i] : 0;
    }
    return 0;
}

/* With gaps, halving may have stepped over a shorter length, so each is tried in turn. */
static void describe_gaps(search *s, int64_t onset, int64_t gap) {
    dc_lab *lab = s->lab;
    double end = dc_now() + lab->allowance;
    dc_showing showing = DC_CLEAN;
    int64_t length = onset <= LENGTHS_ONE_BY_ONE ? onset : LENGTHS_ONE_BY_ONE + 1;
    s->sets = FEWEST_SETS;
    while (length < onset && dc_now() < end && (showing = try_shape(s, 1, length)) == DC_CLEAN)
        length++;
    onset = lab->explanation->onset = showing == DC_SHOWS ? length : onset;
    const char *rest = length == onset
                           ? "That is the shortest found"
                           : dc_say(lab, "Not all lengths from %" PRId64 " were tried", length);
    dc_record(
        lab,
        (dc_experiment){
            "onset", dc_say(lab, "One %s alone, at growing lengths.", dc_group_word(lab)),
            dc_say(lab, "With %" PRId64 " terms %s, and yet with %" PRId64 " %s. %s.", gap,
                   dc_symptom_words(lab, false, 1), onset, dc_symptom_words(lab, true, 1), rest)});
    dc_remark(lab, dc_say(lab,
                          "It comes only at some lengths: a %s of %" PRId64
                          " terms shows it, and one of %" PRId64 " does not.",
                          dc_group_word(lab), onset, gap));
}

static int64_t blocks_for(dc_lab *lab, int64_t length) {
    dc_subject subject;
    bool ran = dc_make_regular(lab, 1, length, &subject) &&
               dc_lab_call(lab, &subject.problem, &lab->repetition);
    dc_subject_free(&subject);
    return ran ? lab->study->last.blocks : 0;
}

/* The most terms for which one block is launched, if that accounts for the blocks at the onset. */
static int64_t find_tile(dc_lab *lab, int64_t onset) {
    int64_t blocks = blocks_for(lab, onset);
    int64_t one = 1;
    int64_t more = onset;
    if (blocks < 2 || blocks_for(lab, one) != 1)
        return -1;
    while (more - one > 1) {
        int64_t middle = (one + more) / 2;
        *(blocks_for(lab, middle) == 1 ? &one : &more) = middle;
    }
    if ((onset - 1) / one + 1 != blocks)
        return -1;
    dc_record(lab, (dc_experiment){
                       "tiles", "The blocks that the kernel launches are counted for each length.",
                       dc_say(lab,
                              "Each takes a tile of %" PRId64 " terms, so %" PRId64
                              " terms span %" PRId64 " tiles.",
                              one, onset, blocks)});
    return one;
}

/* A lone group's length is also the array's. Returns whether it is the group's that counts. */
static dc_showing try_short_groups(search *s, int64_t onset, int64_t tile) {
    dc_lab *lab = s->lab;
    int64_t length = tile > 0 && tile < onset / 3 ? tile : onset / 3;
    int64_t groups = length ? (4 * onset + length - 1) / length : 0;

    if (onset <= LENGTHS_ONE_BY_ONE || lab->problem->op->collective ||
        lab->problem->groups.count < 2)
        return DC_NOT_RUN;
    dc_showing showing = try_shape(s, groups, length);
    if (showing != DC_NOT_RUN)
        dc_record(lab,
                  (dc_experiment){"short-groups",
                                  dc_say(lab, "%" PRId64 " values, in %ss of only %" PRId64 ".",
                                         groups * length, dc_group_word(lab), length),
                                  dc_say_showing(lab, showing, s->calls)});
    return showing;
}

static void describe(search *s, int64_t onset, int64_t clean) {
    dc_lab *lab = s->lab;
    const char *word = dc_group_word(lab);
    const char *unit = lab->problem->op->collective ? "PE" : "term";
    int calls = s->calls;
    dc_record(lab, (dc_experiment){"onset", dc_say(lab, "One %s alone, at growing lengths.", word),
                                   dc_say(lab, "With %" PRId64 " %s%s %s%s.", onset, unit,
                                          dc_plural(onset), dc_symptom_words(lab, true, calls),
                                          clean ? dc_say(lab, ", and with %" PRId64 " %s", clean,
                                                         dc_symptom_words(lab, false, calls))
                                                : "")});
    lab->explanation->onset = onset;
    if (onset < 2)
        return;
    int64_t tile = lab->explanation->tile = find_tile(lab, onset);
    if (try_short_groups(s, onset, tile) == DC_SHOWS)
        dc_remark(lab, dc_say(lab,
                              "A lone %s shows it from %" PRId64
                              " terms, but so do shorter ones in a long array.",
                              word, onset));
    else if (tile > 0)
        dc_remark(lab, dc_say(lab,
                              "It needs a %s that spans several tiles: it starts at %" PRId64
                              " terms, which reach into %" PRId64 " tiles of %" PRId64 ".",
                              word, onset, (onset - 1) / tile + 1, tile));
    else
        dc_remark(lab, dc_say(lab, "It starts at a %s of %" PRId64 " %ss.", word, onset, unit));
}

void dc_find_onset(dc_lab *lab) {
    const dc_problem *problem = lab->problem;
    int64_t longest = problem->op->collective ? problem->groups.pes.count : dc_term_count(problem);
    bool adds = dc_types[problem->dtype].is_float && dc_lab_adds(lab);
    bool by_order = dc_lab_compares(lab) || (lab->symptom == DC_PES_DIFFER && lab->anchor < 0);
    search s = {lab, lab->anchor < 0 ? 1 : 2, dc_lab_tries(lab, SHARE / 2),
                adds && by_order && lab->suspect != DC_CAUSE_NAN_POLICY &&
                    lab->suspect != DC_CAUSE_SIGNED_ZERO};
    if (!lab->recurs || lab->by_size || lab->group < 0 || !dc_group_terms(problem, lab->group))
        return;
    if (s.fresh) {
        s.tries = dc_lab_compares(lab) || lab->racy ? dc_affordable(lab, CALLS_ON_A_SET, SHARE) : 1;
        s.sets = SETS_OF_TERMS;
    }
    int64_t clean;
    int64_t onset = find_length(&s, longest, &clean);
    onset = onset ? try_other_terms(&s, onset, &clean) : 0;
    int64_t gap = find_gap(s, onset);
    dc_experiment e = {"onset", dc_say(lab, "One %s alone, at lengths up to %" PRId64 ".",
                                       dc_group_word(lab), longest)};
    e.result = dc_say_showing(lab, DC_CLEAN, 1);
    if (gap)
        describe_gaps(&s, onset, gap);
    else if (onset)
        describe(&s, onset, clean);
    else if (lab->study->last.ending != DC_RETURNED)
        dc_record_untested(lab, e);
    else
        dc_record(lab, e);
}
