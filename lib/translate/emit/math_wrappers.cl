/* Ways to call a function, each for one operand and for two. These are templates: see templates.h. */

//: call_unary
/* The one copy of a function that is called too often to inline. */
NOINLINE REAL gpucl_call_unary<FUNCTION>(REAL x)
{
    return gpucl_FUNCTION(x);
}

//: call_binary
NOINLINE REAL gpucl_call_binary<FUNCTION>(REAL a, REAL b)
{
    return gpucl_FUNCTION(a, b);
}

//: call_generator
NOINLINE REAL gpucl_call_generator<FUNCTION>(long_N cell, int_N draw, long seed, int run)
{
    return gpucl_FUNCTION(cell, draw, seed, run);
}

//: by_lane_unary
/* The driver's scalar built-in, in each lane. */
INLINE REAL gpucl_by_lane_unary<FUNCTION>(REAL x)
{
    return EACH(FUNCTION(x.LANE));
}

//: by_lane_binary
INLINE REAL gpucl_by_lane_binary<FUNCTION>(REAL a, REAL b)
{
    return EACH(FUNCTION(a.LANE, b.LANE));
}

//: slow_unary vector
/* The driver's scalar built-in, in each lane, compiled once for all lanes and all callers. */
NOINLINE REAL gpucl_slow_unary<FUNCTION>(REAL x)
{
    return EACH(gpucl_slow_unary<FUNCTION>(x.LANE));
}

//: slow_unary
NOINLINE REAL gpucl_slow_unary<FUNCTION>(REAL x)
{
    return FUNCTION(x);
}

//: slow_binary vector
NOINLINE REAL gpucl_slow_binary<FUNCTION>(REAL a, REAL b)
{
    return EACH(gpucl_slow_binary<FUNCTION>(a.LANE, b.LANE));
}

//: slow_binary
NOINLINE REAL gpucl_slow_binary<FUNCTION>(REAL a, REAL b)
{
    return FUNCTION(a, b);
}
