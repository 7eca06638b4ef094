/* The atomic operations behind both kinds of schedule, on words of 2, 4 or 8 bytes. */
#ifndef DC_VERIFIER_SCHEDULE_ATOMICS_H
#define DC_VERIFIER_SCHEDULE_ATOMICS_H

#include <detcheck/types.h>

uint64_t dc_word_load(const void *word, size_t bytes);
void dc_word_store(void *word, size_t bytes, uint64_t bits);

/* These return the previous bits. */
uint64_t dc_word_cas(void *word, size_t bytes, uint64_t expected, uint64_t desired);
uint64_t dc_word_add(void *word, dc_dtype dtype, uint64_t bits);

#endif
