/* Any bytes as a table, whole and by column. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_bytes("input.csv", NULL, "copy.csv", data, size);
    check_bytes("input.txt", "x", "copy.tsv", data, size);
    return 0;
}
