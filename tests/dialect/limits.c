/* Kernels near the stated limits and past them, translated on a small stack. */
#include <criterion/criterion.h>
#include <gpucl/gpucl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef GPUCL_SANITIZED
enum { STACK_BYTES = 8 << 20 };
#else
enum { STACK_BYTES = 512 << 10 };
#endif

typedef struct trial {
    char *source, *message;
    size_t length;
    FILE *text;
    double result; /* of the cell x = 1 */
} trial;

static trial the;

static void begin_source(void)
{
    the.text = open_memstream(&the.source, &the.length);
}

static void free_trial(void)
{
    free(the.source);
    free(the.message);
}

TestSuite(limits, .init = begin_source, .fini = free_trial);

/* Adds `piece` so many times. In it, # stands for which time it is, and @ for the next. */
static void add(int times, const char *piece)
{
    for (int i = 0; i < times; i++)
        for (const char *c = piece; *c; c++)
            *c == '#' || *c == '@' ? fprintf(the.text, "%d", i + (*c == '@')) : fputc(*c, the.text);
}

static void *run_trial(void *unused)
{
    gpucl_context *context;
    gpucl_kernel *kernel;
    gpucl_array *result;
    double cells[2] = {0};

    if (gpucl_context_create(GPUCL_MODE_FALLBACK, &context) ||
        gpucl_kernel_create(context, the.source, "big.js", 1, &kernel) ||
        gpucl_kernel_set_output(kernel, GPUCL_EXTENT(2)) ||
        gpucl_kernel_set_type(kernel, NULL, GPUCL_FLOAT64) ||
        gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)) ||
        gpucl_array_read(result, cells, sizeof cells))
        the.message = strdup(gpucl_last_error());
    the.result = cells[1];
    gpucl_context_destroy(context);
    return unused;
}

static void run_on_small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    fclose(the.text);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    cr_assert_eq(pthread_create(&thread, &attributes, run_trial, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void expect_result(double wanted)
{
    run_on_small_stack();
    cr_assert_null(the.message, "%s", the.message);
    cr_assert_eq(the.result, wanted, "got %.17g", the.result);
}

static void expect_refusal(const char *cause)
{
    run_on_small_stack();
    cr_assert_not_null(the.message);
    cr_assert(strstr(the.message, "big.js:") && strstr(the.message, cause), "%s", the.message);
    cr_assert_lt(strlen(the.message), 8000);
}

#define KERNEL "function () { const x = this.thread.x; let s = 0; "

Test(limits, a_sum_of_ten_thousand_terms)
{
    add(1, KERNEL "return 0");
    add(10000, " + (x ^ #)");
    add(1, "; }");
    expect_result(49995000);
}

Test(limits, a_long_chain_of_tests)
{
    add(1, KERNEL "return x < 0");
    add(3000, " || x * 2999 === #");
    add(1, "; }");
    expect_result(1);
}

Test(limits, a_thousand_early_returns)
{
    add(1, KERNEL);
    add(1000, "if (x * 900 === #) return s; s += x;\n");
    add(1, "}");
    expect_result(900);
}

Test(limits, a_switch_of_a_thousand_cases)
{
    add(1, KERNEL "switch (x * 900) {");
    add(1000, "case #: s = x + @; break;\n");
    add(1, "} return s; }");
    expect_result(902);
}

Test(limits, two_hundred_else_ifs)
{
    add(1, KERNEL);
    add(200, "if (x * 190 === #) s = x + @; else ");
    add(1, "s = -1; return s; }");
    expect_result(192);
}

Test(limits, sixty_nested_loops)
{
    add(1, KERNEL);
    add(60, "for (let i# = 0; i# < x; i#++) ");
    add(1, "s += 0.5; return s; }");
    expect_result(0.5);
}

Test(limits, a_chain_of_a_hundred_helpers)
{
    add(100, "function f#(v) { return f@(v + 1); }\n");
    add(1, "function f100(v) { return v; }" KERNEL "return f0(x); }");
    expect_result(101);
}

Test(limits, a_table_of_fifty_thousand_numbers)
{
    add(1, "const TABLE = [");
    add(50000, "#.5,");
    add(1, "];" KERNEL "return TABLE[x * 49000]; }");
    expect_result(49000.5);
}

Test(limits, the_largest_local_array)
{
    add(1, KERNEL "const a = new Uint8Array(32768); a[x * 32767] = 7; return a[32767] + a[x]; }");
    expect_result(7);
}

Test(limits, local_arrays_count_together)
{
    add(1, KERNEL "const a = Array(20000).fill(x), b = Array(20000).fill(0); return a[x] + b[x]; }");
    expect_refusal("the limit is 32768 elements");
}

Test(limits, one_huge_local_array)
{
    add(1, KERNEL "return new Float32Array(1e15)[x]; }");
    expect_refusal("the limit is 32768 elements");
}

Test(limits, a_source_past_a_mebibyte)
{
    add(1, KERNEL);
    add(1 << 20, " ");
    add(1, "}");
    expect_refusal("longer than the limit of 1048576 bytes");
}

Test(limits, parentheses_without_end)
{
    add(1, KERNEL "return ");
    add(100000, "(");
    expect_refusal("nested too deeply");
}

Test(limits, functions_without_end)
{
    add(50000, "function f() {");
    expect_refusal("nested too deeply");
}

Test(limits, patterns_without_end)
{
    add(1, KERNEL "let ");
    add(100000, "[");
    expect_refusal("nested too deeply");
}

Test(limits, loops_and_calls_nested_too_deeply)
{
    add(1000, "function f#(v) { for (const w of [v]) switch (w) { case 1: return Math.abs(f@(v)); } }\n");
    add(1, "function f1000(v) { return v; }" KERNEL "return f0(x); }");
    expect_refusal("nested too deeply once calls are inlined");
}

Test(limits, a_chain_of_calls_too_long)
{
    add(1000, "const f# = v => f@(v);\n");
    add(1, "const f1000 = v => v;" KERNEL "return f0(x); }");
    expect_refusal("nested too deeply once calls are inlined");
}

Test(limits, helpers_that_double_at_each_level)
{
    add(60, "function f#(v) { return f@(v + 1) * f@(v * 3); }\n");
    add(1, "function f60(v) { return v; }" KERNEL "return f0(x); }");
    expect_refusal("too large once its calls are inlined");
}

Test(limits, arrays_that_multiply_at_each_level)
{
    add(1, KERNEL "const a0 = [x];");
    add(7, "const a@ = Array(16).fill(a#);");
    add(1, "return a7; }");
    expect_refusal("the limit is 65536 elements");
}
