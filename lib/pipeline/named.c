/* Lists of a pipeline's constants, outputs or bounds by name. */
#include <stdlib.h>
#include <string.h>

#include "pipeline/pipeline.h"

static void named_remove(named_value *item)
{
    gpucl_array_release(item->array);
    chain_remove(&item->link);
    free(item);
}

gpucl_status named_add(chain *list, const char *name, gpucl_value value, gpucl_array *array)
{
    named_value *made = malloc(sizeof *made + strlen(name) + 1), *old = named_find(list, name);

    if (!made) {
        gpucl_array_release(array);
        return FAIL_NO_MEMORY();
    }
    made->value = value;
    made->array = array;
    memcpy(made->name, name, strlen(name) + 1);
    chain_append(list, &made->link);
    if (old)
        named_remove(old);
    return GPUCL_OK;
}

named_value *named_find(const chain *list, const char *name)
{
    CHAIN_EACH (node, list)
        if (strcmp(CHAIN_ITEM(node, named_value)->name, name) == 0)
            return CHAIN_ITEM(node, named_value);
    return NULL;
}

void named_clear(chain *list)
{
    CHAIN_EACH (node, list)
        named_remove(CHAIN_ITEM(node, named_value));
}

gpucl_status array_alias(gpucl_array *array, gpucl_array **alias)
{
    return gpucl_array_view(array, 0, gpucl_array_shape(array), gpucl_array_rank(array),
                            gpucl_array_strides(array), alias);
}
