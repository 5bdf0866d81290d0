/* Multiplies a sparse matrix, in compressed rows (CSR), by a vector. */
#include "sample.h"

enum { ROWS = 50000, LONGEST_ROW = 24 };

static int32_t starts[ROWS + 1], columns[ROWS * LONGEST_ROW];
static float values[ROWS * LONGEST_ROW], vector[ROWS], product[ROWS];

/* Rows of uneven length, some of them empty. Returns the number of entries. */
static int32_t make_problem(void)
{
    uint64_t state = 1;
    int32_t count = 0;

    for (int row = 0; row < ROWS; row++) {
        vector[row] = (float)next_uniform(&state);
        for (int left = (int)(LONGEST_ROW * next_uniform(&state)); left > 0; left--, count++) {
            columns[count] = (int32_t)(ROWS * next_uniform(&state));
            values[count] = (float)(2 * next_uniform(&state) - 1);
        }
        starts[row + 1] = count;
    }
    return count;
}

int main(void)
{
    int32_t count = make_problem();
    gpucl_context *gpu = open_device();
    gpucl_kernel *spmv;
    gpucl_array *result;

    check(gpucl_kernel_create(gpu, GPUCL_JS(function (starts, columns, values, vector) {
        const row = this.thread.x;
        let sum = 0;
        for (let i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * vector[columns[i]];
        return sum;
    }), &spmv));
    check(gpucl_kernel_set_output(spmv, GPUCL_EXTENT(ROWS)));
    check(gpucl_kernel_run(spmv,
                           GPUCL_ARGS(GPUCL_I32(starts, ROWS + 1), GPUCL_I32(columns, count),
                                      GPUCL_F32(values, count), GPUCL_F32(vector, ROWS)),
                           GPUCL_OUTS(&result)));
    check(gpucl_array_read(result, product, sizeof product));
    gpucl_context_destroy(gpu);

    double error = 0;
    for (int row = 0; row < ROWS; row++) {
        double sum = 0;
        for (int32_t i = starts[row]; i < starts[row + 1]; i++)
            sum += (double)values[i] * vector[columns[i]];
        error = worst(error, product[row], sum);
    }
    printf("%d rows, %d entries\n", ROWS, count);
    return verdict("largest error against a C loop", error, 1e-5);
}
