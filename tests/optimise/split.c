/* A loop of stencils on a cluster: what the planner makes of it, and what its parts read. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "example.h"
#include "same_bounds.h"
#include "translate/fusion.h"
#include "translate/target/target.h"

#define KERNEL(value) "function (a) { const x = this.thread.x, y = this.thread.y; return " value "; }"
#define STENCIL KERNEL("(a[y - 1][x] + a[y + 1][x] + a[y][x - 1] + a[y][x + 1]) / 4")

enum { SIDE = 4096, MOST_RUNS = 64 };

static const device_figures cpu = {.kind = DEVICE_CPU,
                                   .compute_units = 2,
                                   .vector_bytes = 32,
                                   .cache_bytes = 8 << 20,
                                   .local_bytes = 32 << 10,
                                   .max_group_size = 256,
                                   .parameter_bytes = 1024,
                                   .constant_bytes = 64 << 10,
                                   .constant_count = 8,
                                   .private_bytes = 64 << 10,
                                   .has_fp64 = true};

/* Each run reads the last one's output. */
typedef struct chain {
    example *kernels[2];
    graph_run runs[MOST_RUNS];
    graph_value values[MOST_RUNS + 1];
    int inputs[MOST_RUNS];
    run_graph graph;
    planner *planner;
    arena *arena;
} chain;

static example *digest_of(const char *source, bounds_setting bounds, grid_split split)
{
    example *made = example_create(source, "float32[4096,4096]", "4096,4096");

    made->request.bounds = same_bounds(bounds);
    made->request.wants_digest = true;
    made->request.split = split;
    cr_assert_eq(example_translate(made), ARENA_OK, "%s", made->message);
    return made;
}

/* The runs after the first are of `later`, if there is one. */
static void begin_chain(chain *made, int count, example *first, example *later)
{
    *made = (chain){.kernels = {first, later},
                    .graph = {made->runs, count, made->values, count + 1, false},
                    .planner = planner_create(&cpu, (forced_fusion){0}),
                    .arena = arena_create()};
    cr_assert(made->planner && made->arena);
    planner_fund(made->planner, 100);
    for (int i = 0; i <= count; i++)
        made->values[i] = (graph_value){i - 1, 0, i < count ? i : NO_RUN, i, i, 0, i == count, true};
    for (int i = 0; i < count; i++) {
        bool is_later = i > 0 && later;

        made->inputs[i] = i;
        made->runs[i] = (graph_run){made->kernels[is_later]->plan,
                                    1 + (uint64_t)is_later,
                                    &made->inputs[i],
                                    1,
                                    NULL,
                                    i + 1,
                                    NO_RUN,
                                    INT64_MAX};
    }
}

static void end_chain(chain *made)
{
    planner_destroy(made->planner);
    arena_destroy(made->arena);
    for (int i = 0; i < 2 && made->kernels[i]; i++)
        example_destroy(made->kernels[i]);
}

static run_span first_span(chain *made)
{
    size_t count;

    return planner_divide(made->planner, &made->graph, INFINITY, made->arena, &count)[0].span;
}

static plan *translate_part(chain *made, run_span span, group_part part)
{
    static group group;
    group_binding binding;
    plan *result;
    char *message;

    cr_assert_null(describe_group(made->planner, &made->graph, span, &group, &binding));
    cr_assert_eq(translate_group(&group, &part, &cpu, &result, &message), ARENA_OK, "%s", message);
    return result;
}

