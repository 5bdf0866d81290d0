#include "operations/fft/gpu/butterfly.h"

#include <string.h>

#include "operations/fft/roots.h"

typedef struct writer {
    text *out;
    bool is_double;
    unit_roots roots; /* of the whole butterfly */
} writer;

const char *fft_literal(arena *arena, long double number, bool is_double)
{
    text out = {.arena = arena};

    text_add_number(&out, is_double ? (double)number : (float)number, !is_double);
    text_add(&out, "%s%s", strpbrk(text_string(&out), ".e") ? "" : ".0", is_double ? "" : "f");
    return text_string(&out);
}

static const char *literal(const writer *self, long double number)
{
    return fft_literal(self->out->arena, number, self->is_double);
}

static unit_root root_of(const writer *self, int power, int order)
{
    return unit_root_at(&self->roots, power % order * (self->roots.order / order));
}

static void write_twiddle(const writer *self, int name, int power, int order)
{
    unit_root root = root_of(self, power, order);

    if (4 * power == order)
        text_add(self->out, "    x%d = times_minus_i(x%d);\n", name, name);
    else if (power > 0)
        text_add(self->out, "    x%d = times(x%d, (pair)(%s, %s));\n", name, name, literal(self, root.re),
                 literal(self, root.im));
}

/* Elements j and count - j meet conjugate roots, so their sum takes the cosine and their difference the sine.
 */
static void write_odd_prime(const writer *self, const int *names, int count)
{
    text *out = self->out;

    text_add(out, "    {\n");
    for (int j = 1; j <= count / 2; j++)
        text_add(out, "        pair s%d = x%d + x%d, d%d = x%d - x%d;\n", j, names[j], names[count - j], j,
                 names[j], names[count - j]);
    for (int k = 1; k <= count / 2; k++) {
        text_add(out, "        x%d = x%d", names[k], names[0]);
        for (int j = 1; j <= count / 2; j++)
            text_add(out, " + s%d * %s", j, literal(self, root_of(self, j * k, count).re));
        text_add(out, ";\n        x%d = times_minus_i(", names[count - k]);
        for (int j = 1; j <= count / 2; j++)
            text_add(out, "%sd%d * %s", j > 1 ? " + " : "", j,
                     literal(self, -root_of(self, j * k, count).im));
        text_add(out, ");\n        SUM_AND_DIFFERENCE(x%d, x%d);\n", names[k], names[count - k]);
    }
    for (int j = 1; j <= count / 2; j++)
        text_add(out, "        x%d += s%d;\n", names[0], j);
    text_add(out, "    }\n");
}

/* Fours come first, since their own twiddles are free. */
static int first_factor(int count)
{
    int factor = 2;

    if (count % 4 == 0 && count > 4)
        return 4;
    while (count % factor)
        factor++;
    return factor;
}

/* Transforms the variables of these numbers. On return, `names` lists them in the order of the spectrum. */
static void write_transform(const writer *self, int *names, int count)
{
    int rows = first_factor(count), columns = count / rows;
    int grid[FFT_LARGEST_RADIX][FFT_LARGEST_RADIX];

    if (count == 2) {
        text_add(self->out, "    SUM_AND_DIFFERENCE(x%d, x%d);\n", names[0], names[1]);
        return;
    }
    if (columns == 1) {
        write_odd_prime(self, names, count);
        return;
    }
    for (int column = 0; column < columns; column++) {
        int line[FFT_LARGEST_RADIX] = {0};

        for (int row = 0; row < rows; row++)
            line[row] = names[row * columns + column];
        write_transform(self, line, rows);
        for (int row = 0; row < rows; row++) {
            write_twiddle(self, line[row], row * column, count);
            grid[row][column] = line[row];
        }
    }
    for (int row = 0; row < rows; row++) {
        write_transform(self, grid[row], columns);
        for (int column = 0; column < columns; column++)
            names[column * rows + row] = grid[row][column];
    }
}

void fft_write_butterfly(text *out, int radix, bool is_double)
{
    writer self = {out, is_double, unit_roots_create(out->arena, radix)};
    int names[FFT_LARGEST_RADIX] = {0};

    text_add(out, "\nINLINE void butterfly_%d(pair *v)\n{\n", radix);
    for (int i = 0; i < radix; i++) {
        names[i] = i;
        text_add(out, "    pair x%d = v[%d];\n", i, i);
    }
    if (radix > 1)
        write_transform(&self, names, radix);
    for (int i = 0; i < radix; i++)
        text_add(out, "    v[%d] = x%d;\n", i, names[i]);
    text_add(out, "}\n");
}
