/* A list of bounds modes as one number. Each digit is a mode plus 1, and the lowest is the innermost axis's.
 */
#include "pipeline/pipeline.h"

enum { BASE = GPUCL_BOUNDS_MIRROR + 2 };

packed_bounds bounds_pack(const gpucl_bounds *modes, size_t count)
{
    packed_bounds packed = 0;

    while (count-- > 0)
        packed = packed * BASE + (packed_bounds)modes[count] + 1;
    return packed;
}

size_t bounds_unpack(packed_bounds packed, gpucl_bounds modes[MAX_RANK])
{
    size_t count = 0;

    for (; packed; packed /= BASE)
        modes[count++] = (gpucl_bounds)(packed % BASE - 1);
    return count;
}
