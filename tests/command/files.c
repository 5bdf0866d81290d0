/* Kernel files and damaged .npy files going in, and the safety of files coming out. */
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/harness.h"

TestSuite(files, .init = enter_folder, .fini = leave_folder);

Test(files, kernels_as_editors_save_them)
{
    write_text("windows.js",
               "\xEF\xBB\xBF// größe\r\nfunction (größe) {\r\n\tconst π = 3\r\n\treturn größe * π\r\n}\r\n");
    expect_output("run windows.js 2 --output 1 --json", "{\"result\": [6]}\n");

    write_bytes("wide.js",
                "\xFF\xFE"
                "f\0u\0",
                6);
    expect_refusal("run wide.js --output 1", 1, "UTF-16");
    expect_refusal("run absent.js --output 1", 1, "absent.js: No such file");
    expect_refusal("run . --output 1", 1, "directory");
}

Test(files, a_diagnostic_starts_with_its_place)
{
    write_text("bad.js", "function () {\n    return 1 +* 2;\n}\n");
    const outcome *run = gpucl("run bad.js --output 1");
    cr_expect(run->status == 1 && starts_with(run->err, "bad.js:2:15: error: "), "%s", run->err);
}

Test(files, npy_headers_from_other_writers)
{
    write_npy("A.NPY", "{ \"shape\":(2L,) , \"fortran_order\":False,\"descr\":\"b1\"}", "\0\7", 2);
    expect_output("run copy.js A.NPY --output 2 --json", "{\"result\": [0, 1]}\n");
}

Test(files, damaged_npy_headers)
{
    static const char *const cases[][2] = {
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (3,)}", "needs 12 bytes of data, and it has 8"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000000,)}", "truncated"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "too large"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1,1,1,1,1,1,1,1,1)}", "more than 8 axes"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (-2,)}", "malformed"},
        {"{'descr': '<f4', 'fortran_order': 0, 'shape': (2,)}", "malformed"},
        {"{'descr': '<f4', 'descr': '<f4', 'shape': (2,)}", "malformed"},
        {"{'descr': '<f4', 'shape': (2,)}", "malformed"},
        {"{'descr': '<f4", "malformed"},
        {"{'descr': '', 'fortran_order': False, 'shape': (2,)}", "unknown type"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_npy("a.npy", cases[i][0], "12345678", 8);
        expect_refusal("run copy.js a.npy --output 1 --mode fallback", 1, cases[i][1]);
    }
}

Test(files, other_files_named_npy)
{
    static const char *const cases[][2] = {{"", "truncated"},
                                           {"\x93NUMPY\1\1\x76", "truncated"},
                                           {"\x93NUMPY\4\1", "version 4"},
                                           {"1.0,2.0,3.0\n", "not a .npy file"},
                                           {"PK\3\4 and so on", ".npz archive"}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text("a.npy", cases[i][0]);
        expect_refusal("run copy.js a.npy --output 1 --mode fallback", 1, cases[i][1]);
    }
}

static void expect_no_temporary_file(void)
{
    glob_t found;

    cr_expect_eq(glob(".gpucl-*", 0, NULL, &found), GLOB_NOMATCH);
    globfree(&found);
}

Test(files, a_failed_run_keeps_the_old_file)
{
    write_text("out.npy", "old");
    expect_refusal("run copy.js [1,2] --output 3 -o out.npy", 1, "copy.js:1:");
    expect_text("out.npy", "old");
    expect_no_temporary_file();
}

Test(files, a_failed_write_keeps_every_old_file)
{
    write_text("out.npy", "old");
    write_text("out.big.npy", "old too");
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}), 0);
    /* The result fits in the limit, and the sub-output does not. */
    expect_refusal("run twice.js --output 1000000 --reduce max --map big=twice -o out.npy --mode fallback", 1,
                   "out.big.npy: File too large");
    expect_text("out.npy", "old");
    expect_text("out.big.npy", "old too");
    expect_no_temporary_file();
}

Test(files, what_cannot_be_saved_is_refused_before_the_run)
{
    /* The run itself would fail, with another message. */
    expect_refusal("run copy.js [1] --output 2 -o absent/out.npy", 1, "cannot write absent/out.npy");
    expect_refusal("run copy.js [1] --output 2 -o out.png", 1, "a PNG is uint8");
    cr_assert_eq(mkdir("folder.npy", 0700), 0);
    expect_refusal("run copy.js [1] --output 2 -o folder.npy", 1, "not a regular file");
}

Test(files, saving_keeps_links_and_modes_and_may_replace_an_input)
{
    struct stat status;

    expect_output("run twice.js --output 2 --map k=twice -o real.npy", "");
    cr_assert(chmod("real.npy", 0640) == 0 && symlink("real.npy", "link.npy") == 0);
    expect_output("run copy.js link.npy --output 3 --bounds wrap -o link.npy", "");

    cr_expect(lstat("link.npy", &status) == 0 && S_ISLNK(status.st_mode));
    cr_expect(stat("real.npy", &status) == 0 && (status.st_mode & ACCESSPERMS) == 0640);
    expect_output("run copy.js real.npy --output 3 --json", "{\"result\": [1, 3, 1]}\n");
    expect_output("run copy.js real.k.npy --output 2 --json", "{\"result\": [0, 2]}\n");
}

/* A sanitizer's own memory would be counted too. */
#ifndef GPUCL_SANITIZED
Test(files, large_arrays_are_held_once)
{
    const int64_t array_bytes = 4 * 64000000L;

    expect_output("run twice.js --output 64000000 -o large.npy", "");
    expect_output("run copy.js large.npy --output 8 -o copy.npy --mode cpu", "");
    int64_t bare = gpucl("run copy.js copy.npy --output 8 --mode cpu")->peak_bytes;
    const outcome *run = gpucl("run copy.js large.npy --output 64000000 -o copy.npy --mode cpu --time 2");

    cr_assert_eq(run->status, 0, "%s", run->err);
    cr_expect_gt(run->peak_bytes, 2 * array_bytes);
    cr_expect_lt(run->peak_bytes - bare, 2 * array_bytes * 11 / 10 + (128 << 20));
}
#endif