Test(parts, read_the_deep_halo_and_no_more)
{
    static const struct {
        fusion_form form;
        bounds_setting bounds;
        int steps;
        int64_t first, end;
        axis_range read;
    } cases[] = {
        {FUSION_RINGS, BOUNDS_CLAMP, 6, 100, 200, {94, 112}},
        {FUSION_RINGS, BOUNDS_ZERO, 6, 0, 1, {0, 7}},
        {FUSION_RINGS, BOUNDS_MIRROR, 6, 4000, 5000, {3994, 102}},
        {FUSION_RINGS, BOUNDS_WRAP, 6, 2, 100, {SIDE - 4, 110}},
        {FUSION_RINGS, BOUNDS_WRAP, 6, 7, 7, {0, 0}},
        {FUSION_CELLS, BOUNDS_WRAP, 3, 0, 100, {SIDE - 3, 106}},
        {FUSION_CELLS, BOUNDS_CLAMP, 3, 100, 200, {97, 106}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bool is_loop = cases[i].form == FUSION_RINGS;
        run_span span = {
            0, is_loop ? 1 : cases[i].steps, is_loop ? cases[i].steps : 1, cases[i].form, false, false};
        chain made;

        begin_chain(&made, cases[i].steps, digest_of(STENCIL, cases[i].bounds, (grid_split){{0}, {0}}), NULL);
        plan *part = translate_part(
            &made, span,
            (group_part){.first = {cases[i].first, cases[i].first}, .end = {cases[i].end, cases[i].end}});
        for (int axis = 0; axis < 2; axis++) {
            axis_range read = part->inputs[0].read[axis];

            cr_expect(read.first == cases[i].read.first && read.count == cases[i].read.count,
                      "case %zu reads %d from %d", i, (int)read.count, (int)read.first);
        }
        plan_destroy(part);
        end_chain(&made);
    }
}

Test(parts, of_tiles_share_a_text)
{
    static const int64_t rows[][2] = {{0, 1024}, {1024, 1032}, {1032, 2040}, {3072, SIDE}};
    plan *parts[4];
    chain made;

    begin_chain(&made, 8, digest_of(STENCIL, BOUNDS_CLAMP, (grid_split){{4}, {1024}}), NULL);
    for (int i = 0; i < 4; i++) {
        int64_t first = rows[i][0] ? rows[i][0] - 8 : 0, end = rows[i][1] < SIDE ? rows[i][1] + 8 : SIDE;
        kernel_input window = made.kernels[0]->inputs[0];

        window.is_window = true;
        window.window[0] = (axis_range){first, end - first};
        window.window[1] = (axis_range){0, SIDE};
        parts[i] = translate_part(&made, (run_span){0, 1, 8, FUSION_RINGS, false, false},
                                  (group_part){{rows[i][0], 0}, {rows[i][1], SIDE}, &window, NULL});
        cr_expect(strcmp(parts[i]->source, parts[0]->source) == 0, "part %d", i);
    }
    for (int i = 0; i < 4; i++)
        plan_destroy(parts[i]);
    end_chain(&made);
}

/* On NVIDIA's GPUs the last group to end stores a total, and here there is none. */
Test(parts, with_no_cells_still_store_their_totals)
{
    const device_figures *gpu = &target_named("nvidia")->figures;
    example *sum = example_create(STENCIL, "float32[4096,4096]", "4096,4096");
    static group group;
    group_binding binding;
    chain made;

    sum->request.bounds = same_bounds(BOUNDS_CLAMP);
    sum->request.wants_digest = true;
    sum->output.reduce = REDUCE_SUM;
    cr_assert_eq(example_translate(sum), ARENA_OK, "%s", sum->message);
    begin_chain(&made, 2, digest_of(STENCIL, BOUNDS_CLAMP, (grid_split){{0}, {0}}), sum);
    planner_destroy(made.planner);
    made.planner = planner_create(gpu, (forced_fusion){0});
    for (fusion_form form = FUSION_CELLS; form < FUSION_FORM_COUNT; form++) {
        plan *part;
        char *message;

        cr_assert_null(describe_group(made.planner, &made.graph, (run_span){0, 2, 1, form, false, false},
                                      &group, &binding));
        cr_assert_eq(translate_group(&group, &(group_part){.end = {0, SIDE}}, gpu, &part, &message), ARENA_OK,
                     "%s", message);
        cr_expect(part->launch_count > 0, "form %d", form);
        plan_destroy(part);
    }
    end_chain(&made);
}

Test(split_loops, make_more_steps_in_a_pass_on_a_slower_network)
{
    int repeats[2];
    chain made;

    begin_chain(&made, MOST_RUNS, digest_of(STENCIL, BOUNDS_CLAMP, (grid_split){{128}, {32}}), NULL);
    for (int i = 0; i < 2; i++) {
        planner_set_network(made.planner, (network_figures){i ? 1e-2 : 1e-7, 1e11});
        repeats[i] = first_span(&made).repeats;
    }
    cr_expect(repeats[0] < repeats[1] && repeats[1] == MOST_REPEATS, "%d and %d", repeats[0], repeats[1]);
    end_chain(&made);
}

Test(split_groups, are_made_however_long_the_exchange)
{
    const grid_split split = {{4}, {1024}};
    chain made;

    begin_chain(&made, 2, digest_of(STENCIL, BOUNDS_CLAMP, split),
                digest_of(KERNEL("2 * a[y][x]"), BOUNDS_CLAMP, split));
    planner_set_network(made.planner, (network_figures){1, 1e11});
    cr_expect(first_span(&made).length == 2);
    end_chain(&made);
}

Test(split_groups, neither_gather_nor_mix_splits)
{
    static const struct {
        const char *second;
        grid_split split;
        bool keeps_first;
        const char *obstacle;
    } cases[] = {
        {KERNEL("a[y][x] + 1"), {{4}, {1024}}, true, NULL},
        {KERNEL("a[y][x] + 1"), {{2, 2}, {2048, 2048}}, true, "split differently"},
        {KERNEL("a[y][x] + 1"), {{2, 2}, {2048, 2048}}, false, NULL},
        {KERNEL("a[y >> 1][x >> 1]"), {{4}, {1024}}, false, NULL},
        {KERNEL("a[x][y]"), {{4}, {1024}}, false, "gather"},
        {KERNEL("a[y][x]"), {{0}, {0}}, false, "gather"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        chain made;

        begin_chain(&made, 2, digest_of(KERNEL("2 * a[y][x]"), BOUNDS_CLAMP, (grid_split){{4}, {1024}}),
                    digest_of(cases[i].second, BOUNDS_CLAMP, cases[i].split));
        made.values[1].is_kept = cases[i].keeps_first;
        const char *words =
            planner_explain(made.planner, &made.graph, (run_span){0, 1, 1, FUSION_NONE, false, false});
        cr_expect(strstr(words, cases[i].obstacle ? cases[i].obstacle : "by estimate"), "case %zu: %s", i,
                  words);
        end_chain(&made);
    }
}
