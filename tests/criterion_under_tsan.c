/* Criterion maps its shared memory at 0x200000000000 + (rand_r() << 24). Most such addresses are
 * ThreadSanitizer's own, and Criterion then aborts. This rand_r() keeps to a range that programs may use. */
#include <stdlib.h>

enum { FIRST_FREE = 0x350000, FREE_COUNT = 0x5000 };

int rand_r(unsigned *seed)
{
    return FIRST_FREE + (int)(++*seed % FREE_COUNT);
}
