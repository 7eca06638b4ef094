/* A program as a kernel: an f32 scatter sum that reads and writes .npy files.
 *
 *   cc -O2 scatter_command.c -o scatter
 *   detcheck run --op scatter -- ./scatter {values} {index} {size} {out}
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* detcheck writes version 1.0 in C order: the data follows a header whose length is at byte 8. */
static FILE *open_data(const char *path) {
    unsigned char start[10];
    FILE *file = fopen(path, "rb");
    if (!file || fread(start, sizeof start, 1, file) != 1 ||
        fseek(file, start[8] + 256L * start[9], SEEK_CUR) != 0) {
        perror(path);
        exit(1);
    }
    return file;
}

static int save(const char *path, const float *data, size_t count) {
    char header[118];
    FILE *file = fopen(path, "wb");
    if (!file)
        return 1;
    snprintf(header, sizeof header, "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu,)}",
             count);
    fprintf(file, "\x93NUMPY%c%c%c%c%-117s\n", 1, 0, 118, 0, header);
    size_t written = fwrite(data, sizeof *data, count, file);
    return fclose(file) != 0 || written != count;
}

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    FILE *values = open_data(argv[1]);
    FILE *index = open_data(argv[2]);
    size_t size = strtoull(argv[3], NULL, 10);
    float *out = calloc(size + 1, sizeof *out);
    float value;
    int64_t target;
    while (out && fread(&value, sizeof value, 1, values) == 1 &&
           fread(&target, sizeof target, 1, index) == 1)
        out[target] += value;
    int status = !out || save(argv[4], out, size);
    free(out);
    fclose(values);
    fclose(index);
    return status;
}
