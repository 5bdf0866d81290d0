#include "translate/analysis/ranges/linear.h"

#include "translate/analysis/ranges/interval.h"

static bool add_exactly(double *sum, double a, double b)
{
    *sum += a * b;
    return fabs(a * b) < EXACT_F64 && fabs(*sum) < EXACT_F64;
}

bool linear_add(linear *sum, const linear *added, double factor)
{
    for (size_t j = 0; j < added->count && factor != 0; j++) {
        size_t i = 0;
        while (i < sum->count && sum->terms[i].atom != added->terms[j].atom)
            i++;
        if (i == LINEAR_MAX_TERMS)
            return false;
        if (i == sum->count)
            sum->terms[sum->count++] = (linear_term){added->terms[j].atom, 0};
        if (!add_exactly(&sum->terms[i].factor, added->terms[j].factor, factor))
            return false;
        if (sum->terms[i].factor == 0)
            sum->terms[i] = sum->terms[--sum->count];
    }
    return add_exactly(&sum->constant, added->constant, factor);
}

double linear_factor(const linear *form, const ir_op *atom)
{
    for (size_t i = 0; i < form->count; i++)
        if (form->terms[i].atom == atom)
            return form->terms[i].factor;
    return 0;
}

double linear_remove_thread(linear *form, int axis)
{
    for (size_t i = 0; i < form->count; i++) {
        linear_term term = form->terms[i];
        if (term.atom->code == IR_THREAD && term.atom->integer == axis) {
            form->terms[i] = form->terms[--form->count];
            return term.factor;
        }
    }
    return 0;
}
