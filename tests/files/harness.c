#include "harness.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

gpucl_context *context;
static char folder[] = P_tmpdir "/gpucl-files-XXXXXX";

void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    OK(gpucl_context_create(GPUCL_MODE_FALLBACK, &context));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void leave_folder(void)
{
    gpucl_context_destroy(context);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

void write_text(const char *path, const char *text)
{
    char name[64];

    snprintf(name, sizeof name, "%.*s", (int)strcspn(path, ":"), path);
    FILE *file = fopen(name, "wb");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

const char *loaded_text(const char *path)
{
    static char text[1024];
    gpucl_array *array;
    size_t length = 0;

    if (gpucl_file_load(context, path, &array) != GPUCL_OK)
        return gpucl_last_error();
    OK(gpucl_file_save(array, "loaded.json"));
    gpucl_array_release(array);

    FILE *file = fopen("loaded.json", "rb");
    cr_assert(file);
    for (int c; length + 1 < sizeof text && (c = fgetc(file)) != EOF;)
        if (c != ' ' && c != '\n')
            text[length++] = (char)c;
    text[length] = '\0';
    fclose(file);
    return text;
}
