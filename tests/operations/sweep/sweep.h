/* Every operation against a plain loop on the host. */
#ifndef GPUCL_TESTS_OPERATIONS_SWEEP_H
#define GPUCL_TESTS_OPERATIONS_SWEEP_H

#include <gpucl/operations.h>

typedef enum filling {
    FILL_SMALL,   /* many ties, and sums that are exact in any order */
    FILL_ANY,     /* any bits but a NaN's */
    FILL_SPECIAL, /* small, with zeros of both signs, infinities, NaNs and the ends of the range */
    FILL_CLOSE    /* a few far outliers, and the rest apart only in their lowest bits */
} filling;

/* An array, and the host's row-major copy. */
typedef struct sample {
    gpucl_type type;
    int64_t shape[3], count;
    size_t rank;
    gpucl_array *array;
    char *elements;
} sample;

typedef enum placing { PLACE_DENSE, PLACE_OFFSET, PLACE_STRIDED } placing;

typedef struct trial {
    gpucl_context *context;
    gpucl_type type;
    int64_t shape[3];
    int axis;
    placing placing;
} trial;

/* These end the process with a message that names the trial. */
void require(bool truth, const char *what);
void require_ok(gpucl_status status);
extern const trial *current_trial;

uint64_t next_random(void);
bool is_real(gpucl_type type);
bool is_complex(gpucl_type type);
/* Of a complex array, `index` counts parts. */
long double number_at(gpucl_type type, const void *elements, int64_t index);

sample sample_create(const trial *trial, size_t rank, filling filling);
/* Takes over the array. */
sample sample_read(gpucl_array *array);
void sample_destroy(sample sample);

void check_cumsum(const trial *trial);
void check_extremes(const trial *trial, filling filling);
void check_sorts(const trial *trial, filling filling);
void check_compress(const trial *trial);
void check_copy_and_fill(const trial *trial);

#endif
