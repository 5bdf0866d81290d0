/* Moves a tile between memory and its strips. Part of loops.h. */

enum { PREFETCH_ROWS = 8, PREFETCH_BYTES = 1024, SHORT_ROW_BYTES = 4096 };

INLINE cell *strip_of(const host_tile *tile, int first_line)
{
    return (cell *)tile->workspace + first_line / LANES * strip_cells(&tile->pass->pass);
}

INLINE int lanes_from(int first_line, int lines)
{
    return lines - first_line < LANES ? lines - first_line : LANES;
}

/* How many of the tile's lines have element j within the axis, and not in a convolution's padding. */
INLINE int lines_within_axis(const host_tile *tile, int64_t j)
{
    const fft_pass *pass = &tile->pass->pass;
    int64_t left = pass->axis_length - j * pass->columns - tile->column;

    if (left <= 0)
        return 0;
    return pass->column_axis == 0 && left < tile->lines ? (int)left : tile->lines;
}

/* How many elements of each line can move as a row, if they lie `stride` apart. */
INLINE int64_t row_length(const host_tile *tile, int64_t stride, bool is_padded)
{
    const fft_pass *pass = &tile->pass->pass;

    if (stride != 1 || tile->lines < LANES / 4 || (is_padded && pass->columns > 1))
        return 0;
    return is_padded ? pass->axis_length : pass->line.count;
}

INLINE void prefetch(const char *first, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES)
        __builtin_prefetch(first + offset);
}

/* Goes with the access to the real at `offset` in a lane's row, in a strip whose rows lie `stride` apart. The
 * processor's own prefetcher cannot follow short rows that take turns, so for those this fetches the next
 * strip, in the order of memory. */
INLINE void prefetch_for_row(const real *first, int64_t stride, int64_t lane, int64_t offset)
{
    if (stride > 0 && stride * (int64_t)sizeof(real) <= SHORT_ROW_BYTES)
        __builtin_prefetch(first + (stride + offset + lane) * LANES, 0, 2);
    else
        __builtin_prefetch(first + lane * stride + offset + PREFETCH_BYTES / sizeof(real), 0, 2);
}

INLINE real real_at(element_type element, const void *data, int64_t index)
{
    switch (element) {
    case ELEMENT_F32: return (real)((const float *)data)[index];
    case ELEMENT_F64: return (real)((const double *)data)[index];
    case ELEMENT_F16: return half_to_float(((const uint16_t *)data)[index]);
    case ELEMENT_BOOL: return (real)(((const uint8_t *)data)[index] != 0);
    case ELEMENT_I8: return ((const int8_t *)data)[index];
    case ELEMENT_U8: return ((const uint8_t *)data)[index];
    case ELEMENT_I16: return ((const int16_t *)data)[index];
    case ELEMENT_U16: return ((const uint16_t *)data)[index];
    case ELEMENT_I32: return (real)((const int32_t *)data)[index];
    case ELEMENT_U32: return (real)((const uint32_t *)data)[index];
    case ELEMENT_I64: return (real)((const int64_t *)data)[index];
    case ELEMENT_U64: break;
    }
    return (real)((const uint64_t *)data)[index];
}

INLINE cell read_real_lanes(element_type element, const void *data, int64_t first, int64_t stride, int count)
{
    if (element == REAL_ELEMENT && stride == 1 && count == LANES)
        return (cell){load_vector((const real *)data + first), {0}};

    real re[LANES] = {0};
    for (int lane = 0; lane < count; lane++)
        re[lane] = real_at(element, data, first + lane * stride);
    return (cell){load_vector(re), {0}};
}

/* Reads whole vectors of each line, and transposes them. Returns how many elements that covers. */
INLINE int64_t load_rows(const host_tile *tile, int64_t length, int parts, bool swaps)
{
    int64_t stride = tile->pass->pass.batch[0].in_stride * parts, step = LANES / parts;
    const int *slots = tile->pass->slots;

    length -= length % step;
    for (int line = 0; line < tile->lines; line += LANES) {
        const real *first = (const real *)tile->in + line * stride;
        int count = lanes_from(line, tile->lines);
        cell *strip = strip_of(tile, line);

        for (int64_t j = 0; j < length; j += step) {
            vector rows[LANES];

            UNROLL
            for (int lane = 0; lane < LANES; lane++) {
                rows[lane] = load_vector(first + (lane < count ? lane : 0) * stride + j * parts);
                prefetch_for_row(first, stride, lane, j * parts);
            }
            transpose(rows);
            UNROLL
            for (int64_t i = 0; i < step; i++)
                strip[slots[j + i]] =
                    swapped_if(swaps, (cell){rows[i * parts], parts == 2 ? rows[2 * i + 1] : broadcast(0)});
        }
    }
    return length;
}

