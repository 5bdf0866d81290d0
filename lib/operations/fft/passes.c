#include "operations/fft/passes.h"

#include <stdlib.h>

#include "runtime/array/layout.h"

enum { SHORTEST_SPLIT = 64 }; /* below this a second pass costs more than idle lanes do */

/* How one axis is transformed. */
typedef struct axis_method {
    int axis;
    bool is_convolution;
    fft_factors factors; /* a pass's length each */
} axis_method;

/* Where a pass reads or writes. */
typedef struct place {
    fft_buffer buffer;
    element_type element;
    bool is_complex;
    int64_t strides[MAX_RANK];
} place;

typedef struct decomposer {
    arena *arena;
    fft_limits limits;
    int rank;
    int64_t shape[MAX_RANK], element_count;
    fft_passes passes;
} decomposer;

int64_t fft_product(const fft_factors *factors)
{
    int64_t product = 1;

    for (int i = 0; i < factors->count; i++)
        product *= factors->values[i];
    return product;
}

int64_t fft_line_count(const fft_pass *pass)
{
    int64_t count = 1;

    for (int i = 0; i < pass->batch_rank; i++)
        count *= pass->batch[i].count;
    return count;
}

static bool has_only_small_primes(int64_t length)
{
    for (int prime = 2; prime <= FFT_LARGEST_PRIME; prime++)
        while (length % prime == 0)
            length /= prime;
    return length == 1;
}

/* A convolution needs 2n - 1 elements. Powers of two are the cheapest, so its odd part is kept small. */
static int64_t convolution_length(int64_t length)
{
    static const int odd_parts[] = {1, 3, 5, 7, 9, 15, 25};
    int64_t best = INT64_MAX;

    for (size_t i = 0; i < sizeof odd_parts / sizeof *odd_parts; i++) {
        int64_t padded = odd_parts[i];

        while (padded < 2 * length - 1)
            padded *= 2;
        if (padded < best)
            best = padded;
    }
    return best;
}

