#include "adapters/cli/progress.h"

#include "verifier/base/clock.h"

#include <detcheck/base/text.h>

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };

typedef struct bar {
    double started, drawn;
} bar;

static void draw(void *user, int64_t done, int64_t total, double share, const char *kernel) {
    bar *b = user;
    double now = dc_now();
    b->started = share > 0 ? b->started : now;
    if (kernel && now - b->drawn < 0.1)
        return;
    b->drawn = now;
    char line[256] = "";
    if (kernel) {
        dc_print(line, sizeof line, "[%-*.*s] %" PRId64 "/%" PRId64, BAR_WIDTH,
                 (int)(BAR_WIDTH * share), "####################", done, total);
        int64_t left = share > 1e-9 ? (int64_t)((now - b->started) / share * (1 - share)) : 0;
        if (now - b->started > 1)
            dc_append(line, sizeof line, ", ", "%" PRId64 ":%02" PRId64 " left", left / 60,
                      left % 60);
        dc_append(line, sizeof line, "  ", "%s", kernel);
    }
    for (char *letter = line; *letter; letter++)
        *letter = isprint((unsigned char)*letter) ? *letter : '?';
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col > 1 ? window.ws_col - 1 : 79, line);
}

void show_progress_of(dc_request *request) {
    static bar the_bar;
    const char *terminal = getenv("TERM");
    if (isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0))
        dc_request_on_progress(request, draw, &the_bar);
}
