#include "fft/sweep/examples.h"

#define SINGLE GPUCL_COMPLEX64
#define DOUBLE GPUCL_COMPLEX128

const example examples[] = {
    /* One pass, along rows and along columns, with ragged tiles. */
    {SINGLE, {19, 64}, "1", .is_brief = true},
    {SINGLE, {35, 1000}, .axes = "1"},
    {DOUBLE, {17, 1024}, .axes = "1"},
    {SINGLE, {16, 4096}, .axes = "1"},
    {SINGLE, {16, 10000}, .axes = "1"},
    {DOUBLE, {210, 37}, "0", .is_brief = true},
    {SINGLE, {512, 133}, .axes = "0"},
    {SINGLE, {5, 48, 3}, .axes = "1"},
    {SINGLE, {300, 7}, "1", .is_brief = true},
    {DOUBLE, {18, 11L * 13}, .axes = "1"},
    {SINGLE, {17, 17L * 31}, .axes = "1"},
    {DOUBLE, {19L * 23, 9}, .axes = "0"},
    {SINGLE, {20, 29L * 27}, .axes = "1"},

    /* Several passes. */
    {SINGLE, {1 << 16}, .axes = "0"},
    {DOUBLE, {3, 30030}, .axes = "1"},
    {SINGLE, {3000, 5}, .axes = "0"},
    {SINGLE, {2, 360}, "1", .is_cramped = true, .is_brief = true},
    {DOUBLE, {2, 17L * 30 * 6, 3}, "1", .is_cramped = true},
    {SINGLE, {31L * 31 * 19 * 2}, "0", .is_cramped = true},

    /* Convolutions, in one pass and in several. */
    {SINGLE, {21, 37}, "1", .is_brief = true},
    {DOUBLE, {18, 1009}, .axes = "1"},
    {SINGLE, {101, 21}, .axes = "0"},
    {DOUBLE, {41}, .axes = "0"},
    {SINGLE, {65537}, .axes = "0"},
    {DOUBLE, {2, 2L * 10007}, .axes = "1"},
    {SINGLE, {2, 149}, "1", .is_cramped = true, .is_brief = true},
    {DOUBLE, {2, 2003, 3}, "1", .is_cramped = true},
    {SINGLE, {307, 19}, "0", .is_cramped = true},

    /* Several axes. Those with several passes take turns with the spare buffer. */
    {SINGLE, {96, 100}, .axes = "01"},
    {DOUBLE, {12, 10, 14}, .axes = "201"},
    {SINGLE, {4, 3, 5, 6}, .axes = "02"},
    {SINGLE, {6, 20}, .axes = "110"},
    {SINGLE, {40, 135}, "01", .is_cramped = true},
    {DOUBLE, {47, 36}, "0111", .is_cramped = true},
    {SINGLE, {1, 9, 1}, .axes = "012"},
    {SINGLE, {3, 5}, "", BACKWARDS, .is_brief = true},
    {GPUCL_FLOAT64, {0}, .axes = ""},

    /* Views. */
    {SINGLE, {24, 40}, "1", TRANSPOSED, .is_brief = true},
    {DOUBLE, {40, 24}, "0", .arrangement = TRANSPOSED},
    {SINGLE, {6, 20, 18}, "12", .arrangement = TRANSPOSED},
    {SINGLE, {18, 50}, "1", .arrangement = BACKWARDS},
    {GPUCL_FLOAT32, {3, 211}, "1", BACKWARDS, .is_cramped = true},
    {DOUBLE, {150, 4}, "0", BACKWARDS, .is_cramped = true},
    {SINGLE, {20, 12}, "1", .arrangement = REPEATED},
    {GPUCL_FLOAT64, {6, 20}, "01", .arrangement = REPEATED},

    /* Other types. */
    {GPUCL_FLOAT32, {21, 70}, .axes = "1"},
    {GPUCL_FLOAT32, {70, 37}, .axes = "0"},
    {GPUCL_FLOAT64, {19, 53}, .axes = "1"},
    {GPUCL_FLOAT64, {4900}, .axes = "0"},
    {GPUCL_FLOAT16, {3, 10}, "1", .is_brief = true},
    {GPUCL_BOOL, {3, 10}, .axes = "1"},
    {GPUCL_INT8, {3, 10}, .axes = "1"},
    {GPUCL_UINT8, {3, 10}, .axes = "1"},
    {GPUCL_INT16, {3, 10}, .axes = "1"},
    {GPUCL_UINT16, {3, 10}, .axes = "1"},
    {GPUCL_INT32, {3, 10}, .axes = "1"},
    {GPUCL_UINT32, {3, 10}, .axes = "1"},
    {GPUCL_INT64, {3, 10}, .axes = "1"},
    {GPUCL_UINT64, {3, 10}, .axes = "1"},
};

const size_t example_count = sizeof examples / sizeof *examples;
