#include "reports/race/race.h"

const dc_race_words dc_race_kinds[] = {
    [DC_RACE_ATOMIC_ORDER] = {"atomic-order", "the same atomic updates arrive in another order"},
    [DC_RACE_TICKET] = {"ticket", "an atomic returns another value, which reaches the output"},
    [DC_RACE_HAND_OVER] = {"hand-over",
                           "a thread goes by how far another has come, and timing decides that"},
    [DC_RACE_LOST_UPDATE] = {"lost-update",
                             "a thread writes back what it loaded, over another's update"},
    [DC_RACE_UPDATE_ORDER] = {"update-order", "threads take turns at a load and a store, in "
                                              "another order"},
    [DC_RACE_LOAD_STORE] = {"load-store", "a read comes before a write in one schedule, and after "
                                          "it in the other"},
    [DC_RACE_STORE_STORE] = {"store-store",
                             "two writes come in either order, and the later stays"}};
