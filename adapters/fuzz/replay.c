/* The targets as a test, without libFuzzer: a seed whose name starts with "bad-" must be refused,
 * and any other taken. */
#include "adapters/fuzz/fuzz.h"

#include <detcheck/base/text.h>

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool replay(const fuzz_target *target, const char *path) {
    struct stat facts = {0};
    FILE *file = fopen(path, "rb");
    fuzz_require(file && fstat(fileno(file), &facts) == 0, "a seed can be opened");
    size_t bytes = (size_t)facts.st_size;
    uint8_t *data = malloc(bytes + !bytes);
    fuzz_require(data && fread(data, 1, bytes, file) == bytes, "a seed can be read");
    fclose(file);
    fprintf(stderr, "%s\n", path);
    bool is_bad = strncmp(strrchr(path, '/'), "/bad-", 5) == 0;
    bool is_right = target->run(data, bytes) != is_bad;
    if (!is_right)
        fprintf(stderr, "  FAILED: %s\n", is_bad ? "it was taken" : fuzz_refusal.message);
    free(data);
    return is_right;
}

int main(int count, char **words) {
    int failed = 0;
    fuzz_require(count == 2, "the one argument is the folder of seeds");
    fuzz_lower_limits();
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        char pattern[PATH_MAX];
        glob_t seeds = {0};
        dc_print(pattern, sizeof pattern, "%s/%s/*", words[1], target->name);
        fuzz_require(glob(pattern, 0, NULL, &seeds) == 0, "each target has seeds");
        for (size_t i = 0; i < seeds.gl_pathc; i++)
            failed += !replay(target, seeds.gl_pathv[i]);
        globfree(&seeds);
    }
    return failed != 0;
}
