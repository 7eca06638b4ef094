/* cmocka, with the headers that it needs first. For tests only. */
#ifndef DETCHECK_BASE_TESTING_H
#define DETCHECK_BASE_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
