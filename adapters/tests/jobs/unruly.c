/* An MPI_Allreduce of doubles that, for 7 elements, does on rank 1 what $ACT names. */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool acts(const char *act) {
    const char *chosen = getenv("ACT");
    return chosen && strcmp(chosen, act) == 0;
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
    int rank;
    PMPI_Comm_rank(comm, &rank);
    if (rank == 1 && count == 7 && acts("fail-early"))
        return MPI_ERR_OTHER;
    int code = PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
    if (rank != 1 || count != 7)
        return code;
    if (acts("hang")) {
        FILE *note = fopen("hanging", "w");
        if (note)
            fclose(note);
        signal(SIGTERM, SIG_IGN);
        while (true)
            pause();
    }
    if (acts("die"))
        raise(SIGKILL);
    if (acts("exit"))
        _exit(0);
    if (acts("last-bit"))
        *(unsigned char *)recvbuf ^= 1;
    if (acts("overrun"))
        ((double *)recvbuf)[count] = 1;
    if (acts("spoil-source"))
        *(double *)sendbuf = 12345;
    return acts("fail") ? MPI_ERR_OTHER : code;
}
