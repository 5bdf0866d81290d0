#include "os/float_environment.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef __x86_64__
#include <xmmintrin.h>

/* <fenv.h> saves the whole x87 unit, which takes as long as an enqueue. Few hosts use that unit, so while it
 * is untouched only the SSE unit's register is switched. C libraries also differ on the default: old ones
 * miss that register's bits for denormals, and Windows narrows long double. */
enum { DEFAULT_SSE_REGISTER = 0x1f80, SSE_FLAGS = 0x3f, DEFAULT_X87_CONTROL = 0x37f, X87_FLAGS = 0xff };

typedef struct environment {
    unsigned sse_register;
    bool has_x87;
    uint32_t x87[7];
} environment;

static bool is_x87_touched(void)
{
    uint16_t control, status;

    __asm__ volatile("fnstcw %0\n\tfnstsw %1" : "=m"(control), "=m"(status));
    return control != DEFAULT_X87_CONTROL || (status & X87_FLAGS);
}

static void reset_x87(void)
{
    if (is_x87_touched())
        __asm__ volatile("fninit");
}

static void set_sse_register(unsigned value)
{
    if (_mm_getcsr() != value)
        _mm_setcsr(value);
}

static void save(environment *saved)
{
    saved->sse_register = _mm_getcsr();
    saved->has_x87 = is_x87_touched();
    if (saved->has_x87)
        __asm__ volatile("fnstenv %0" : "=m"(saved->x87));
}

static void restore(const environment *saved)
{
    if (saved->has_x87)
        __asm__ volatile("fldenv %0" : : "m"(saved->x87));
    else
        reset_x87();
    set_sse_register(saved->sse_register);
}

/* The SSE flags are left alone, as they do no harm and writing the register is slow. */
void float_environment_reset(void)
{
    reset_x87();
    set_sse_register(DEFAULT_SSE_REGISTER | (_mm_getcsr() & SSE_FLAGS));
}
#else
#include <fenv.h>

typedef fenv_t environment;

static void save(environment *saved)
{
    fegetenv(saved);
}

static void restore(const environment *saved)
{
    fesetenv(saved);
}

void float_environment_reset(void)
{
    fesetenv(FE_DFL_ENV);
}
#endif

static _Thread_local struct {
    unsigned depth;
    environment saved;
} host;

void float_environment_enter(void)
{
    if (host.depth++)
        return;
    save(&host.saved);
    float_environment_reset();
}

void float_environment_leave(void)
{
    if (--host.depth == 0)
        restore(&host.saved);
}
