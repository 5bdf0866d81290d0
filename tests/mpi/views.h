/* The public API makes no views of split arrays with strides of any kind, so this goes behind it. */
#ifndef GPUCL_TESTS_VIEWS_H
#define GPUCL_TESTS_VIEWS_H

#include <gpucl/mpi.h>

/* Collective: reads what gpucl_array_view() would give, to every rank. */
gpucl_status read_split_view(gpucl_mpi_array *array, int64_t offset, const int64_t *shape, size_t rank,
                             const int64_t *strides, void *out);

#endif
