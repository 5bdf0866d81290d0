/* Any bytes as a .npy file. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_bytes("input.npy", NULL, "copy.npy", data, size);
    return 0;
}
