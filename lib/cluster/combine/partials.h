/* Reads and combines the slots of partials on the host, and turns them into the output's elements. */
#ifndef GPUCL_CLUSTER_COMBINE_PARTIALS_H
#define GPUCL_CLUSTER_COMBINE_PARTIALS_H

#include "base/total.h"
#include "cluster/array/distribution.h"
#include "translate/partial.h"

enum { LARGEST_SLOT = MARKED_WIDTH * sizeof(int64_t) };

/* A slot is one number of the output, so a complex element has two. */
typedef struct slot_form {
    reduction kind;
    element_type stored, output;
    bool is_marked;
    size_t size;
    int64_t slot_count, cell_count;
    _Alignas(int64_t) char untouched[LARGEST_SLOT]; /* what a slot holds if no cell adds to it */
} slot_form;

slot_form slot_form_of(const plan_output *whole);

bool slot_is_touched(const slot_form *form, const void *slot);
total slot_total(const slot_form *form, const void *slot);
void slots_add(const slot_form *form, void *sums, const void *terms, int64_t count);

/* Stores what one process would. */
void total_to_element(const slot_form *form, total sum, void *element);

/* Replaces an ordinary array, or this rank's block of a split one, from row-major order. */
gpucl_status write_block(const gpucl_array *output, const void *elements);

#endif
