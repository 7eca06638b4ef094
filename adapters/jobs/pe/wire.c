#include "adapters/jobs/pe/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct envelope {
    uint64_t number, bytes, checksum;
} envelope;

static uint64_t checksum_of(uint64_t number, const dc_wire_message *message) {
    uint64_t sum = number;
    for (size_t at = 0; at < message->bytes; at += sizeof sum) {
        uint64_t word = 0;
        size_t left = message->bytes - at;
        memcpy(&word, message->data + at, left < sizeof word ? left : sizeof word);
        sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        sum ^= sum >> 32;
    }
    return sum;
}

bool dc_wire_resize(dc_wire_message *message, size_t bytes) {
    unsigned char *data = realloc(message->data, bytes ? bytes : 1);
    if (data)
        *message = (dc_wire_message){data, bytes};
    return data;
}

static int open_file(const char *folder, const char *name, int pe, int flags) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s.%d", folder, name, pe) < (int)sizeof path)
        return open(path, flags | O_CLOEXEC, 0600);
    errno = ENAMETOOLONG;
    return -1;
}

static int transfer(int file, void *data, size_t bytes, size_t offset, bool writes) {
    for (size_t done = 0; done < bytes;) {
        char *at = (char *)data + done;
        ssize_t step = writes ? pwrite(file, at, bytes - done, (off_t)(offset + done))
                              : pread(file, at, bytes - done, (off_t)(offset + done));
        if (step == 0)
            return writes ? ENOSPC : EAGAIN;
        if (step < 0 && errno != EINTR)
            return errno;
        done += step > 0 ? (size_t)step : 0;
    }
    return 0;
}

int dc_wire_send(const char *folder, const char *name, int pe, uint64_t number,
                 const dc_wire_message *message) {
    envelope outside = {number, message->bytes, checksum_of(number, message)};
    int file = open_file(folder, name, pe, O_WRONLY | O_CREAT);
    if (file < 0)
        return errno;
    int code = transfer(file, message->data, message->bytes, sizeof outside, true);
    if (!code)
        code = transfer(file, &outside, sizeof outside, 0, true);
    return close(file) != 0 && !code ? errno : code;
}

int dc_wire_receive(const char *folder, const char *name, int pe, uint64_t number,
                    dc_wire_message *message) {
    envelope outside;
    struct stat facts;
    int file = open_file(folder, name, pe, O_RDONLY);
    if (file < 0)
        return errno == EINTR ? EAGAIN : errno;
    int code = transfer(file, &outside, sizeof outside, 0, false);
    if (!code && (outside.number != number || fstat(file, &facts) != 0 ||
                  outside.bytes > (uint64_t)facts.st_size))
        code = EAGAIN;
    if (!code)
        code = dc_wire_resize(message, outside.bytes)
                   ? transfer(file, message->data, message->bytes, sizeof outside, false)
                   : ENOMEM;
    close(file);
    return !code && checksum_of(number, message) != outside.checksum ? EAGAIN : code;
}

double dc_wire_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void dc_wire_pause(double waited) {
    double seconds = waited > 0.16 ? 0.02 : 2e-5 + waited / 8;
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}
