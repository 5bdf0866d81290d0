/* Checks for tests that must run where there is no Criterion. Each prints a message if it fails. */
#ifndef GPUCL_TESTS_HOSTS_EXPECT_H
#define GPUCL_TESTS_HOSTS_EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#include <gpucl/gpucl.h>

/* Of the EXPECTs in this file. */
static int failure_count;

#define REPORT(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr))
#define EXPECT(condition, ...) ((condition) ? (void)0 : (REPORT(__VA_ARGS__), (void)failure_count++))
#define REQUIRE(condition, ...) ((condition) ? (void)0 : (REPORT(__VA_ARGS__), exit(EXIT_FAILURE)))
#define REQUIRE_OK(call) REQUIRE((call) == GPUCL_OK, "%s:%d: %s", __FILE__, __LINE__, gpucl_last_error())

#endif
