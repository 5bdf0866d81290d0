/* Any bytes as a .json file, whole and by key. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_bytes("input.json", NULL, "copy.json", data, size);
    check_bytes("input.json", "x", "copy.json", data, size);
    return 0;
}
