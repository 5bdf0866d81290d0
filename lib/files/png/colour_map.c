#include "files/png/colour_map.h"

#include <math.h>
#include <string.h>

/* Each is lighter than the last, so the order survives grey print and colour blindness. */
static const uint8_t stops[][3] = {
    {48, 12, 84}, {56, 80, 144}, {32, 144, 144}, {104, 200, 96}, {252, 232, 48}};
enum { LAST_STOP = sizeof stops / sizeof *stops - 1 };

value_range find_range(const host_array *array)
{
    value_range range = {INFINITY, -INFINITY};

    for (int64_t i = 0, count = form_count(&array->form); i < count; i++) {
        double value = element_value(array->form.type, array->elements, i);
        if (isfinite(value))
            range = (value_range){fmin(range.least, value), fmax(range.greatest, value)};
    }
    return range.least <= range.greatest ? range : (value_range){0, 0};
}

/* From 0 to 1. The numbers are halved so that their differences cannot overflow. */
static double share_of(value_range range, double value)
{
    double span = range.greatest / 2 - range.least / 2;

    if (isinf(value))
        return value > 0;
    return span > 0 ? (value / 2 - range.least / 2) / span : 0.5;
}

void colour_row(const host_array *array, value_range range, int64_t y, uint8_t *pixels)
{
    int64_t width = array->form.shape[1];

    memset(pixels, 0, 4 * (size_t)width);
    for (int64_t x = 0; x < width; x++, pixels += 4) {
        double value = element_value(array->form.type, array->elements, y * width + x);
        if (isnan(value))
            continue;

        double place = LAST_STOP * share_of(range, value);
        int below = place < LAST_STOP ? (int)place : LAST_STOP - 1;
        for (int channel = 0; channel < 3; channel++) {
            int from = stops[below][channel], to = stops[below + 1][channel];
            pixels[channel] = (uint8_t)lrint(from + (to - from) * (place - below));
        }
        pixels[3] = UINT8_MAX;
    }
}
