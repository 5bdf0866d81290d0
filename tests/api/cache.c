/* The cache on disk, sound and damaged. */
#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/harness.h"
#include "os/disk_cache.h"

static const char *folder;

static void use_scratch_cache(void)
{
    folder = scratch_folder();
    setenv("GPUCL_CACHE_DIR", folder, 1);
    setenv("POCL_KERNEL_CACHE", "0", 1); /* or POCL's programs are left to its own cache */
}

TestSuite(cache, .init = use_scratch_cache);

/* The result lasts until the next call. */
static const char *in_folder(const char *name)
{
    static char path[4096];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

/* Also gives the path of the first. */
static size_t count_files(const char *pattern, char first[4096])
{
    glob_t found = {0};
    size_t count = glob(in_folder(pattern), 0, NULL, &found) == 0 ? found.gl_pathc : 0;

    if (count && first)
        snprintf(first, 4096, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

/* Runs a kernel in a new context, and says whether its program came from the cache. */
static bool run_is_cached(const char *text, float expected)
{
    gpucl_context *gpu = open_target(ON_POCL, 0);
    gpucl_kernel *kernel = line_kernel(gpu, 1, text, "cached.js", 1);
    gpucl_array *result;

    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, expected);
    bool is_cached = count_of(kernel, GPUCL_PROGRAMS_LOADED) == 1;
    cr_assert_eq(count_of(kernel, GPUCL_PROGRAMS_BUILT), !is_cached);
    gpucl_context_destroy(gpu);
    return is_cached;
}

static const char five[] = "function () { return 5; }", six[] = "function () { return 6; }";

static void flip_byte(const char *path, off_t offset)
{
    int file = open(path, O_RDWR);
    unsigned char byte;

    cr_assert_eq(pread(file, &byte, 1, offset), 1);
    byte ^= 1;
    cr_assert_eq(pwrite(file, &byte, 1, offset), 1);
    close(file);
}

Test(cache, a_damaged_program_is_built_again)
{
    char path[4096];
    struct stat about;

    cr_assert_not(run_is_cached(five, 5));
    cr_assert(run_is_cached(five, 5));
    cr_assert_eq(count_files("*", path), 1);
    cr_assert_eq(stat(path, &about), 0);

    const off_t places[] = {0, 30, about.st_size / 2, about.st_size - 1};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        flip_byte(path, places[i]);
        cr_assert_not(run_is_cached(five, 5));
        cr_assert_eq(truncate(path, places[i] / 2), 0);
        cr_assert_not(run_is_cached(five, 5));
    }
    cr_assert(run_is_cached(five, 5));
}

Test(cache, pocl_compiles_a_program_once)
{
    unsetenv("POCL_KERNEL_CACHE");
    setenv("POCL_CACHE_DIR", in_folder("pocl"), 1);
    run_is_cached(five, 5);
    cr_assert_eq(count_files("pocl/*/*/*/*/*.so", NULL), 1);
}

Test(cache, a_build_leaves_nothing_for_pocl_to_compile)
{
    unsetenv("POCL_KERNEL_CACHE");
    setenv("POCL_CACHE_DIR", in_folder("pocl"), 1);
    gpucl_context *gpu = open_target(ON_POCL, 0);
    gpucl_kernel *kernel = line_kernel(gpu, 100000, GPUCL_JS(function() { return this.thread.x & 1; }));
    gpucl_array *total;

    OK(gpucl_kernel_set_reduction(kernel, NULL, GPUCL_REDUCE_SUM));
    OK(gpucl_kernel_build(kernel, GPUCL_NO_ARGS));
    size_t compiled = count_files("pocl/*/*/*/*/*.so", NULL);
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&total)));
    HOLDS(total, 50000);
    cr_assert(compiled > 0 && count_files("pocl/*/*/*/*/*.so", NULL) == compiled);
    gpucl_context_destroy(gpu);
}

Test(cache, another_programs_entry_is_not_used)
{
    char of_five[4096], of_six[4096];

    run_is_cached(five, 5);
    count_files("*.gpucl", of_five);
    cr_assert_eq(rename(of_five, in_folder("aside")), 0);
    run_is_cached(six, 6);
    count_files("*.gpucl", of_six);
    cr_assert_eq(rename(in_folder("aside"), of_six), 0);
    cr_assert_not(run_is_cached(six, 6));
}

