/* What differs between systems, through the public API of the shared libraries. It writes in the current
 * folder. */
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include <gpucl/files.h>

#include "hosts/expect.h"

enum { SMALL_STACK_BYTES = 128 << 10, NESTING = 100, LENGTH = 256 };

static gpucl_context *context;

static double evaluate(const char *formula, gpucl_value a)
{
    char source[1024];
    gpucl_kernel *kernel;
    gpucl_array *out;
    double result;

    snprintf(source, sizeof source, "function (a) { return %s; }", formula);
    REQUIRE_OK(gpucl_kernel_create(context, source, "formula", 1, &kernel));
    REQUIRE_OK(gpucl_kernel_set_precision(kernel, GPUCL_PRECISION_DOUBLE));
    REQUIRE_OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(1)));
    REQUIRE_OK(gpucl_kernel_run(kernel, GPUCL_ARGS(a), GPUCL_OUTS(&out)));
    REQUIRE_OK(gpucl_array_read(out, &result, sizeof result));
    gpucl_array_release(out);
    gpucl_kernel_release(kernel);
    return result;
}

static void expect_value(const char *formula, double a, double wanted)
{
    double got = evaluate(formula, gpucl_number(a));

    EXPECT(got == wanted, "%s of %.17g is %.17g, not %.17g", formula, a, got, wanted);
}

static void numbers_are_exact(void)
{
    expect_value("a + 5000000000 + 0x100000000", 0.5, 9294967296.5);
    expect_value("a + 1e-3000000000 + (1e3000000000 > 1e308 ? 1 : 0)", 0.5, 1.5);
    expect_value("Math.cbrt(a) + Math.cbrt(3375)", 1860867, 138);
    expect_value("Math.pow(a, 5)", 1.5, 7.59375);
    expect_value("Math.pow(10, a) + 0.5", 15, 1000000000000000.5);
    EXPECT(evaluate("a[0]", gpucl_host_array(GPUCL_INT8, (int8_t[]){-3}, (int64_t[]){1}, 1, NULL)) == -3,
           "an int8 loses its sign");
}

static void the_hosts_rounding_is_ignored_and_kept(void)
{
    fesetround(FE_UPWARD);
    double third = evaluate("1 / a", gpucl_number(3)), folded = evaluate("1 / 3", gpucl_number(0));
    bool is_kept = fegetround() == FE_UPWARD;
    fesetround(FE_TONEAREST);
    EXPECT(is_kept && third == 0x1.5555555555555p-2 && folded == third, "a third is %a or %a", third, folded);
}

static void expect_round_trip(const char *path, double first)
{
    double written[LENGTH], got[LENGTH];
    gpucl_array *saved, *loaded;

    /* Among their bytes are the line ends and the Ctrl-Z that a text stream would change. */
    for (int i = 0; i < LENGTH; i++)
        written[i] = first + i * 0x1p-12 + 0x0a0d1a * 0x1p-52;
    REQUIRE_OK(gpucl_array_upload(context, GPUCL_F64(written, LENGTH), &saved));
    REQUIRE_OK(gpucl_file_save(saved, path));
    REQUIRE_OK(gpucl_file_load(context, path, &loaded));
    REQUIRE_OK(gpucl_array_read(loaded, got, sizeof got));
    for (int i = 0; i < LENGTH; i++)
        EXPECT(got[i] == written[i], "%s gives %.17g for %.17g", path, got[i], written[i]);
    gpucl_array_release(saved);
    gpucl_array_release(loaded);
}

static void files_are_replaced_and_read_back(void)
{
    static const char *const paths[] = {"system.npy", "system.csv"};

    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        expect_round_trip(paths[i], 1);
        expect_round_trip(paths[i], -1.5);
        EXPECT(remove(paths[i]) == 0, "%s was not made", paths[i]);
    }
}

static void *work_on_a_small_stack(void *unused)
{
    char formula[4 * NESTING + 2] = "", *end = formula;

    for (int i = 0; i < NESTING; i++)
        end = stpcpy(end, "(1+");
    *end++ = 'a';
    memset(end, ')', NESTING);
    expect_value(formula, 0.5, NESTING + 0.5);
    files_are_replaced_and_read_back();
    return unused;
}

/* It is the size that musl gives a thread. */
static void a_small_stack_is_enough(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    REQUIRE(pthread_attr_init(&attributes) == 0 &&
                pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES) == 0 &&
                pthread_create(&thread, &attributes, work_on_a_small_stack, NULL) == 0,
            "no thread starts");
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

/* Only Windows is sure to have such a locale. tests/api and tests/files make one for glibc. */
static void a_decimal_comma_changes_nothing(void)
{
#ifdef _WIN32
    char text[GPUCL_ELEMENT_TEXT_SIZE];

    REQUIRE(setlocale(LC_ALL, "German") && *localeconv()->decimal_point == ',', "there is no German locale");
    gpucl_file_element_text(GPUCL_FLOAT64, &(double){2.5}, text);
    EXPECT(strcmp(text, "2.5") == 0, "2.5 is spelt %s", text);
    expect_value("a * 2.5", 0.5, 1.25);
    files_are_replaced_and_read_back();
    setlocale(LC_ALL, "C");
#endif
}

int main(void)
{
    REQUIRE_OK(gpucl_context_create(GPUCL_MODE_FALLBACK, &context));
    numbers_are_exact();
    the_hosts_rounding_is_ignored_and_kept();
    files_are_replaced_and_read_back();
    a_small_stack_is_enough();
    a_decimal_comma_changes_nothing();
    gpucl_context_destroy(context);
    return failure_count > 0;
}
