/* Writes a random program as a pipeline. */
#include <inttypes.h>
#include <string.h>

#include "fusion/program.h"

static const char *const bounds_names[] = {"error", "zero", "clamp", "wrap", "mirror"};
static const char *const reduction_names[] = {"", "sum", "min", "max", "argmin", "argmax"};

static void add_list(text *out, const int64_t *numbers, size_t count)
{
    text_add(out, "[");
    for (size_t i = 0; i < count; i++)
        text_add(out, "%s%" PRId64, i ? ", " : "", numbers[i]);
    text_add(out, "]");
}

/* It starts as a view of a flat array, so it must be split anew. */
static void add_array(text *out, const program *program, int index)
{
    const random_array *array = &program->arrays[index];
    int64_t shape[GPUCL_MAX_RANK], length = 1;
    size_t rank = array_shape(program, array->kind, shape);

    for (size_t i = 0; i < rank; i++)
        length *= shape[i];
    text_add(out, "let v%d = gpu.reshape(gpu.createKernel(() => %s, {output: [%" PRId64 "], type: '%s'})(), ",
             index,
             type_is_complex(array->type) ? "({re: 99 * Math.random(), im: Math.random()})"
             : array->type == GPUCL_BOOL  ? "Math.random() < 0.5"
                                          : "127 * Math.random()",
             length, gpucl_type_name(array->type));
    add_list(out, shape, rank);
    text_add(out, ");\n");
    if (array->memory == MEMORY_REVERSED)
        text_add(out, "v%d = gpu.slice(v%d, 0, undefined, undefined, -1);\n", index, index);
}

static void add_kernel(text *out, const program *program, int index)
{
    const random_step *step = &program->steps[index];
    const random_array *output = &program->arrays[step->output];
    bool has_map = step->mapped_output != NO_ARRAY && !step->returns_record;
    int64_t extent[3];

    text_add(out, "const k%d = gpu.createKernel%s%s, {seed: %d, bounds: ['%s', '%s'], output: ", index,
             has_map ? "Map({side: function side(v) { return v; }}, " : "(",
             strstr(step->source, "function ("), index, bounds_names[step->bounds],
             bounds_names[step->outer_bounds]);
    add_list(out, extent, kind_extents(program, step->scatters ? KIND_CELLS : output->kind, extent));
    if (step->scatters) {
        text_add(out, ", scatter: {grid: ");
        add_list(out, extent, kind_extents(program, output->kind, extent));
        text_add(out, "}");
    } else if (step->reduction) {
        text_add(out, ", reduce: {result: '%s'}", reduction_names[step->reduction]);
    }
    text_add(out, ", type: {");
    if (step->reduction < GPUCL_REDUCE_ARGMIN)
        text_add(out, "%s: '%s', ", step->scatters ? "grid" : "result", gpucl_type_name(output->type));
    if (step->mapped_output != NO_ARRAY)
        text_add(out, "side: '%s'", gpucl_type_name(program->arrays[step->mapped_output].type));
    text_add(out, "}})");
    if (step->input_count && step->first_bounds != step->bounds)
        text_add(out, ".setBounds({a0: '%s'})", bounds_names[step->first_bounds]);
    text_add(out, ";\n");
}

static void add_calls(text *out, const program *program, int first, int end)
{
    int64_t shape[GPUCL_MAX_RANK];
    size_t rank = array_shape(program, program->arrays[program->read_array].kind, shape);

    for (int i = first; i < end; i++) {
        const random_step *step = &program->steps[i];

        text_add(out, "{ const made = k%d(", i);
        for (int j = 0; j < step->input_count; j++)
            text_add(out, "v%d, ", step->inputs[j]);
        text_add(out, "1.3 + %d * pass / 4, pass); v%d = made%s; ", step->number_changes, step->output,
                 step->scatters                    ? ".grid"
                 : step->mapped_output != NO_ARRAY ? ".result"
                                                   : "");
        if (step->mapped_output != NO_ARRAY)
            text_add(out, "v%d = made.side; ", step->mapped_output);
        text_add(out, "}\nif (++runs == %d) console.log(v%d", program->read_after, program->read_array);
        for (size_t axis = 0; axis < rank; axis++)
            text_add(out, "[%" PRId64 "]", shape[axis] * 2 / 3);
        text_add(out, ");\n");
    }
}

const char *write_pipeline(const program *program)
{
    text out = {.arena = program->arena};

    text_add(&out, "function () {\nlet runs = 0, pass = 0;\n");
    for (int i = 0; i < program->array_count; i++)
        add_array(&out, program, i);
    for (int i = 0; i < program->step_count; i++)
        add_kernel(&out, program, i);
    add_calls(&out, program, 0, program->loop_first);
    text_add(&out, "for (; pass < %d; pass++) {\n", program->passes);
    add_calls(&out, program, program->loop_first, program->loop_end);
    text_add(&out, "const old = [");
    for (int i = 0; i < program->array_count; i++)
        text_add(&out, "v%d, ", program->arrays[i].successor);
    text_add(&out, "];\n");
    for (int i = 0; i < program->array_count; i++)
        text_add(&out, "v%d = old[%d]; ", i, i);
    text_add(&out, "\n}\n");
    add_calls(&out, program, program->loop_end, program->step_count);
    text_add(&out, "return {runs, ");
    for (int i = 0; i < program->array_count; i++)
        if (program->arrays[i].is_kept)
            text_add(&out, "v%d, ", i);
    text_add(&out, "};\n}\n");
    return text_string(&out);
}