static bool is_prime(int number)
{
    for (int divisor = 2; divisor < number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

/* Deals the primes out, largest first, each to the factor with the most room. Fails if one overflows. */
static bool deal_primes(int64_t length, int longest, int longest_last, fft_factors *factors)
{
    int last = factors->count - 1;

    for (int i = 0; i <= last; i++)
        factors->values[i] = 1;
    for (int prime = FFT_LARGEST_PRIME; prime >= 2; prime--) {
        for (; length % prime == 0 && is_prime(prime); length /= prime) {
            int chosen = 0;
            double most_room = 0;

            for (int i = 0; i <= last; i++) {
                double room = (double)(i == last ? longest_last : longest) / factors->values[i];

                if (room > most_room) {
                    most_room = room;
                    chosen = i;
                }
            }
            if (most_room < prime)
                return false;
            factors->values[chosen] *= prime;
        }
    }
    return true;
}

static axis_method choose_method(const decomposer *self, int axis)
{
    int64_t length = self->shape[axis], inner = 1;
    axis_method method = {.axis = axis, .is_convolution = !has_only_small_primes(length)};
    int64_t padded = method.is_convolution ? convolution_length(length) : length;

    for (int i = axis + 1; i < self->rank; i++)
        inner *= self->shape[i];
    int longest = self->limits.longest_column;
    int longest_alone = inner == 1 ? self->limits.longest_row : longest;
    bool needs_lines = self->element_count / length < self->limits.fewest_lines && padded >= SHORTEST_SPLIT;

    if (padded <= longest_alone && !needs_lines) {
        method.factors = (fft_factors){1, {(int)padded}};
        return method;
    }
    /* Only a convolution's last factor has adjacent elements. It must leave enough lines. */
    bool has_long_last = method.is_convolution && padded / longest_alone >= self->limits.fewest_lines;
    for (method.factors.count = 2; method.factors.count <= FFT_MAX_FACTORS; method.factors.count++)
        if (deal_primes(padded, longest, has_long_last ? longest_alone : longest, &method.factors))
            return method;
    arena_fail(self->arena, ARENA_UNSUPPORTED, "a length of %lld is too long for this device's FFT",
               (long long)length);
}

/* A row-major buffer of the array's shape, but with `length` along `axis`. */
static place dense_place(decomposer *self, fft_buffer buffer, int axis, int64_t length)
{
    place place = {buffer, self->passes.is_double ? ELEMENT_F64 : ELEMENT_F32, true, {0}};
    int64_t stride = 1;

    for (int i = self->rank - 1; i >= 0; i--) {
        place.strides[i] = stride;
        stride *= i == axis ? length : self->shape[i];
    }
    if (stride > self->passes.lengths[buffer])
        self->passes.lengths[buffer] = stride;
    return place;
}

static void add_batch_axis(fft_pass *pass, fft_axis axis)
{
    if (axis.count > 1)
        pass->batch[pass->batch_rank++] = axis;
}

static void add_column_axis(fft_pass *pass, fft_axis axis)
{
    if (axis.count > 1)
        pass->column_axis = pass->batch_rank;
    pass->columns = axis.count;
    add_batch_axis(pass, axis);
}

/* A pass whose batch is the array's other axes, or all of them if `axis` is -1. */
static fft_pass begin_pass(const decomposer *self, int axis, const place *from, const place *to)
{
    fft_pass pass = {.from = from->buffer,
                     .to = to->buffer,
                     .element = from->element,
                     .is_complex = from->is_complex,
                     .column_axis = -1,
                     .columns = 1,
                     .axis_length = axis < 0 ? 1 : self->shape[axis]};

    for (int i = 0; i < self->rank; i++)
        if (i != axis)
            add_batch_axis(&pass, (fft_axis){self->shape[i], from->strides[i], to->strides[i]});
    return pass;
}

/* Neighbouring lines should be neighbours in memory: where they are read, unless each is read as a row. */
static void sort_batch(fft_pass *pass)
{
    bool reads_rows = true;

    for (int i = 0; i < pass->batch_rank; i++)
        reads_rows &= pass->line.count > 1 && llabs(pass->line.in_stride) <= llabs(pass->batch[i].in_stride);
    for (int i = 1; i < pass->batch_rank; i++) {
        for (int j = i; j > 0; j--) {
            fft_axis a = pass->batch[j - 1], b = pass->batch[j];

            if (reads_rows ? a.out_stride <= b.out_stride : llabs(a.in_stride) <= llabs(b.in_stride))
                break;
            pass->batch[j - 1] = b;
            pass->batch[j] = a;
            if (pass->column_axis == j || pass->column_axis == j - 1)
                pass->column_axis = 2 * j - 1 - pass->column_axis;
        }
    }
}

static void merge_batch(fft_pass *pass)
{
    int last = 0, column_axis = pass->column_axis;

    for (int i = 1; i < pass->batch_rank; i++) {
        fft_axis *inner = &pass->batch[last], outer = pass->batch[i];

        if (column_axis != i && column_axis != i - 1 && outer.in_stride == inner->count * inner->in_stride &&
            outer.out_stride == inner->count * inner->out_stride)
            inner->count *= outer.count;
        else
            pass->batch[++last] = outer;
        if (column_axis == i)
            pass->column_axis = last;
    }
    pass->batch_rank = last + 1;
}

static void end_pass(decomposer *self, fft_pass *pass)
{
    if (pass->batch_rank == 0)
        pass->batch[pass->batch_rank++] = (fft_axis){1, 0, 0};
    sort_batch(pass);
    merge_batch(pass);
    LIST_PUSH(self->arena, self->passes.list, *pass);
}

/* The first pass reverses the order of the factors as it writes, so that the others can work in place. */
static void add_direct_passes(decomposer *self, const axis_method *method, const place *from, const place *to)
{
    const fft_factors *factors = &method->factors;
    int axis = method->axis;
    int64_t length = self->shape[axis], in = from->strides[axis], out = to->strides[axis];
    int64_t done = factors->values[0];
    fft_pass pass = begin_pass(self, axis, from, to);

    pass.line = (fft_axis){done, length / done * in, out};
    for (int i = 1; i < factors->count; i++) {
        int factor = factors->values[i];

        add_batch_axis(&pass, (fft_axis){factor, length / done / factor * in, done * out});
        done *= factor;
    }
    pass.begins_axis = true;
    pass.ends_axis = factors->count == 1;
    end_pass(self, &pass);

    done = factors->values[0];
    for (int i = 1; i < factors->count; i++) {
        pass = begin_pass(self, axis, to, to);
        pass.line = (fft_axis){factors->values[i], done * out, done * out};
        add_column_axis(&pass, (fft_axis){done, out, out});
        done *= factors->values[i];
        add_batch_axis(&pass, (fft_axis){length / done, done * out, done * out});
        pass.twiddles_in = true;
        pass.ends_axis = i == factors->count - 1;
        end_pass(self, &pass);
    }
}

/* The pass over one factor of a line that keeps its order. Its spectrum comes out with the digits reversed,
 * which a convolution does not mind. */
static fft_pass unordered_pass(const decomposer *self, const axis_method *method, int factor,
                               const place *from, const place *to)
{
    int64_t in = from->strides[method->axis], out = to->strides[method->axis];
    int64_t length = method->factors.values[factor], inner = 1;
    fft_pass pass = begin_pass(self, method->axis, from, to);

    for (int i = factor + 1; i < method->factors.count; i++)
        inner *= method->factors.values[i];
    fft_axis rows = {fft_product(&method->factors) / length / inner, length * inner * in,
                     length * inner * out};
    pass.line = (fft_axis){length, inner * in, inner * out};
    pass.factors = method->factors;
    if (factor == method->factors.count - 1) {
        add_column_axis(&pass, rows);
    } else {
        add_column_axis(&pass, (fft_axis){inner, in, out});
        add_batch_axis(&pass, rows);
    }
    return pass;
}

/* Goes down the factors and up again. The last factor's one pass transforms, filters and transforms back. */
static void add_convolution_passes(decomposer *self, const axis_method *method, const place *from,
                                   const place *to)
{
    int last = method->factors.count - 1;
    place padded = last ? dense_place(self, FFT_PADDED, method->axis, fft_product(&method->factors)) : *to;

    for (int step = -last; step <= last; step++) {
        fft_pass pass = unordered_pass(self, method, last - abs(step), step == -last ? from : &padded,
                                       step == last ? to : &padded);

        pass.begins_axis = pass.chirps_in = step == -last;
        pass.twiddles_out = step < 0;
        pass.convolves = step == 0;
        pass.twiddles_in = step > 0;
        pass.ends_axis = pass.chirps_out = step == last;
        end_pass(self, &pass);
    }
}

static bool works_in_place(const axis_method *method)
{
    return method->is_convolution || method->factors.count == 1;
}

static place read_input(decomposer *self, const array_layout *input)
{
    place place = {FFT_INPUT, input->element, input->is_complex, {0}};

    self->rank = layout_user_rank(input);
    self->element_count = 1;
    for (int i = 0; i < self->rank; i++) {
        self->shape[i] = input->shape[i];
        self->element_count *= input->shape[i];
        place.strides[i] = input->strides[i] / (input->is_complex ? 2 : 1);
    }
    return place;
}

/* Lines of one element are only converted. */
static void add_conversion(decomposer *self, const place *from)
{
    place to = dense_place(self, FFT_OUTPUT, -1, 0);
    fft_pass pass = begin_pass(self, -1, from, &to);

    pass.line = (fft_axis){1, 0, 0};
    end_pass(self, &pass);
}

fft_passes fft_decompose(arena *arena, const array_layout *input, const int *axes, size_t axis_count,
                         fft_limits limits)
{
    decomposer self = {.arena = arena, .limits = limits, .passes.is_double = input->element == ELEMENT_F64};
    place from = read_input(&self, input);
    LIST(axis_method) methods = {0};
    size_t moves_left = 0;

    /* The axes that need a second buffer go first, so that one of them can use the input as that. */
    for (int in_place = 0; in_place <= 1; in_place++) {
        for (size_t i = 0; i < axis_count; i++) {
            axis_method method = choose_method(&self, axes[i]);

            if (self.shape[axes[i]] > 1 && works_in_place(&method) == in_place) {
                LIST_PUSH(arena, methods, method);
                moves_left += !in_place;
            }
        }
    }
    if (methods.count == 0)
        add_conversion(&self, &from);
    for (size_t i = 0; i < methods.count; i++) {
        const axis_method *method = &methods.items[i];

        moves_left -= !works_in_place(method);
        place to = dense_place(&self, moves_left % 2 ? FFT_SPARE : FFT_OUTPUT, -1, 0);
        if (method->is_convolution)
            add_convolution_passes(&self, method, &from, &to);
        else
            add_direct_passes(&self, method, &from, &to);
        from = to;
    }
    return self.passes;
}

fft_passes fft_decompose_filter(arena *arena, const fft_factors *factors)
{
    decomposer self = {.arena = arena, .rank = 1, .shape = {fft_product(factors)}, .passes.is_double = true};
    axis_method method = {.factors = *factors};
    place line = dense_place(&self, FFT_OUTPUT, -1, 0);

    for (int i = 0; i < factors->count; i++) {
        fft_pass pass = unordered_pass(&self, &method, i, &line, &line);

        pass.twiddles_out = i < factors->count - 1;
        end_pass(&self, &pass);
    }
    return self.passes;
}
