/* What the samples share: ending on an error, and saying how they did. */
#ifndef GPUCL_SAMPLE_H
#define GPUCL_SAMPLE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <gpucl/gpucl.h>

static inline void check(gpucl_status status)
{
    if (status != GPUCL_OK) {
        fprintf(stderr, "%s\n", gpucl_last_error());
        exit(EXIT_FAILURE);
    }
}

static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (!memory) {
        perror("calloc");
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Opens the best device, and says which it is. */
static inline gpucl_context *open_device(void)
{
    gpucl_context *gpu;

    check(gpucl_context_create(GPUCL_MODE_AUTO, &gpu));
    printf("device: %s\n", gpucl_device_name(gpucl_context_device(gpu)));
    if (gpucl_context_fallback_reason(gpu))
        printf("        because %s\n", gpucl_context_fallback_reason(gpu));
    return gpu;
}

/* The program's first argument, a positive count such as 512 or 1e10, or else `usual`. */
static inline int64_t count_argument(int argc, char **argv, int64_t usual)
{
    if (argc < 2)
        return usual;

    char *end;
    double count = strtod(argv[1], &end);
    if (*end || !(count >= 1 && count <= 0x1p53)) {
        fprintf(stderr, "%s: '%s' is not a positive count\n", argv[0], argv[1]);
        exit(EXIT_FAILURE);
    }
    return (int64_t)count;
}

/* Numbers from 0 to 1 that look random, and are the same on every machine. */
static inline double next_uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

/* The larger of `error` and how far `got` is from `want`. Unlike fmax(), it never drops a NaN. */
static inline double worst(double error, double got, double want)
{
    return isnan(error) || error >= fabs(got - want) ? error : fabs(got - want);
}

/* Prints an error beside its limit, and gives the exit status. */
static inline int verdict(const char *what, double error, double limit)
{
    printf("%s: %.2g (limit %.2g) %s\n", what, error, limit, error <= limit ? "ok" : "WRONG");
    return error <= limit ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
