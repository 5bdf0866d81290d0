#include "os/process.h"

#ifdef _WIN32
unsigned fork_count(void)
{
    return 0;
}
#endif
