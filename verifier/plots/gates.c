#include "verifier/plots/gates.h"

#include "verifier/store/database.h"

dc_rows *dc_gates_of_point(dc_store *store, const dc_rows *point) {
    return dc_db_ask(store,
                     "SELECT kind, verdict, detail FROM timed_gates WHERE run_id = ? AND point = ?"
                     " ORDER BY instr('fail inconclusive allowed skip pass', verdict), position",
                     "ii", dc_row_int(point, "run_id"), dc_row_int(point, "point"));
}
