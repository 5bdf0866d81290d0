/* Saves the array of one file as another. Usage: convert FROM TO */
#include <stdio.h>

#include <gpucl/files.h>

int main(int argc, char **argv)
{
    gpucl_context *context = NULL;
    gpucl_array *array;
    bool ok = argc == 3 && gpucl_context_create(GPUCL_MODE_FALLBACK, &context) == GPUCL_OK &&
              gpucl_file_load(context, argv[1], &array) == GPUCL_OK &&
              gpucl_file_save(array, argv[2]) == GPUCL_OK;

    if (!ok)
        fprintf(stderr, "%s\n", gpucl_last_error());
    gpucl_context_destroy(context);
    return !ok;
}
