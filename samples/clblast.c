/* Shares a queue and buffers with CLBlast. gpucl fills a matrix, CLBlast multiplies it by a vector, and gpucl
 * sums the product, with no wait and no copy between them. */
#include <clblast_c.h>
#include <gpucl/opencl.h>

#include "sample.h"

enum { N = 128 };

static cl_mem buffer_of(gpucl_array *array, size_t *offset)
{
    cl_mem buffer;
    int64_t first;

    check(gpucl_array_buffer(array, &buffer, &first));
    *offset = (size_t)first;
    return buffer;
}

static void multiply(gpucl_context *gpu, gpucl_array *matrix, gpucl_array *vector, gpucl_array *product)
{
    cl_command_queue queue;
    size_t a_offset, x_offset, y_offset;
    cl_mem a = buffer_of(matrix, &a_offset), x = buffer_of(vector, &x_offset),
           y = buffer_of(product, &y_offset);

    check(gpucl_context_queue(gpu, &queue));
    CLBlastStatusCode status = CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeNo, N, N, 1, a, a_offset,
                                            N, x, x_offset, 1, 0, y, y_offset, 1, &queue, NULL);
    if (status != CLBlastSuccess) {
        fprintf(stderr, "CLBlastSgemv failed with status %d\n", status);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    gpucl_context *gpu = open_device();
    gpucl_kernel *fill, *sum;
    gpucl_array *matrix, *vector, *product, *total;
    float ramp[N], got;

    for (int i = 0; i < N; i++)
        ramp[i] = (float)(i + 1);
    check(gpucl_array_upload(gpu, GPUCL_F32(ramp, N), &vector));
    check(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(N, N), &matrix));
    check(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(N), &product));

    check(gpucl_kernel_create(gpu, GPUCL_JS(function () { return this.thread.x <= this.thread.y; }), &fill));
    check(gpucl_kernel_set_output(fill, GPUCL_EXTENT(N, N)));
    check(gpucl_kernel_create(gpu, GPUCL_JS(function (a) { return a[this.thread.x]; }), &sum));
    check(gpucl_kernel_set_output(sum, GPUCL_EXTENT(N)));
    check(gpucl_kernel_set_reduction(sum, "result", GPUCL_REDUCE_SUM));

    check(gpucl_kernel_enqueue(fill, GPUCL_NO_ARGS, GPUCL_INTO(matrix)));
    multiply(gpu, matrix, vector, product);
    check(gpucl_kernel_run(sum, GPUCL_ARGS(GPUCL_ARRAY(product)), GPUCL_OUTS(&total)));
    check(gpucl_array_read(total, &got, sizeof got));
    CLBlastClearCache();
    gpucl_context_destroy(gpu);

    printf("the first %d triangular numbers add up to %.0f\n", N, got);
    return verdict("error against the formula", fabs(got - N * (N + 1) * (N + 2) / 6.0), 0);
}
