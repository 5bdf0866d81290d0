/* The form in which some of the cells leave a reduced output, so that it can be combined with the others'.
 *
 * Mostly that is the output's own form, dense. A float16 sum is left in float32. Where the output's element
 * would not say enough, each slot is marked: it holds a value, and then a mark that is 0 if no cell gave one.
 * A search's value is its key, and its mark is one more than its order. The mark is in digits, the lowest
 * first, which any key's type holds exactly. */
#ifndef GPUCL_TRANSLATE_PARTIAL_H
#define GPUCL_TRANSLATE_PARTIAL_H

#include "translate/translate.h"

enum {
    MARK_DIGITS = 3,
    MARK_DIGIT_BITS = 24,
    MARK_DIGIT_MASK = (1 << MARK_DIGIT_BITS) - 1,
    MARKED_WIDTH = 1 + MARK_DIGITS
};

/* As the passes see it, with an element for each slot. An output that is not reduced stays as it is. */
plan_output partial_of(const plan_output *whole);

/* Of the array that holds such an output, or any other. A finished plan's layouts are these already. */
array_layout stored_layout(const plan_output *output);

#endif
