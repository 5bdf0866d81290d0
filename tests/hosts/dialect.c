/* Runs every `STRIDE`th of the dialect's cases:  dialect MODE STRIDE FILE... */
#include "dialect/cases.h"
#include "hosts/expect.h"

int main(int argc, char **argv)
{
    gpucl_context *context;
    gpucl_mode mode;
    int stride = argc > 3 ? (int)strtol(argv[2], NULL, 10) : 0;

    REQUIRE(stride > 0, "usage: dialect MODE STRIDE FILE...");
    REQUIRE_OK(gpucl_mode_from_name(argv[1], &mode));
    REQUIRE_OK(gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context));
    for (int i = 3; i < argc; i++)
        EXPECT(run_cases(context, argv[i], stride), "%s fails", argv[i]);
    gpucl_context_destroy(context);
    return failure_count > 0;
}
