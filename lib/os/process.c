#include "os/process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *environment_text(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

bool environment_switch(const char *name, bool otherwise)
{
    const char *value = environment_text(name);

    return value ? strcmp(value, "0") != 0 : otherwise;
}

int environment_index(const char *name)
{
    const char *value = environment_text(name);
    char *end;

    if (!value)
        return -1;
    long index = strtol(value, &end, 10);
    return *end || index < 0 || index > INT_MAX ? -2 : (int)index;
}
