/* Uses of the header's macros, compiled as C and as C++. With WRONG defined, it adds that one use. */
#include <gpucl/gpucl.h>

struct point {
    float x, y;
};
struct opaque;

struct host {
    float floats[4], float_rows[2][2], float_planes[2][2][2];
    double doubles[4], double_rows[2][2];
    const double *const_doubles;
    const float *const_floats;
    int32_t ints[4];
    uint32_t unsigneds[4];
    int64_t longs[4];
    uint8_t bytes[4], pixels[1][1][4];
    bool truths[4];
    char *text;
    void *untyped;
    const void *const_untyped;
    struct point points[2];
    struct opaque *opaque;
};

gpucl_status use_sugar(gpucl_kernel *kernel, struct host *host);

gpucl_status use_sugar(gpucl_kernel *kernel, struct host *host)
{
    gpucl_array *result = NULL;

#ifdef WRONG
    WRONG;
#endif
    gpucl_kernel_build(kernel,
                       GPUCL_ARGS(GPUCL_F32(host->floats, 4), GPUCL_F32(host->float_rows, 2, 2),
                                  GPUCL_F32(host->float_planes, 2, 2, 2),
                                  GPUCL_F32(host->const_floats + 1, 4), GPUCL_F32(host->points, 2, 2),
                                  GPUCL_F32(host->untyped, 4), GPUCL_F32(host->const_untyped, 4),
                                  GPUCL_F32(host->text, 4), GPUCL_F32(host->opaque, 4), GPUCL_F32(NULL, 4)));
    gpucl_kernel_build(kernel, GPUCL_ARGS(GPUCL_F64(host->doubles, 4), GPUCL_F64(host->double_rows, 2, 2),
                                          GPUCL_F64(host->const_doubles, 4), GPUCL_I32(host->ints, 4),
                                          GPUCL_I32(host->unsigneds, 4), GPUCL_U8(host->bytes, 4),
                                          GPUCL_U8(host->pixels, 1, 1, 4), GPUCL_U8(host->truths, 4),
                                          GPUCL_U8("text", 4)));
    gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(NULL));
    gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result, NULL));
    return gpucl_kernel_enqueue(kernel, GPUCL_NO_ARGS, GPUCL_INTO(result, result));
}
