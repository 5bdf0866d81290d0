/* The command line, and what is printed. */
#include <stdio.h>
#include <stdlib.h>

#include <gpucl/gpucl.h>

#include "command/harness.h"

TestSuite(options, .init = enter_folder, .fini = leave_folder);

Test(options, help_and_version)
{
    expect_output("--version", "gpucl " GPUCL_VERSION "\n");
    const outcome *run = gpucl("run --help");
    cr_expect(run->status == 0 && strstr(run->out, "Usage: gpucl run"));
}

Test(options, malformed_ones_give_status_2)
{
    static const char *const cases[][2] = {
        {"", "expected a command"},
        {"walk", "run|translate|devices"},
        {"devices all", "takes no 'all'"},
        {"run --output 1", "kernel's file"},
        {"run twice.js", "needs --output"},
        {"run twice.js --output", "--output needs a value"},
        {"run twice.js --output 1,2,3,4", "at most three"},
        {"run twice.js --output 2,", "whole number"},
        {"run twice.js --output -2", "whole number"},
        {"run twice.js --output 2.5", "whole number"},
        {"run twice.js --output 99999999999999999999", "whole number"},
        {"run twice.js --output 1 --colour", "unknown option --colour"},
        {"run twice.js --output 1 --mode quantum", "quantum"},
        {"run twice.js --output 1 --precision half", "single|double"},
        {"run twice.js --output 1 --math stric", "standard|strict|fast"},
        {"run twice.js --output 1 --bounds wrap,bounce", "error|zero|clamp|wrap|mirror, not 'bounce'"},
        {"run twice.js --output 1 --bounds u=", "[NAME=]MODE"},
        {"run twice.js --output 1 --bounds zero,zero,zero,zero,zero,zero,zero,zero,zero", "at most 8 modes"},
        {"run twice.js --output 1 --scatter 4", "KEY=X"},
        {"run twice.js --output 1 --scatter rho=1,2,3,4", "at most three"},
        {"run twice.js --output 4,2 --cell 3,2", "y is 2, and its extent is 2"},
        {"run twice.js --output 4 --cell 0,1", "outside the output"},
        {"run twice.js --cell 0", "needs --output"},
        {"run twice.js --output 1 --type complex32", "complex32"},
        {"run twice.js --output 1 --reduce mean", "sum|min|max"},
        {"run twice.js --output 1 --constant n", "NAME=VALUE"},
        {"run twice.js --output 1 --alias =twice", "NAME=FUNCTION"},
        {"run twice.js --output 1 --bins 4", "KEY=N"},
        {"run twice.js --output 1 --bins k=0", "whole number from 1"},
        {"run twice.js --output 1 --time 0", "whole number from 1"},
        {"run twice.js --output 1 --print-ir", "goes with translate"},
        {"run twice.js --output 1 -o out.xls", "takes a .npy, .npz"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(cases[i][0], 2, cases[i][1]);
}

Test(options, negative_numbers_are_arguments)
{
    write_text("three.js", "function (a, b, c) { return [a, b, c]; }");
    expect_output("run three.js -3 --output 1 -2.5e-1 --json -Infinity",
                  "{\"result\": [[-3, -0.25, -Infinity]]}\n");
    expect_output("run --output 1 --json -- number.js -7", "{\"result\": [-7]}\n");
}

Test(options, numbers_round_trip)
{
    expect_output("run copy.js [0.1,16777216,1e-45,3.4028235e38,NaN,-Infinity,-0] --output 7 --json",
                  "{\"result\": [0.1, 16777216, 1.4013e-45, 3.4028235e+38, NaN, -Infinity, -0]}\n");
    expect_output("run copy.js [0.30000000000000004,100000000000000000000000,1e+2] --output 3 --json "
                  "--precision double",
                  "{\"result\": [0.30000000000000004, 1e+23, 100]}\n");
}

Test(options, a_whole_argument_is_exact_in_single_precision)
{
    expect_output("run number.js 16777217 --output 1 --type int64 --json", "{\"result\": [16777217]}\n");
    expect_output("run number.js 16777217.0 --output 1 --type int64 --json", "{\"result\": [16777217]}\n");
    expect_output("run number.js true --output 1 --type bool --json", "{\"result\": [true]}\n");
}

Test(options, json_arrays_take_the_precision)
{
    const double zero = 0;

    write_npy("zero.npy", "{'descr': '=f8', 'fortran_order': False, 'shape': ()}", &zero, sizeof zero);
    write_text("add.js", "function (a) { return a[0] + this.constants.b; }");
    expect_output("run add.js [0.123456789012] --constant b=zero.npy --output 1 --json",
                  "{\"result\": [0.123456789012]}\n");
    expect_output("run add.js [0.123456789012] --constant b=0 --type float64 --output 1 --json",
                  "{\"result\": [0.123456789012]}\n");
    expect_output("run add.js [0.123456789012] --constant b=0 --output 1 --json",
                  "{\"result\": [0.12345679]}\n");
}

Test(options, bad_literals_give_status_1)
{
    expect_refusal("run copy2.js [[1,2],[3]] --output 1,1", 1, "rows of length 2 and 1");
    expect_refusal("run copy2.js [[1,2],3] --output 1,1", 1, "ragged");
    expect_refusal("run copy.js [1,[2]] --output 1", 1, "ragged");
    expect_refusal("run copy.js [1,null] --output 1", 1, "JSON null");
    expect_refusal("run copy.js [\"1\"] --output 1", 1, "JSON string");
    expect_refusal("run copy.js [1,2 --output 1", 1, "or JSON");
    expect_refusal("run copy.js 1,2 --output 1", 1, "or JSON");
    expect_refusal("run copy.js data.xls --output 1", 1, "'data.xls' is not a .npy, .npz");
    expect_refusal("run copy.js [[[[[[[[[1]]]]]]]]] --output 1", 1, "more than 8 axes");
}

Test(options, maps_reductions_and_bins)
{
    expect_output("run twice.js --output 3 --map twice --json",
                  "{\"result\": [1, 3, 5], \"0\": [0, 2, 4]}\n");
    expect_output("run twice.js --output 3 --map a\"b=twice --reduce a\"b=max --reduce sum --json",
                  "{\"result\": 9, \"a\\\"b\": 4}\n");
    expect_output("run twice.js --output 3 --bins k=3 --map k=twice --reduce sum --json",
                  "{\"result\": [1, 0, 3]}\n");
    expect_refusal("run twice.js --output 3 --type nobody=int8", 1, "nobody");
}

Test(options, outputs_are_shortened_for_reading)
{
    expect_output("run copy2.js [[1,2.5],[3,4]] --output 2,2",
                  "result: float32[2][2]\n[[1, 2.5],\n [3, 4]]\n");
    expect_output("run twice.js --output 1000", "result: float32[1000]\n[1, 3, 5, ..., 1995, 1997, 1999]\n");
}

static double figure(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? strtod(found + strlen(label), NULL) : -1;
}

Test(options, timing_does_not_change_the_outputs)
{
    char untimed[256];

    write_text("random.js", "function () { return Math.random(); }");
    snprintf(untimed, sizeof untimed, "%.200s", gpucl("run random.js --output 4 --seed 7 --json")->out);
    cr_expect_str_neq(gpucl("run random.js --output 4 --seed 8 --json")->out, untimed);

    const outcome *run = gpucl("run random.js --output 4 --seed 7 --json --time 3");
    cr_expect(starts_with(run->err, "median_ms=") && strstr(run->err, " device="), "%s", run->err);
    double least = figure(run->err, "min_ms=");
    cr_expect(least > 0 && least <= figure(run->err, "median_ms=") && figure(run->err, "build_ms=") >= 0);
    cr_expect_str_eq(run->out, untimed);
}

Test(options, tuning_keeps_the_answer)
{
    unsetenv("GPUCL_SCHEDULE");
    expect_output("run twice.js --output 1000 --tune --reduce sum --json", "{\"result\": 1000000}\n");
}

Test(options, translate_prints_opencl_c)
{
    const outcome *run = gpucl("translate twice.js --output 100 --mode cpu");

    cr_expect(run->status == 0 && starts_with(run->out, "// Device: ") && strstr(run->out, "__kernel"), "%s",
              run->err);
    expect_refusal("translate twice.js --output 100 --mode fallback", 1, "needs an OpenCL device");
}

Test(options, translate_prints_the_ir_after_each_step)
{
    const outcome *run = gpucl("translate copy.js [1,2,3] --output 3 --mode cpu --print-ir");
    const char *lowered = strstr(run->out, "\n; after lowering");

    cr_assert(run->status == 0 && starts_with(run->out, "; Device: ") && lowered, "%s%s", run->out, run->err);
    cr_expect(strstr(lowered, "load") && strstr(lowered, "\n; after scheduling"), "%s", run->out);
    cr_expect_null(strstr(run->out, "__kernel"));

    run = gpucl("translate copy.js [1,2,3] --output 3 --mode fallback --print-ir");
    cr_expect(run->status == 0 && strstr(run->out, "\n; after lowering"), "%s", run->err);
    cr_expect_null(strstr(run->out, "; after scheduling"));
}

Test(options, devices_with_and_without_opencl)
{
    cr_expect(strstr(gpucl("devices")->out, "compute units"));
    cr_expect(strstr(gpucl("devices --json")->out, "\"kind\": \"cpu\""));
    expect_refusal("run twice.js --output 1 --device 99", 1, "99");

    setenv("OCL_ICD_VENDORS", "no-such-folder", 1);
    expect_output("devices --json", "[]\n");
    expect_refusal("run twice.js --output 1 --mode gpu", 1, "GPU");
    unsetenv("GPUCL_REQUIRE_OPENCL");
    const outcome *run = gpucl("run twice.js --output 1 --json");
    cr_expect(strstr(run->err, "using the C loop"));
    cr_expect_str_eq(run->out, "{\"result\": [1]}\n");
}

Test(options, a_full_standard_output_is_a_failure)
{
    const outcome *run = gpucl_into("--version", "/dev/full", "stderr");

    cr_expect(run->status == 1 && strstr(run->err, "standard output"));
}