/* Reads the elements from `first` on, each across all the lines. */
static void load_columns(const host_tile *tile, int64_t first, bool swaps)
{
    const fft_pass *pass = &tile->pass->pass;
    int64_t stride = pass->line.in_stride, lane_stride = pass->batch[0].in_stride;
    int64_t size = (int64_t)element_size(pass->element) * (pass->is_complex ? 2 : 1);

    for (int64_t j = first; j < pass->line.count; j++) {
        int lines = pass->chirps_in ? lines_within_axis(tile, j) : tile->lines, line = 0;
        int slot = tile->pass->slots[j];

        if (lane_stride == 1 && lines > 0 && j + PREFETCH_ROWS < pass->line.count)
            prefetch((const char *)tile->in + (j + PREFETCH_ROWS) * stride * size, (size_t)(lines * size));
        for (; line < lines; line += LANES) {
            int64_t index = j * stride + line * lane_stride;
            int count = lanes_from(line, lines);
            cell value = pass->is_complex
                             ? read_lanes((const real *)tile->in + 2 * index, lane_stride, count)
                             : read_real_lanes(pass->element, tile->in, index, lane_stride, count);

            strip_of(tile, line)[slot] = swapped_if(swaps, value);
        }
        for (; line < tile->lines; line += LANES)
            strip_of(tile, line)[slot] = (cell){{0}, {0}};
    }
}

static void load_tile(const host_tile *tile)
{
    const fft_pass *pass = &tile->pass->pass;
    int64_t length = row_length(tile, pass->line.in_stride, pass->chirps_in), done = 0;
    bool swaps = tile->is_inverse && pass->begins_axis;

    if (pass->element == REAL_ELEMENT)
        done = pass->is_complex ? load_rows(tile, length, 2, swaps) : load_rows(tile, length, 1, swaps);
    load_columns(tile, done, swaps);
}

INLINE int64_t store_rows(const host_tile *tile, int64_t length, bool swaps, real scale)
{
    int64_t stride = 2 * tile->pass->pass.batch[0].out_stride, step = LANES / 2;

    length -= length % step;
    for (int line = 0; line < tile->lines; line += LANES) {
        real *first = (real *)tile->out + line * stride;
        int count = lanes_from(line, tile->lines);
        const cell *strip = strip_of(tile, line);

        for (int64_t j = 0; j < length; j += step) {
            vector rows[LANES];

            UNROLL
            for (int64_t i = 0; i < step; i++) {
                cell value = swapped_if(swaps, scaled(strip[j + i], scale));

                rows[2 * i] = value.re;
                rows[2 * i + 1] = value.im;
            }
            transpose(rows);
            UNROLL
            for (int lane = 0; lane < LANES; lane++) {
                if (lane < count)
                    store_vector(first + lane * stride + 2 * j, rows[lane]);
                prefetch_for_row(first, stride, lane, 2 * j);
            }
        }
    }
    return length;
}

static void store_tile(const host_tile *tile)
{
    const fft_pass *pass = &tile->pass->pass;
    int64_t stride = pass->line.out_stride, lane_stride = pass->batch[0].out_stride;
    bool swaps = tile->is_inverse && pass->ends_axis;
    real scale = swaps ? (real)(1 / (double)pass->axis_length) : 1;
    real *out = tile->out;

    for (int64_t j = store_rows(tile, row_length(tile, stride, pass->chirps_out), swaps, scale);
         j < pass->line.count; j++) {
        int lines = pass->chirps_out ? lines_within_axis(tile, j) : tile->lines;

        if (lane_stride == 1 && lines > 0 && j + PREFETCH_ROWS < pass->line.count)
            prefetch((const char *)(out + 2 * (j + PREFETCH_ROWS) * stride),
                     (size_t)lines * 2 * sizeof(real));
        for (int line = 0; line < lines; line += LANES)
            write_lanes(out + 2 * (j * stride + line * lane_stride), lane_stride, lanes_from(line, lines),
                        swapped_if(swaps, scaled(strip_of(tile, line)[j], scale)));
    }
}
