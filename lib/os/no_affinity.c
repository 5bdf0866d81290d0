/* Only Linux needs its workers bound. */
#include "os/affinity.h"

#ifndef __linux__
thread_name begin_starting_workers(void)
{
    return (thread_name){{0}};
}

void end_starting_workers(const thread_name *own)
{
    (void)own;
}

void bind_workers(void)
{
}

void unbind_workers(void)
{
}
#endif
