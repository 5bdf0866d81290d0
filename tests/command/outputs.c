/* The options for bounds, scatters, records, element types and debugging. */
#include <unistd.h>

#include "command/harness.h"

TestSuite(outputs, .init = enter_folder, .fini = leave_folder);

#define JSON " --json --mode fallback"

Test(outputs, bounds_go_by_axis_and_by_name)
{
    write_text("k.js",
               "function (u, v) { const { x, y } = this.thread; return [u[y - 1][x - 1], v[x - 2]]; }");
    expect_output("run k.js [[1,2]] [3,4] --output 1,2 --bounds wrap,zero" JSON,
                  "{\"result\": [[[0, 3]], [[2, 3]]]}\n");
    expect_output("run k.js [[1,2]] [3,4] --output 1,2 --bounds v=mirror --bounds zero --bounds clamp" JSON,
                  "{\"result\": [[[1, 4]], [[1, 4]]]}\n");
    expect_refusal("run k.js [[1,2]] [3,4] --output 1,2 --bounds zero --bounds w=wrap" JSON, 1, "'w'");
}

Test(outputs, a_record_has_a_file_for_each_key_and_none_for_the_result)
{
    write_text("k.js",
               "function () { const x = this.thread.x; return { twice: 2 * x, best: (x - 1) ** 2 }; }");
    expect_output("run k.js --output 3 --type twice=uint8 --reduce best=argmin -o r.npy" JSON,
                  "{\"twice\": [0, 2, 4], \"best\": 1}\n");
    cr_assert(access("r.twice.npy", F_OK) == 0 && access("r.best.npy", F_OK) == 0);
    cr_assert_neq(access("r.npy", F_OK), 0);
    expect_refusal("run k.js --output 3 --type thrice=uint8" JSON, 1, "thrice");
}

Test(outputs, new_types_print_exactly)
{
    expect_output("run copy.js [0.1,65504,6e-8,1000.4,-0.3333,1e9] --output 6 --type float16" JSON,
                  "{\"result\": [0.1, 65504, 6e-08, 1000.5, -0.3333, Infinity]}\n");
    expect_output("run copy.js [1.8e19] --output 1 --precision double --type uint64" JSON,
                  "{\"result\": [18000000000000000000]}\n");
    write_text("k.js", "function (a) { return { re: a[0], im: -this.thread.x }; }");
    expect_output("run k.js [0.30000000000000004] --output 2 --cell 1 --type complex128" JSON,
                  "{\"result\": [0.30000000000000004, -1]}\n");
    expect_output("run k.js [0.1] --output 3 --reduce sum --mode fallback", "result: complex64\n[0.3, -3]\n");
}

Test(outputs, one_cell_loses_only_the_cells_axes)
{
    write_text("k.js", "function () { const { x, y } = this.thread; this.scatter.hits[y][x] += 5;"
                       "  return { at: [x, y, this.output.x], total: 7, first: 0 }; }");
    expect_output(
        "run k.js --output 3,2 --cell 2,1 --scatter hits=3,2 --reduce total=sum --reduce first=argmax" JSON,
        "{\"at\": [2, 1, 3], \"total\": 7, \"first\": 5, \"hits\": [[0, 0, 0], [0, 0, 5]]}\n");
    expect_output("run copy.js [4,5] --output 9 --cell 1" JSON, "{\"result\": 5}\n");
    write_text("k.js", "function () { this.color(this.thread.x, 0, this.thread.y); }");
    expect_output("run k.js --output 2,2 --cell 1 --graphical" JSON, "{\"result\": [255, 0, 0, 255]}\n");
}

Test(outputs, timing_prints_the_lines_of_one_run)
{
    write_text("k.js", "function () { console.log('half', this.thread.x / 2); return 0; }");
    const outcome *done = gpucl("run k.js --output 2 --time 2" JSON);
    cr_assert(starts_with(done->err, "[x=0] half 0\n[x=1] half 0.5\nmedian_ms="), "%s", done->err);

    write_text("p.js", "function () { console.log('start');"
                       "  gpu.createKernel(() => { console.log(7); return 0; }, { output: [1] })(); }");
    done = gpucl("run p.js --time 2" JSON);
    cr_assert(starts_with(done->err, "start\n[x=0] 7\nmedian_ms="), "%s", done->err);
}

Test(outputs, a_pipeline_takes_the_trap_and_bounds_by_name)
{
    write_text("p.js", "function (a) { const K = (f, s) => gpu.createKernel(f, { output: [1], ...s })(a)[0];"
                       "  return [K(u => u[-1]), K(v => v[-1]), K(u => u[-1], { bounds: 'zero' }),"
                       "          K(u => u[-1], { bounds: { u: 'zero' } }), K(u => Math.sqrt(u[0]))]; }");
    expect_output("run p.js [-1,2] --bounds u=wrap --bounds clamp" JSON,
                  "{\"result\": [2, -1, 0, 0, NaN]}\n");
    expect_refusal("run p.js [-1,2] --bounds clamp --trap-nan" JSON, 1, "NaN");
}
