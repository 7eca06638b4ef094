#include "verifier/schedule/fiber.h"

#include <sys/mman.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define UNDER_ASAN 1
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(UNDER_ASAN)
#include <sanitizer/asan_interface.h>
#define START_SWITCH __sanitizer_start_switch_fiber
#define FINISH_SWITCH __sanitizer_finish_switch_fiber
#define FORGET_FRAMES __asan_unpoison_memory_region
#else
#define START_SWITCH(saved, stack, bytes) ((void)(saved))
#define FINISH_SWITCH(saved, stack, bytes) ((void)(saved), (void)(stack))
#define FORGET_FRAMES(stack, bytes) ((void)0)
#endif

/* As much as a thread gets. Only the pages that are touched take memory. */
enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10 };

/* In switch.S. The first writes a frame below `top` that makes the second call entry(argument)
 * in the current floating-point mode. */
void *dc_stack_prepare(void *top, void (*entry)(dc_fiber *), dc_fiber *argument);
void dc_stack_switch(void **save, void *load);

static void arrive(dc_fiber *fiber, void *fake_stack) {
    FINISH_SWITCH(fake_stack, &fiber->came_from->stack, &fiber->came_from->stack_bytes);
}

static void begin(dc_fiber *fiber) {
    arrive(fiber, NULL);
    fiber->entry(fiber->argument);
}

bool dc_fiber_start(dc_fiber *fiber, void (*entry)(void *argument), void *argument) {
    if (!fiber->mapping) {
        void *mapping = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (mapping == MAP_FAILED)
            return false;
        mprotect(mapping, GUARD_BYTES, PROT_NONE);
        madvise(mapping, STACK_BYTES, MADV_NOHUGEPAGE);
        fiber->mapping = mapping;
    }
    char *top = (char *)fiber->mapping + STACK_BYTES;
    if (fiber->stack_pointer)
        FORGET_FRAMES(fiber->stack_pointer, (size_t)(top - (char *)fiber->stack_pointer));
    fiber->stack = fiber->mapping;
    fiber->stack_bytes = STACK_BYTES;
    fiber->entry = entry;
    fiber->argument = argument;
    fiber->stack_pointer = dc_stack_prepare(top, begin, fiber);
    return true;
}

void dc_fiber_switch(dc_fiber *from, dc_fiber *to, bool for_good) {
    void *fake_stack = NULL;
    to->came_from = from;
    START_SWITCH(for_good ? NULL : &fake_stack, to->stack, to->stack_bytes);
    dc_stack_switch(&from->stack_pointer, to->stack_pointer);
    arrive(from, fake_stack);
}

void dc_fiber_free(dc_fiber *fiber) {
    if (fiber->mapping) {
        FORGET_FRAMES(fiber->mapping, STACK_BYTES);
        munmap(fiber->mapping, STACK_BYTES);
    }
    *fiber = (dc_fiber){0};
}
