#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/element.h"
#include "operations/keys.h"
#include "sweep.h"

uint64_t next_random(void)
{
    static uint64_t state;
    uint64_t mixed = state += 0x9e3779b97f4a7c15;

    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

bool is_complex(gpucl_type type)
{
    return type == GPUCL_COMPLEX64 || type == GPUCL_COMPLEX128;
}

bool is_real(gpucl_type type)
{
    return type == GPUCL_FLOAT16 || type == GPUCL_FLOAT32 || type == GPUCL_FLOAT64 || is_complex(type);
}

static size_t part_size(gpucl_type type)
{
    return gpucl_type_size(type) >> is_complex(type);
}

long double number_at(gpucl_type type, const void *elements, int64_t index)
{
    size_t size = part_size(type);
    uint64_t bits = load_bits(elements, index, size), sign = (uint64_t)1 << (8 * size - 1);

    if (is_real(type))
        return size == 2   ? half_to_float((uint16_t)bits)
               : size == 4 ? ((const float *)elements)[index]
                           : ((const double *)elements)[index];
    if (type == GPUCL_INT8 || type == GPUCL_INT16 || type == GPUCL_INT32 || type == GPUCL_INT64)
        return (int64_t)((bits ^ sign) - sign);
    return bits;
}

static void put_number(gpucl_type type, void *elements, int64_t index, double number)
{
    size_t size = part_size(type);

    if (!is_real(type))
        store_bits(elements, index, size, (uint64_t)(int64_t)number);
    else if (size == 2)
        ((uint16_t *)elements)[index] = half_from_double(number);
    else if (size == 4)
        ((float *)elements)[index] = (float)number;
    else
        ((double *)elements)[index] = number;
}

static void put_random(gpucl_type type, void *elements, int64_t index, filling filling, uint64_t rarity)
{
    static const double specials[] = {NAN, -NAN, INFINITY, -INFINITY};
    uint64_t bits = next_random(), sign = (uint64_t)1 << (8 * part_size(type) - 1);
    bool is_rare = next_random() % rarity == 0;

    if (type == GPUCL_BOOL)
        put_number(type, elements, index, (double)(bits % 2));
    else if (filling == FILL_ANY || (filling == FILL_CLOSE && is_rare))
        store_bits(elements, index, part_size(type), bits);
    else if (filling == FILL_CLOSE)
        store_bits(elements, index, part_size(type), sign / 2 + bits % 1000);
    else if (filling == FILL_SPECIAL && is_rare && is_real(type))
        put_number(type, elements, index, specials[bits % 4]);
    else if (filling == FILL_SPECIAL && is_rare)
        store_bits(elements, index, part_size(type), (bits % 2 ? sign : 0) - bits / 2 % 2);
    else
        put_number(type, elements, index, (double)(bits % 4) * (bits & 4 ? -1 : 1));
    if (filling != FILL_SPECIAL && isnan(number_at(type, elements, index)))
        put_number(type, elements, index, 1);
}

/* The strided view has its axes in reverse, and takes every other element backwards. */
static gpucl_array *place(const trial *trial, const sample *made)
{
    int64_t strides[3], stride = -2;
    gpucl_array *whole, *view;

    for (size_t i = 0; i < made->rank; stride *= made->shape[i++])
        strides[i] = stride;
    if (trial->placing == PLACE_DENSE) {
        require_ok(gpucl_array_create(trial->context, made->type, made->shape, made->rank, &whole));
        return whole;
    }
    bool is_strided = trial->placing == PLACE_STRIDED;
    require_ok(gpucl_array_create(trial->context, made->type, GPUCL_SHAPE(2 * made->count + 3), &whole));
    require_ok(gpucl_array_view(whole, is_strided ? 2 * made->count : 3, made->shape, made->rank,
                                is_strided ? strides : NULL, &view));
    gpucl_array_release(whole);
    return view;
}

static sample sample_of(gpucl_type type, const int64_t *shape, size_t rank)
{
    sample made = {type, {1, 1, 1}, .count = 1, rank};

    for (size_t i = 0; i < rank; i++)
        made.count *= made.shape[i] = shape[i];
    made.elements = calloc((size_t)made.count + 1, gpucl_type_size(type));
    require(made.elements, "there is no memory");
    return made;
}

sample sample_create(const trial *trial, size_t rank, filling filling)
{
    sample made = sample_of(trial->type, trial->shape, rank);
    uint64_t rarity = 3 + (uint64_t)trial->shape[trial->axis] / 5;

    for (int64_t i = 0; i < made.count << is_complex(made.type); i++)
        put_random(made.type, made.elements, i, filling, rarity);
    made.array = place(trial, &made);
    require_ok(gpucl_array_write(made.array, made.elements, gpucl_array_size(made.array)));
    return made;
}

sample sample_read(gpucl_array *array)
{
    sample made = sample_of(gpucl_array_type(array), gpucl_array_shape(array), gpucl_array_rank(array));

    made.array = array;
    require_ok(gpucl_array_read(array, made.elements, gpucl_array_size(array)));
    return made;
}

void sample_destroy(sample sample)
{
    gpucl_array_release(sample.array);
    free(sample.elements);
}
