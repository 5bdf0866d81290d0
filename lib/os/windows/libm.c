/* MinGW's own versions of these are far out for some arguments: its sines lose every digit of a large angle,
 * and its pow() and acosh() lose half near 1. These take their place in gpucl, and call Windows' own. */
#include "os/dynamic_library.h"

#ifdef _WIN32
#include <math.h>
#include <stdatomic.h>
#include <string.h>

static void *find(void *_Atomic *kept, const char *name)
{
    if (!*kept)
        *kept = dynamic_library_find(dynamic_library_open("ucrtbase.dll"), name);
    return *kept;
}

#define FORWARD(type, name, parameters, arguments)                                                           \
    type name parameters                                                                                     \
    {                                                                                                        \
        static void *_Atomic kept;                                                                           \
        void *address = find(&kept, #name);                                                                  \
        type(*function) parameters;                                                                          \
                                                                                                             \
        memcpy(&function, &address, sizeof address);                                                         \
        return function arguments;                                                                           \
    }

#define FORWARD_ALL(type, f)                                                                                 \
    FORWARD(type, sin##f, (type a), (a))                                                                     \
    FORWARD(type, cos##f, (type a), (a))                                                                     \
    FORWARD(type, tan##f, (type a), (a))                                                                     \
    FORWARD(type, acosh##f, (type a), (a))                                                                   \
    FORWARD(type, pow##f, (type a, type b), (a, b))                                                          \
    FORWARD(type, fma##f, (type a, type b, type c), (a, b, c))

FORWARD_ALL(float, f)
FORWARD_ALL(double, )

/* gcc joins a sine and a cosine into a call of these, unless one goes through a pointer. MinGW has all three
 * in one file, so all must be replaced. */
#define SINCOS(type, f)                                                                                      \
    void sincos##f(type angle, type *sine, type *cosine)                                                     \
    {                                                                                                        \
        type (*volatile find_sine)(type) = sin##f;                                                           \
                                                                                                             \
        *sine = find_sine(angle);                                                                            \
        *cosine = cos##f(angle);                                                                             \
    }

SINCOS(float, f)
SINCOS(double, )
SINCOS(long double, l)
#endif
