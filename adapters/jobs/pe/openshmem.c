/* OpenSHMEM's reductions: over an active set as in 1.4, and from 1.5 also over a team. */
#include "adapters/jobs/pe/library.h"

#include <shmem.h>
#include <stdio.h>

#if defined(OSHMEM_MAJOR_VERSION) && OSHMEM_MAJOR_VERSION < 5
#define MARK_WITH(feature) MARK("openshmem", "openmpi", feature ",orte")
#elif defined(OSHMEM_MAJOR_VERSION)
#define MARK_WITH(feature) MARK("openshmem", "openmpi", feature)
#else
#define MARK_WITH(feature) MARK("openshmem", "other", feature)
#endif

/* Open MPI 5 has the team calls, yet says that it is 1.4. */
#if SHMEM_MAJOR_VERSION > 1 || SHMEM_MINOR_VERSION >= 5 || defined(SHMEM_TEAM_WORLD)
#define HAS_TEAMS 1
const char library_mark[] = MARK_WITH("teams");
static shmem_team_t team;
static dc_wire_order team_of; /* the order that it was made for */
#else
#define HAS_TEAMS 0
const char library_mark[] = MARK_WITH("-");
#endif

const bool library_spins = false;

static unsigned char *memory;
static size_t capacity;
static void *work;
static long *sync_words;

int library_start(int *argc, char ***argv, dc_wire_answer *greeting) {
    (void)argc;
    (void)argv;
    char name[SHMEM_MAX_NAME_LEN];
    int major;
    int minor;
    shmem_init();
    shmem_info_get_version(&major, &minor);
#if defined(OSHMEM_MAJOR_VERSION)
    snprintf(name, sizeof name, "Open MPI v%d.%d.%d", OSHMEM_MAJOR_VERSION, OSHMEM_MINOR_VERSION,
             OSHMEM_RELEASE_VERSION);
#else
    shmem_info_get_name(name);
#endif
    snprintf(greeting->text, sizeof greeting->text, "%.40s (OpenSHMEM %d.%d)", name, major, minor);
    greeting->pes = shmem_n_pes();
    sync_words = shmem_malloc(sizeof *sync_words * SHMEM_REDUCE_SYNC_SIZE);
    for (int i = 0; sync_words && i < (int)SHMEM_REDUCE_SYNC_SIZE; i++)
        sync_words[i] = SHMEM_SYNC_VALUE;
    shmem_barrier_all();
    return shmem_my_pe();
}

void library_stop(void) {
    shmem_finalize();
}

#if HAS_TEAMS
static bool make_team(const dc_wire_order *order, dc_wire_answer *answer) {
    if (order->start == team_of.start && order->stride == team_of.stride &&
        order->size == team_of.size)
        return true;
    if (team_of.size && team_of.size < shmem_n_pes() && team != SHMEM_TEAM_INVALID)
        shmem_team_destroy(team);
    team = SHMEM_TEAM_WORLD;
    int code = order->size == shmem_n_pes()
                   ? 0
                   : shmem_team_split_strided(SHMEM_TEAM_WORLD, order->start, order->stride,
                                              order->size, NULL, 0, &team);
    team_of = code ? (dc_wire_order){0} : *order;
    if (code)
        snprintf(answer->text, sizeof answer->text, "shmem_team_split_strided returned %d", code);
    return !code;
}
#endif

void *library_prepare(const dc_wire_order *order, size_t bytes, dc_wire_answer *answer) {
    size_t needed =
        bytes + sizeof(double) * ((size_t)order->n / 2 + 1 + SHMEM_REDUCE_MIN_WRKDATA_SIZE);
    if (needed > capacity) {
        if (memory)
            shmem_free(memory);
        memory = shmem_align(256, needed);
        capacity = memory ? needed : 0;
    }
    if (!memory || !sync_words) {
        snprintf(answer->text, sizeof answer->text,
                 "the symmetric heap has no room for %zu bytes: raise SHMEM_SYMMETRIC_SIZE",
                 needed);
        return NULL;
    }
    work = memory + bytes;
#if HAS_TEAMS
    if (order->use_teams && !make_team(order, answer))
        return NULL;
#endif
    return memory;
}

/* The standard leaves it to the caller that every dest is ready, and pSync no longer in use. */
void library_synchronise(void) {
    shmem_barrier_all();
}

#define KEY(dtype, reduce) (16 * (dtype) + (reduce))
#define ARITHMETIC(CALL, dtype, type)                                                              \
    CALL(dtype, DC_SUM, type##_sum)                                                                \
    CALL(dtype, DC_PROD, type##_prod)                                                              \
    CALL(dtype, DC_MIN, type##_min) CALL(dtype, DC_MAX, type##_max)
#define BITWISE(CALL, dtype, type)                                                                 \
    CALL(dtype, DC_AND, type##_and) CALL(dtype, DC_OR, type##_or) CALL(dtype, DC_XOR, type##_xor)
#define INTEGER(CALL, dtype, type) ARITHMETIC(CALL, dtype, type) BITWISE(CALL, dtype, type)

static void reduce_over_set(const dc_wire_order *order, void *dest, const void *source) {
    int log_stride = 0;
    while (order->size > 1 && 1 << log_stride < order->stride)
        log_stride++;
#define TO_ALL(dtype, reduce, name)                                                                \
    case KEY(dtype, reduce):                                                                       \
        shmem_##name##_to_all(dest, source, (int)order->n, order->start, log_stride, order->size,  \
                              work, sync_words);                                                   \
        break;
    switch (KEY(order->dtype, order->reduce)) {
        ARITHMETIC(TO_ALL, DC_F32, float)
        ARITHMETIC(TO_ALL, DC_F64, double)
        INTEGER(TO_ALL, DC_I32, int)
        INTEGER(TO_ALL, DC_I64, longlong)
    default:
        break;
    }
}

#if HAS_TEAMS
static void reduce_over_team(const dc_wire_order *order, void *dest, const void *source,
                             dc_wire_answer *answer) {
    const char *call = "";
    int code = 0;
#define REDUCE(dtype, reduce, name)                                                                \
    case KEY(dtype, reduce):                                                                       \
        call = "shmem_" #name "_reduce";                                                           \
        code = shmem_##name##_reduce(team, dest, source, (size_t)order->n);                        \
        break;
    switch (KEY(order->dtype, order->reduce)) {
        ARITHMETIC(REDUCE, DC_F32, float)
        ARITHMETIC(REDUCE, DC_F64, double)
        INTEGER(REDUCE, DC_I32, int32)
        INTEGER(REDUCE, DC_I64, int64)
        INTEGER(REDUCE, DC_U32, uint32)
        INTEGER(REDUCE, DC_U64, uint64)
    default:
        break;
    }
    if (code)
        snprintf(answer->text, sizeof answer->text, "%s returned %d", call, code);
}
#endif

void library_reduce(const dc_wire_order *order, void *dest, const void *source,
                    dc_wire_answer *answer) {
    if (!order->use_teams)
        reduce_over_set(order, dest, source);
#if HAS_TEAMS
    else
        reduce_over_team(order, dest, source, answer);
#else
    (void)answer;
#endif
}
