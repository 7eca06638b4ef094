#include "adapters/kit/player.h"

const dc_kit_case *dc_player_case(const dc_player *player, const dc_case *c) {
    void *const *found = player->kit->cases.at;
    while (((dc_kit_case *)*found)->planned != c)
        found++;
    return *found;
}

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    dc_player *player = (dc_player *)self;
    const dc_kit_call *call =
        player->examined == c ? player->call : dc_player_case(player, c)->calls.at[0];
    dc_error error;
    dc_arrays_free(&player->outputs);
    if (!call || repetition->index >= call->outputs.count) {
        execution->ending = DC_REFUSED;
        dc_print(execution->message, sizeof execution->message, "there is no output of %s",
                 call ? call->name : "it");
    } else if (dc_kit_read_output(problem, call->outputs.at[repetition->index], player->selection,
                                  &player->outputs, &error) != DC_OK) {
        execution->ending = DC_FAILED;
        dc_print(execution->message, sizeof execution->message, "%s", error.message);
    } else {
        execution->outputs = dc_arrays_borrow(&player->outputs);
    }
}

static void close_player(dc_executor *self) {
    dc_arrays_free(&((dc_player *)self)->outputs);
}

dc_player dc_player_start(const dc_kit *kit, const dc_selection *selection) {
    return (dc_player){
        .executor = {.execute = execute, .close = close_player, .examine = dc_player_examine},
        .kit = kit,
        .selection = selection};
}
