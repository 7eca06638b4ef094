/* Preloaded, it makes one chosen event go wrong in the programs named in $FAULT_IN. Those share the
 * file $FAULT_STATE, which says what happens and when, and counts the events. faults.py drives it.
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NOTHING, ONE_ALLOCATION, ALL_ALLOCATIONS, ONE_WRITE, FULL_DISK, SIGNAL };

static struct {
    int64_t kind, signal;
    int64_t at;       /* the number of the event, from 1; or 0 for none */
    int64_t events;   /* so far */
    int64_t room;     /* of `paths`; with any, the event that goes wrong is traced */
    int64_t is_nfs;   /* where every file needs a name */
    int64_t is_hasty; /* sleeps and syncs take no time */
    uint64_t paths[];
} * state;

static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_inside;

#define REAL(name)                                                                                 \
    static __typeof__(&(name)) real;                                                               \
    if (!real)                                                                                     \
    *(void **)&real = dlsym(RTLD_NEXT, #name)

static struct { uintptr_t start, bytes; } own_code[16];
static int own_parts;

static int note_own_code(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD && object->dlpi_phdr[i].p_flags & PF_X &&
            (!*object->dlpi_name || strstr(object->dlpi_name, "libdetcheck"))) {
            own_code[own_parts].start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
            own_code[own_parts++].bytes = object->dlpi_phdr[i].p_memsz;
        }
    return 0;
}

__attribute__((constructor)) static void start(void) {
    const char *names = getenv("FAULT_IN");
    const char *shared = getenv("FAULT_STATE");
    struct stat facts;
    if (!names || !shared || (*names && !strstr(names, program_invocation_short_name)))
        return;
    int file = open(shared, O_RDWR);
    fstat(file, &facts);
    __typeof__(state) mapped =
        mmap(NULL, (size_t)facts.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    /* The first backtrace allocates. */
    if (mapped->room)
        backtrace((void *[1]){0}, 1);
    dl_iterate_phdr(note_own_code, NULL);
    state = mapped;
}

/* A hash of the calls in detcheck's own code that led here. */
static uint64_t path(void) {
    void *frames[128];
    uint64_t hash = 0;
    is_inside = true;
    for (int i = backtrace(frames, 128) - 1; i >= 0; i--)
        for (int part = 0; part < own_parts; part++)
            if ((uintptr_t)frames[i] - own_code[part].start < own_code[part].bytes)
                hash = (hash + (uintptr_t)frames[i] - own_code[part].start) * 0x9e3779b97f4a7c15;
    is_inside = false;
    return hash;
}

/* Counts an event, and returns whether it goes wrong. */
static bool strikes(int once, int lasting) {
    if (!state || is_inside || (state->kind != once && state->kind != lasting))
        return false;
    int64_t number = __atomic_add_fetch(&state->events, 1, __ATOMIC_RELAXED);
    if (number <= state->room)
        state->paths[number - 1] = path();
    void *frames[32];
    if (state->room && number == state->at)
        backtrace_symbols_fd(frames, backtrace(frames, 32), STDERR_FILENO);
    return state->at && (state->kind == once ? number == state->at : number >= state->at);
}

static bool lacks_memory(void) {
    return strikes(ONE_ALLOCATION, ALL_ALLOCATIONS) && (errno = ENOMEM);
}

void *malloc(size_t bytes) {
    REAL(malloc);
    return lacks_memory() ? NULL : real(bytes);
}

void *calloc(size_t count, size_t bytes) {
    REAL(calloc);
    return lacks_memory() ? NULL : real(count, bytes);
}

void *realloc(void *memory, size_t bytes) {
    REAL(realloc);
    return lacks_memory() ? NULL : real(memory, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    REAL(aligned_alloc);
    return lacks_memory() ? NULL : real(alignment, bytes);
}

int posix_memalign(void **memory, size_t alignment, size_t bytes) {
    REAL(posix_memalign);
    return lacks_memory() ? ENOMEM : real(memory, alignment, bytes);
}

void *mmap(void *place, size_t bytes, int protection, int flags, int file, off_t offset) {
    REAL(mmap);
    return lacks_memory() ? MAP_FAILED : real(place, bytes, protection, flags, file, offset);
}

static void interrupt(void) {
    if (strikes(SIGNAL, SIGNAL))
        kill(getpid(), (int)state->signal);
}

/* A signal comes before the call. A full disk still takes what needs no more room. */
static bool lacks_disk(bool needs_room) {
    interrupt();
    bool counts = state && (needs_room || state->kind == ONE_WRITE);
    return counts && strikes(ONE_WRITE, FULL_DISK) &&
           (errno = state->kind == FULL_DISK ? ENOSPC : EIO);
}

static bool refuses_write(int file, off_t end) {
    struct stat facts;
    int before = errno;
    bool is_on_disk = state && fstat(file, &facts) == 0 && S_ISREG(facts.st_mode);
    errno = before;
    return is_on_disk && lacks_disk(end < 0 || end > facts.st_size);
}

/* glibc's streams write by a call of their own, so the descriptor is swapped under them. */
static void spoil(FILE *stream) {
    int file = state && stream ? fileno(stream) : -1;
    if (file < 0 || (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY || !refuses_write(file, -1))
        return;
    int full = (int)syscall(SYS_openat, AT_FDCWD, "/dev/full", O_WRONLY);
    dup2(full, file);
    close(full);
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
    REAL(fwrite);
    spoil(stream);
    return real(data, size, count, stream);
}

int fclose(FILE *stream) {
    REAL(fclose);
    spoil(stream);
    return real(stream);
}

ssize_t write(int file, const void *data, size_t bytes) {
    REAL(write);
    return refuses_write(file, -1) ? -1 : real(file, data, bytes);
}

ssize_t pwrite64(int file, const void *data, size_t bytes, off64_t offset) {
    REAL(pwrite64);
    return refuses_write(file, offset + (off_t)bytes) ? -1 : real(file, data, bytes, offset);
}

int open(const char *name, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = flags & O_CREAT || is_nameless ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (state && is_nameless && state->is_nfs)
        return errno = EOPNOTSUPP, -1;
    const char *counts = state ? getenv("FAULT_VMSTAT") : NULL;
    if (counts && strcmp(name, "/proc/vmstat") == 0)
        name = counts;
    if ((is_nameless || (flags & O_CREAT && access(name, F_OK) != 0)) && lacks_disk(true))
        return -1;
    return (int)syscall(SYS_openat, AT_FDCWD, name, flags, mode);
}

int open64(const char *name, int flags, ...) __attribute__((alias("open")));

int mkdir(const char *name, mode_t mode) {
    REAL(mkdir);
    int result = access(name, F_OK) != 0 && lacks_disk(true) ? -1 : real(name, mode);
    interrupt();
    return result;
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    REAL(linkat);
    return lacks_disk(true) ? -1 : real(from_folder, from, to_folder, to, flags);
}

int rename(const char *from, const char *to) {
    REAL(rename);
    return lacks_disk(false) ? -1 : real(from, to);
}

int unlink(const char *name) {
    REAL(unlink);
    interrupt();
    return real(name);
}

int fsync(int file) {
    REAL(fsync);
    return lacks_disk(false) ? -1 : state && state->is_hasty ? 0 : real(file);
}

int fdatasync(int file) __attribute__((alias("fsync")));

/* SQLite waits for a lock by one of these. */
int usleep(useconds_t time) {
    REAL(usleep);
    return state && state->is_hasty ? 0 : real(time);
}

int nanosleep(const struct timespec *time, struct timespec *left) {
    REAL(nanosleep);
    return state && state->is_hasty ? 0 : real(time, left);
}
