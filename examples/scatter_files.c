/* One call of a folder from `detcheck generate scatter`, with nothing but the C library:
 *
 *     cc scatter_files.c -o my_kernel
 *     ./my_kernel "$values" "$index" "$size" "$output.$rep.bin"
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Opens an .npy file at its data. Bytes 8 and 9 hold the length of the rest of its header. */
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

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("Usage: my_kernel VALUES INDEX SIZE OUTPUT\n", stderr);
        return 2;
    }
    size_t size = strtoul(argv[3], NULL, 10);
    float *out = calloc(size + 1, sizeof *out);
    if (!out)
        return 1;

    FILE *values = open_data(argv[1]);
    FILE *index = open_data(argv[2]);
    float value;
    int64_t target;
    while (fread(&value, sizeof value, 1, values) && fread(&target, sizeof target, 1, index))
        out[target] += value;
    fclose(values);
    fclose(index);

    FILE *output = fopen(argv[4], "wb");
    int failed = !output || fwrite(out, sizeof *out, size, output) != size;
    failed |= output && fclose(output) != 0;
    if (failed)
        perror(argv[4]);
    free(out);
    return failed;
}
