/* Asks a library directly for max(NaN on PE argv[1], and PE + 1 elsewhere). Each PE prints its
 * number and the bits that it got. With -DSHMEM the library is OpenSHMEM, and otherwise MPI. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef SHMEM
#include <shmem.h>
#else
#include <mpi.h>
#endif

static double given, got;

int main(int argc, char **argv) {
    long holder = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    int me;
#ifdef SHMEM
    static double work[SHMEM_REDUCE_MIN_WRKDATA_SIZE + 1];
    static long words[SHMEM_REDUCE_SYNC_SIZE];
    for (size_t i = 0; i < SHMEM_REDUCE_SYNC_SIZE; i++)
        words[i] = SHMEM_SYNC_VALUE;
    shmem_init();
    me = shmem_my_pe();
    given = me == holder ? NAN : me + 1.0;
    shmem_barrier_all();
    shmem_double_max_to_all(&got, &given, 1, 0, 0, shmem_n_pes(), work, words);
    shmem_finalize();
#else
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    given = me == holder ? NAN : me + 1.0;
    MPI_Allreduce(&given, &got, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    uint64_t bits;
    memcpy(&bits, &got, sizeof bits);
    printf("%d 0x%016" PRIx64 "\n", me, bits);
    return 0;
}
