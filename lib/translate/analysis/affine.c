#include "translate/analysis/affine.h"

#include <math.h>

/* Subscripts are small expressions. These keep a huge one from costing time or stack. */
enum { MAX_DEPTH = 24, MAX_VISITS = 256 };

static const double largest_coefficient = 0x1p53;

static double rough_coefficient(const affine_term *term, double factor)
{
    for (size_t i = 0; i < AFFINE_MAX_SIZES && term->sizes[i]; i++)
        factor *= term->sizes[i]->number;
    return factor;
}

int64_t affine_coefficient(const affine_term *term)
{
    return (int64_t)rough_coefficient(term, (double)term->factor);
}

static bool are_like_terms(const affine_term *a, const affine_term *b)
{
    return a->atom == b->atom && a->sizes[0] == b->sizes[0] && a->sizes[1] == b->sizes[1];
}

bool affine_add_term(affine *sum, affine_term term, int64_t factor)
{
    size_t i = 0;
    while (i < sum->count && !are_like_terms(&sum->terms[i], &term))
        i++;

    double added = (double)term.factor * (double)factor;
    double total = added + (i < sum->count ? (double)sum->terms[i].factor : 0);
    if (fabs(added) >= largest_coefficient || fabs(total) >= largest_coefficient ||
        fabs(rough_coefficient(&term, total)) >= largest_coefficient || i == AFFINE_MAX_TERMS)
        return false;

    term.factor = (int64_t)total;
    sum->count += i == sum->count;
    sum->terms[i] = term.factor ? term : sum->terms[--sum->count];
    return true;
}

static bool multiply_terms(affine_term *product, const affine_term *by)
{
    if (product->atom && by->atom)
        return false;
    if (by->atom)
        product->atom = by->atom;
    for (size_t i = 0; i < AFFINE_MAX_SIZES && by->sizes[i]; i++) {
        ir_op *first = product->sizes[0], *added = by->sizes[i];
        if (product->sizes[1])
            return false;
        bool goes_first = !first || added->id < first->id;
        product->sizes[0] = goes_first ? added : first;
        product->sizes[1] = goes_first ? first : added;
    }
    return true;
}

static bool add_product(affine *sum, const affine *a, const affine *b)
{
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = 0; j < b->count; j++) {
            affine_term product = a->terms[i];
            if (!multiply_terms(&product, &b->terms[j]) || !affine_add_term(sum, product, b->terms[j].factor))
                return false;
        }
    }
    return true;
}

static bool add_multiple(affine *sum, const affine *added, int64_t factor)
{
    for (size_t i = 0; i < added->count; i++)
        if (!affine_add_term(sum, added->terms[i], factor))
            return false;
    return true;
}

static bool is_whole(const ir_op *value)
{
    return ir_is_integer(value->type) || value->type == IR_WHOLE;
}

static void find_form(affine *form, ir_op *value, int depth, int *visits);

static bool take_apart(affine *form, ir_op *value, int depth, int *visits)
{
    affine left, right;

    switch (value->code) {
    case IR_CONST:
        return fabs(value->number) < largest_coefficient &&
               affine_add_term(form, (affine_term){.factor = 1}, (int64_t)value->number);
    case IR_SIZE: return affine_add_term(form, (affine_term){.factor = 1, .sizes = {value}}, 1);
    case IR_CONVERT:
    case IR_NEG:
        if (!is_whole(value->args[0]))
            return false;
        find_form(&left, value->args[0], depth, visits);
        return add_multiple(form, &left, value->code == IR_NEG ? -1 : 1);
    case IR_ADD:
    case IR_SUB:
        find_form(form, value->args[0], depth, visits);
        find_form(&right, value->args[1], depth, visits);
        return add_multiple(form, &right, value->code == IR_SUB ? -1 : 1);
    case IR_MUL:
        find_form(&left, value->args[0], depth, visits);
        find_form(&right, value->args[1], depth, visits);
        return add_product(form, &left, &right);
    default: return false;
    }
}

static void find_form(affine *form, ir_op *value, int depth, int *visits)
{
    form->count = 0;
    if (depth < MAX_DEPTH && ++*visits < MAX_VISITS && take_apart(form, value, depth + 1, visits))
        return;
    form->count = 1;
    form->terms[0] = (affine_term){.factor = 1, .atom = value};
}

affine affine_of(ir_op *value)
{
    affine form;
    int visits = 0;

    find_form(&form, value, 0, &visits);
    return form;
}
