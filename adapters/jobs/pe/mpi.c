/* MPI_Allreduce. A team is a communicator that was split off the world. */
#include "adapters/jobs/pe/library.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
const char library_mark[] = MARK("mpi", "openmpi", "orte");
#elif defined(OPEN_MPI)
const char library_mark[] = MARK("mpi", "openmpi", "-");
#elif defined(MPICH) && !defined(I_MPI_VERSION) && !defined(CRAY_MPICH_VERSION) &&                 \
    !defined(MVAPICH_VERSION) && !defined(MVAPICH2_VERSION)
const char library_mark[] = MARK("mpi", "mpich", "-");
#else
const char library_mark[] = MARK("mpi", "other", "-");
#endif

#if defined(MPICH)
const bool library_spins = true;
#else
const bool library_spins = false;
#endif

static int me, pes;
static void *memory;
static MPI_Comm team;
static MPI_Comm copy;         /* of that, for one order */
static dc_wire_order team_of; /* the order that it was made for */

int library_start(int *argc, char ***argv, dc_wire_answer *greeting) {
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Init(argc, argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &pes);
    MPI_Get_library_version(version, &length);
    snprintf(greeting->text, sizeof greeting->text, "%.*s", (int)strcspn(version, ",\n"), version);
    greeting->pes = pes;
    copy = MPI_COMM_NULL;
    team = MPI_COMM_WORLD;
    team_of = (dc_wire_order){.stride = 1, .size = pes};
    return me;
}

void library_stop(void) {
    if (copy != MPI_COMM_NULL)
        MPI_Comm_free(&copy);
    free(memory);
    MPI_Finalize();
}

static bool check(const char *call, int code, dc_wire_answer *answer) {
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length;
    if (code != MPI_SUCCESS && !*answer->text) {
        MPI_Error_string(code, reason, &length);
        snprintf(answer->text, sizeof answer->text, "%s returned %d: %.180s", call, code, reason);
    }
    return code == MPI_SUCCESS;
}

static bool make_team(const dc_wire_order *order, dc_wire_answer *answer) {
    if (order->start == team_of.start && order->stride == team_of.stride &&
        order->size == team_of.size)
        return true;
    if (team != MPI_COMM_WORLD && team != MPI_COMM_NULL)
        MPI_Comm_free(&team);
    team = MPI_COMM_WORLD;
    team_of = *order;
    int offset = me - order->start;
    bool is_in = offset >= 0 && offset % order->stride == 0 && offset / order->stride < order->size;
    if (order->size == pes ||
        check("MPI_Comm_split",
              MPI_Comm_split(MPI_COMM_WORLD, is_in ? 0 : MPI_UNDEFINED, me, &team), answer))
        return true;
    team = MPI_COMM_NULL;
    team_of.size = 0;
    return false;
}

void *library_prepare(const dc_wire_order *order, size_t bytes, dc_wire_answer *answer) {
    free(memory);
    memory = aligned_alloc(256, bytes);
    if (!memory)
        snprintf(answer->text, sizeof answer->text, "out of memory");
    if (copy != MPI_COMM_NULL)
        MPI_Comm_free(&copy);
    if (!make_team(order, answer))
        return NULL;
    /* A library may change its algorithm once a communicator has been used a few times. */
    bool wants_copy = order->fresh && team != MPI_COMM_NULL;
    return !wants_copy || check("MPI_Comm_dup", MPI_Comm_dup(team, &copy), answer) ? memory : NULL;
}

void library_synchronise(void) {
}

void library_reduce(const dc_wire_order *order, void *dest, const void *source,
                    dc_wire_answer *answer) {
    const MPI_Datatype types[] = {
        [DC_F32] = MPI_FLOAT,   [DC_F64] = MPI_DOUBLE,   [DC_I32] = MPI_INT32_T,
        [DC_I64] = MPI_INT64_T, [DC_U32] = MPI_UINT32_T, [DC_U64] = MPI_UINT64_T};
    const MPI_Op operators[] = {
        [DC_SUM] = MPI_SUM,  [DC_PROD] = MPI_PROD, [DC_MIN] = MPI_MIN, [DC_MAX] = MPI_MAX,
        [DC_AND] = MPI_BAND, [DC_OR] = MPI_BOR,    [DC_XOR] = MPI_BXOR};
    check("MPI_Allreduce",
          MPI_Allreduce(order->in_place ? MPI_IN_PLACE : source, dest, (int)order->n,
                        types[order->dtype], operators[order->reduce], order->fresh ? copy : team),
          answer);
}
