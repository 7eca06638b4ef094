#include "verifier/schedule/team.h"

void dc_team_reset(dc_team *team, dc_context context, bool seeded) {
    team->context = context;
    dc_context_add_pes(&team->context);
    team->seeded = seeded;
    team->used = team->in_region = false;
    team->fp_mode = 0;
    team->damage.cause = DC_NO_CAUSE;
}

void dc_team_enter(dc_team *team, int32_t workers) {
    if (team->in_region)
        team->give_up(false, "the kernel started a parallel region inside another");
    if (workers < 1)
        team->give_up(false, "the kernel started a parallel region without workers");
    team->used = team->in_region = true;
}

void dc_team_check_add(const dc_team *team, dc_dtype dtype) {
    if (dtype < DC_F32 || dtype > DC_U64)
        team->give_up(false, "the context adds only f32, f64 and integers: use compare-and-swap");
}
