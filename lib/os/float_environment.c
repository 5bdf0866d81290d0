#include "os/float_environment.h"

#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __x86_64__
#include <xmmintrin.h>

/* <fenv.h> saves the whole x87 unit, which takes as long as an enqueue. Few hosts use that unit, so while it
 * is untouched only the SSE unit's register is switched. Old C libraries also miss that register's bits for
 * denormals. */
enum { DEFAULT_SSE_REGISTER = 0x1f80, SSE_FLAGS = 0x3f, DEFAULT_X87_CONTROL = 0x37f, X87_FLAGS = 0xff };

static bool needs_fenv(void)
{
    uint16_t control, status;

    __asm__ volatile("fnstcw %0\n\tfnstsw %1" : "=m"(control), "=m"(status));
    return control != DEFAULT_X87_CONTROL || (status & X87_FLAGS);
}

static unsigned sse_register(void)
{
    return _mm_getcsr();
}

static void set_sse_register(unsigned value)
{
    if (_mm_getcsr() != value)
        _mm_setcsr(value);
}
#else
enum { DEFAULT_SSE_REGISTER, SSE_FLAGS = 0 };

static bool needs_fenv(void)
{
    return true;
}

static unsigned sse_register(void)
{
    return 0;
}

static void set_sse_register(unsigned value)
{
    (void)value;
}
#endif

static _Thread_local struct saved_environment {
    unsigned depth;
    unsigned sse_register;
    bool has_fenv;
    fenv_t fenv;
} host;

/* The SSE flags are left alone, as they do no harm and writing the register is slow. */
void float_environment_reset(void)
{
    if (needs_fenv())
        fesetenv(FE_DFL_ENV);
    set_sse_register(DEFAULT_SSE_REGISTER | (sse_register() & SSE_FLAGS));
}

void float_environment_enter(void)
{
    if (host.depth++)
        return;
    host.sse_register = sse_register();
    host.has_fenv = needs_fenv();
    if (host.has_fenv)
        fegetenv(&host.fenv);
    float_environment_reset();
}

void float_environment_leave(void)
{
    if (--host.depth)
        return;
    if (host.has_fenv)
        fesetenv(&host.fenv);
    else if (needs_fenv())
        fesetenv(FE_DFL_ENV);
    set_sse_register(host.sse_register);
}
