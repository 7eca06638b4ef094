/* restorer ORIGINAL FILE…: waits for the end of standard input, and moves each original back. That
 * comes only if `detcheck exec` is interrupted or killed. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int status = 0;
    /* A batch system ends a job by signalling all of its processes. */
    signal(SIGTERM, SIG_IGN);
    while (getchar() != EOF)
        continue;
    for (int i = 1; i + 1 < argc; i += 2)
        if (access(argv[i], F_OK) == 0 && rename(argv[i], argv[i + 1]) != 0) {
            fprintf(stderr, "detcheck: cannot put %s back: %s\n", argv[i], strerror(errno));
            status = 1;
        }
    return status;
}
