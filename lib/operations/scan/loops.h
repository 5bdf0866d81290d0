/* The host's loops for one kind of total. host.c includes this once for each, with TOTAL, IDENTITY, COMBINE()
 * and NAMED() defined. Each loop takes `rows` rows of `width` totals, and `to` may be `from`. */

static void NAMED(clear)(void *totals, int64_t width)
{
    for (int64_t x = 0; x < width; x++)
        ((TOTAL *)totals)[x] = IDENTITY;
}

static void NAMED(add_rows)(void *restrict totals, const void *from, int64_t rows, int64_t width)
{
    TOTAL *run = totals;
    const TOTAL *values = from;

    for (int64_t y = 0; y < rows; y++)
        for (int64_t x = 0; x < width; x++)
            run[x] = COMBINE(run[x], values[y * width + x]);
}

/* A single column is added in lanes, which the compiler makes a vector. */
static void NAMED(add)(void *totals, const void *from, int64_t rows, int64_t width)
{
    int64_t in_lanes = width == 1 ? rows - rows % LANES : 0;
    TOTAL lanes[LANES];

    if (in_lanes) {
        NAMED(clear)(lanes, LANES);
        NAMED(add_rows)(lanes, from, rows / LANES, LANES);
        NAMED(add_rows)(totals, lanes, LANES, 1);
    }
    NAMED(add_rows)(totals, (const TOTAL *)from + in_lanes, rows - in_lanes, width);
}

/* No step of a batch waits for the batch before it. */
static TOTAL NAMED(scan_column)(TOTAL *to, const TOTAL *from, int64_t count, TOTAL base, TOTAL run)
{
    int64_t done = 0;

    for (; done + BATCH <= count; done += BATCH) {
        TOTAL start = COMBINE(base, run), batch = IDENTITY;

        for (int i = 0; i < BATCH; i++) {
            batch = COMBINE(batch, from[done + i]);
            to[done + i] = COMBINE(start, batch);
        }
        run = COMBINE(run, batch);
    }
    for (; done < count; done++) {
        run = COMBINE(run, from[done]);
        to[done] = COMBINE(base, run);
    }
    return run;
}

static void NAMED(scan)(void *to, const void *from, int64_t rows, int64_t width, const void *restrict bases,
                        void *restrict runs)
{
    TOTAL *out = to, *run = runs;
    const TOTAL *values = from, *base = bases;

    if (width == 1) {
        *run = NAMED(scan_column)(out, values, rows, *base, *run);
        return;
    }
    for (int64_t y = 0; y < rows; y++) {
        for (int64_t x = 0; x < width; x++) {
            run[x] = COMBINE(run[x], values[y * width + x]);
            out[y * width + x] = COMBINE(base[x], run[x]);
        }
    }
}

static const scan_loops NAMED(loops) = {NAMED(clear), NAMED(add), NAMED(scan)};

#undef TOTAL
#undef IDENTITY
#undef COMBINE
#undef NAMED
