/* What a C caller can do and the command cannot. */
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

TestSuite(api, .init = enter_folder, .fini = leave_folder);

static const char *const paths[] = {"a.npy", "a.npz", "a.json", "a.csv", "a.tsv", "a.txt", "a.dat",
#ifdef HAS_HDF5
                                    "a.h5",  "a.nc"
#endif
};
enum { PATH_COUNT = sizeof paths / sizeof *paths };

static gpucl_array *sample(void)
{
    gpucl_value value;

    OK(gpucl_file_load_value(context, "[[1, 2, 3], [4, 5, 6.5]]", GPUCL_FLOAT32, &value));
    return (gpucl_array *)value.data;
}

Test(api, a_view_is_saved_in_its_own_order)
{
    gpucl_array *transposed;

    OK(gpucl_array_view(sample(), 0, (int64_t[]){3, 2}, 2, (int64_t[]){1, 3}, &transposed));
    for (size_t i = 0; i < PATH_COUNT; i++) {
        OK(gpucl_file_save(transposed, paths[i]));
        cr_expect_str_eq(loaded_text(paths[i]), "[[1,4],[2,5],[3,6.5]]", "%s", paths[i]);
    }
}

Test(api, arrays_that_share_memory_are_saved_together)
{
    gpucl_array *arrays[2] = {sample()};
    const char *keys[] = {"result", "row"};

    OK(gpucl_array_view(arrays[0], 3, (int64_t[]){3}, 1, NULL, &arrays[1]));
    OK(gpucl_file_save_all(arrays, keys, 2, "a.npz"));
    OK(gpucl_file_save_all(arrays, keys, 2, "a.csv"));
    cr_expect_str_eq(loaded_text("a.npz:row"), "[4,5,6.5]");
    cr_expect_str_eq(loaded_text("a.row.csv"), "[4,5,6.5]");
    cr_expect_str_eq(loaded_text("a.csv"), "[[1,2,3],[4,5,6.5]]");
}

static void *save_and_load(void *path)
{
    gpucl_array *array = NULL, *again = NULL;
    bool ok = gpucl_array_create(context, GPUCL_FLOAT64, (int64_t[]){5, 3}, 2, &array) == GPUCL_OK;

    for (int i = 0; ok && i < 20; i++)
        ok = gpucl_file_save(array, path) == GPUCL_OK && gpucl_file_load(context, path, &again) == GPUCL_OK &&
             gpucl_array_size(again) == gpucl_array_size(array);
    return ok ? path : NULL;
}

Test(api, threads_save_and_load_at_once)
{
    pthread_t threads[PATH_COUNT];

    for (size_t i = 0; i < PATH_COUNT; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, save_and_load, (void *)paths[i]), 0);
    for (size_t i = 0; i < PATH_COUNT; i++) {
        void *result;
        pthread_join(threads[i], &result);
        cr_expect_eq(result, paths[i], "%s", paths[i]);
    }
}

Test(api, json_files)
{
    write_text("a.json", "\xEF\xBB\xBF{\"u2\": [1, NaN],\r\n \"on\": true, \"note\": \"a \\\" 5\"}\r\n");
    cr_expect_str_eq(loaded_text("a.json:u2"), "[1,NaN]");
    cr_expect_str_eq(loaded_text("a.json:on"), "true");
    cr_expect(strstr(loaded_text("a.json"), "a.json:NAME with one of 'u2', 'on', 'note'"));
    cr_expect(strstr(loaded_text("a.json:note"), "holds a JSON string"));
    write_text("a.json", "[[1, 2],\n [3 4]]");
    cr_expect(strstr(loaded_text("a.json"), "a.json, line 2: this is not JSON"));
    cr_assert_eq(truncate("a.json", 1L << 30), 0);
    cr_expect(strstr(loaded_text("a.json"), "more than 64 MiB"));
}

#ifdef LOCALES
Test(api, the_callers_decimal_comma_changes_nothing)
{
    setenv("LOCPATH", LOCALES, 1);
    cr_assert(setlocale(LC_NUMERIC, "de_DE"));
    unsetenv("LOCPATH"); /* with which glibc's newlocale() leaks */
    write_text("a.csv", "1.5,2.5e-100\n");
    cr_expect_str_eq(loaded_text("a.csv"), "[[1.5,2.5e-100]]");
    cr_expect_str_eq(loaded_text("loaded.json"), "[[1.5,2.5e-100]]");
    cr_expect_str_eq(localeconv()->decimal_point, ",");
}
#endif

Test(api, a_colon_starts_a_part_only_after_an_extension)
{
    cr_expect_eq(gpucl_file_format_of("12:30.npy"), GPUCL_FILE_NPY);
    cr_expect_eq(gpucl_file_format_of("run.dat:1/u.npy"), GPUCL_FILE_NPY);
    cr_expect_eq(gpucl_file_format_of("12:30/RUN.H5:/a:b.csv"), GPUCL_FILE_HDF5);
    cr_expect_eq(gpucl_file_format_of("a.npy.gz"), GPUCL_FILE_UNKNOWN);
    cr_expect_eq(gpucl_file_format_of(NULL), GPUCL_FILE_UNKNOWN);
}

static void expect_refused(gpucl_status status, const char *cause)
{
    cr_expect(status == GPUCL_ERROR_ARGUMENT && strstr(gpucl_last_error(), cause), "%s", gpucl_last_error());
}

Test(api, misuse_is_refused)
{
    gpucl_array *array = sample(), *loaded = array;

    expect_refused(gpucl_file_load(context, "absent.npy", &loaded), "absent.npy: No such file");
    cr_expect_null(loaded);
    expect_refused(gpucl_file_load(NULL, "a.npy", &loaded), "NULL");
    expect_refused(gpucl_file_load(context, "a.xls", &loaded), "does not end in .npy");
    expect_refused(gpucl_file_load(context, "a.npy:u", &loaded), "no part 'u'");
    expect_refused(gpucl_file_save(NULL, "a.npy"), "NULL");
    expect_refused(gpucl_file_save(array, "a.npz:u"), "replaces the whole file");
    expect_refused(
        gpucl_file_save_all((gpucl_array *[]){array, array}, (const char *[]){"u", "u"}, 2, "a.npz"),
        "have the key 'u'");
    expect_refused(gpucl_file_check_path("absent/a.npy", "u"), "cannot write absent/a.u.npy");
    expect_refused(gpucl_file_check_array("a.csv", GPUCL_FLOAT32, (int64_t[]){2, 2, 2}, 3), "at most 2 axes");
    OK(gpucl_file_check_path("a.npz", "u"));
    cr_expect_neq(access("a.npz", F_OK), 0);
}