Test(cache, can_be_moved_turned_off_or_unusable)
{
    char moved[4096];

    setenv("GPUCL_CACHE_DIR", "", 1);
    run_is_cached(five, 5);
    cr_assert_not(run_is_cached(five, 5));

    setenv("GPUCL_CACHE_DIR", in_folder("new/deep"), 1);
    run_is_cached(five, 5);
    snprintf(moved, sizeof moved, "%s", in_folder("moved"));
    cr_assert_eq(rename(in_folder("new/deep"), moved), 0);
    setenv("GPUCL_CACHE_DIR", moved, 1);
    cr_assert(run_is_cached(five, 5));

    close(creat(in_folder("file"), S_IRWXU));
    setenv("GPUCL_CACHE_DIR", in_folder("file/cache"), 1);
    run_is_cached(five, 5);
    cr_assert_not(run_is_cached(five, 5));
}

static bool holds(const char *name)
{
    size_t size;
    void *data = disk_cache_load(folder, &(cache_key){{name}}, &size);
    bool is_held = data;

    free(data);
    return is_held;
}

static void make_old_file(const char *name, off_t size, time_t seconds)
{
    int file = creat(in_folder(name), S_IRWXU);

    cr_assert(ftruncate(file, size) == 0 &&
              futimens(file, (struct timespec[]){{seconds, 0}, {seconds, 0}}) == 0);
    close(file);
}

Test(cache, is_bounded_and_removes_only_its_own_oldest_files)
{
    char name[32];

    make_old_file("notes.txt", 1, 1);
    make_old_file("00000000000000aa.gpucl.killed", 1, 1);
    make_old_file("00000000000000aa.gpucl", DISK_CACHE_MAX_BYTES / 2, 1);
    make_old_file("00000000000000bb.gpucl", DISK_CACHE_MAX_BYTES / 2, 2);
    disk_cache_store(folder, &(cache_key){{"first"}}, "1", 1);
    cr_assert(count_files("*aa.gpucl*", NULL) == 0 && count_files("*bb.gpucl", NULL) == 1);

    for (int i = 0; i < DISK_CACHE_MAX_FILES; i++) {
        snprintf(name, sizeof name, "f%015d.gpucl", i);
        make_old_file(name, 0, 10);
    }
    disk_cache_store(folder, &(cache_key){{"second"}}, "2", 1);
    cr_assert_eq(count_files("*.gpucl", NULL), DISK_CACHE_MAX_FILES);
    cr_assert(holds("first") && holds("second") && count_files("notes.txt", NULL) == 1);
}

Test(cache, a_full_disk_leaves_no_entry)
{
    static const char data[1 << 16];
    struct rlimit limit;

    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof data / 2, limit.rlim_max}), 0);
    disk_cache_store(folder, &(cache_key){{"large"}}, data, sizeof data);
    setrlimit(RLIMIT_FSIZE, &limit);
    cr_assert_eq(count_files("*", NULL), 0);
}

/* Each writer stores its number, repeated that many thousand times. */
static bool rewrite_and_reread(int number)
{
    const cache_key key = {{"contested"}};
    static char data[8000];
    bool is_sound = true;

    memset(data, number, sizeof data);
    for (int i = 0; i < 200 && is_sound; i++) {
        size_t size;

        disk_cache_store(folder, &key, data, (size_t)number * 1000);
        char *found = disk_cache_load(folder, &key, &size);
        is_sound = found && size == (size_t)found[0] * 1000 && found[size - 1] == found[0];
        free(found);
    }
    return is_sound;
}

Test(cache, processes_never_see_each_other_half_done)
{
    int status;

    for (int number = 1; number <= 6; number++)
        if (fork() == 0)
            _exit(!rewrite_and_reread(number));
    for (int number = 1; number <= 6; number++)
        cr_assert(wait(&status) > 0 && status == 0);
    cr_assert_eq(count_files("*", NULL), 1);
}
