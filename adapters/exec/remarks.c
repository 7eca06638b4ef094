/* What the comparison of a program's repetitions leaves open. */
#include "adapters/exec/locate.h"
#include "adapters/exec/program.h"

#include <inttypes.h>

enum { DIGITS_OF_F32 = 9, DIGITS_OF_F64 = 17 };

static const char *why_blank(const dc_capture *capture) {
    for (int i = 0; i < capture->pieces.count; i++)
        if (((const dc_piece *)capture->pieces.at[i])->dropped_count)
            return "--ignore left no line";
    const dc_piece *printed = capture->pieces.at[0];
    if (strpbrk(printed->data, "nN"))
        return "the program printed nothing but NaNs";
    if (capture->journal.launches)
        return "the program printed nothing, and its kernels left no results";
    return capture->pieces.count > 1
               ? "the program printed nothing, and its files are empty or all NaN"
               : "the program wrote nothing to standard output; name its files with --watch, and "
                 "its input with --stdin";
}

static void remark_on_digits(const dc_capture *capture, dc_inquiry *inquiry) {
    int most = 0;
    for (int i = 0; i < capture->pieces.count; i++) {
        const dc_piece *piece = capture->pieces.at[i];
        if (piece->kind != DC_PIECE_TEXT)
            return;
        int digits = dc_most_digits(piece);
        most = digits > most ? digits : most;
    }
    if (most && most < DIGITS_OF_F64 - 1 && most != DIGITS_OF_F32 && !capture->journal.results)
        dc_inquiry_note(inquiry,
                        "the program printed at most %d significant digit%s, so the last bits of "
                        "%s could differ unseen; it takes %d for an f32 and %d for an f64",
                        most, dc_plural(most), most < DIGITS_OF_F32 ? "a float" : "an f64",
                        DIGITS_OF_F32, DIGITS_OF_F64);
}

/* A solver that diverged may still print that it is done. */
static void remark_on_blanks(const dc_capture *capture, dc_inquiry *inquiry) {
    for (int i = 1; i < capture->pieces.count; i++) {
        const dc_piece *piece = capture->pieces.at[i];
        if (dc_piece_is_blank(piece)) {
            dc_inquiry_note(inquiry, "%.200s is empty or all NaN, so it could show no difference",
                            piece->name);
            return;
        }
    }
}

void dc_program_remark(const dc_program *program, dc_inquiry *inquiry) {
    dc_result *result = inquiry->result;
    dc_finding *repeatable = &result->findings[DC_CHECK_REPEATABLE];
    dc_finding *memory = &result->findings[DC_CHECK_MEMORY];
    if (inquiry->ending != DC_RETURNED)
        return;
    const dc_capture *first = program->patterns.at[0];
    if (first->journal.launches && !memory->violated) {
        memory->held = true;
        dc_print(memory->detail, sizeof memory->detail,
                 "the simulator checked each access of %" PRId64 " launch%s",
                 first->journal.launches, first->journal.launches == 1 ? "" : "es");
    }
    /* Two worker counts that agree once are no proof either. */
    if (!inquiry->decided || dc_result_reps(result) < 2) {
        if (!inquiry->decided)
            dc_print(repeatable->detail, sizeof repeatable->detail, "%s", why_blank(first));
        repeatable->undecided = true;
        inquiry->decided = false;
    } else if (result->pattern_count == 1) {
        remark_on_digits(first, inquiry);
        remark_on_blanks(first, inquiry);
        if (*program->note)
            dc_inquiry_note(inquiry, "%s", program->note);
    }
}
