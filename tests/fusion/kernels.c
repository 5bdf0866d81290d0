/* Writes a step's kernel. Whatever its output, it has x, y and z on the program's grid, and a component c.
 * Its arithmetic is correctly rounded under strict math. */
#include <inttypes.h>

#include "fusion/program.h"

typedef struct writer {
    program *program;
    const random_step *step;
    text out;
    bool is_pointwise, has_planes;
    array_kind cells;
} writer;

static void write_subscript(writer *writer, array_kind kind, int axis, bool is_plain, const char *offset)
{
    program *program = writer->program;
    char name = "xyz"[axis];
    int64_t last = kind_extent(program, kind, axis) - 1;
    array_kind own = writer->cells;
    int distance = one_in(program, 6) ? 2 + roll(program, 2) : 1, sign = one_in(program, 2) ? 1 : -1;

    if (!offset && (is_plain || one_in(program, 2))) {
        if (writer->step->bounds == GPUCL_BOUNDS_ERROR &&
            last + 1 < kind_extent(program, own == KIND_COARSE ? KIND_CELLS : own, axis))
            text_add(&writer->out, "[Math.min(%c, %" PRId64 ")]", name, last);
        else
            text_add(&writer->out, "[%c]", name);
        return;
    }
    if (!offset && one_in(program, 16))
        offset = one_in(program, 2) ? "(x % 3 - 1)" : "(first > 60 ? 1 : 0)";
    const char *moved = offset ? arena_format(program->arena, "%c + %s", name, offset)
                               : arena_format(program->arena, "%c + %d", name, sign * distance);

    if (!program->is_tame && one_in(program, 12) && own != KIND_FACES)
        text_add(&writer->out, "[%" PRId64 " - %c]", last, name);
    else if (writer->step->bounds != GPUCL_BOUNDS_ERROR)
        text_add(&writer->out, "[%s]", moved);
    else if (one_in(program, 3))
        text_add(&writer->out, "[(%s + %" PRId64 ") %% %" PRId64 "]", moved, 4 * (last + 1), last + 1);
    else
        text_add(&writer->out,
                 one_in(program, 3) ? "[Math.min(Math.abs(%s), %" PRId64 ")]"
                                    : "[Math.min(Math.max(%s, 0), %" PRId64 ")]",
                 moved, last);
}

static void write_component(writer *writer, bool is_plain)
{
    if (writer->has_planes && (is_plain || !one_in(writer->program, 3)))
        text_add(&writer->out, is_plain || one_in(writer->program, 2) ? "[c]" : "[2 - c]");
    else if (!is_plain && one_in(writer->program, 10))
        text_add(&writer->out, "[x %% %d]", COMPONENTS);
    else
        text_add(&writer->out, "[%d]", roll(writer->program, COMPONENTS));
}

/* `offset`, if there is one, goes on one axis. */
static void write_subscripts(writer *writer, array_kind kind, bool is_plain, const char *offset)
{
    program *program = writer->program;
    int moved = offset ? roll(program, program->rank) : -1;

    if (kind == KIND_PLANES)
        write_component(writer, is_plain);
    for (int axis = program->rank - 1; axis >= (kind == KIND_ROWS) && kind != KIND_TOTAL; axis--) {
        if (kind == KIND_COARSE)
            text_add(&writer->out,
                     writer->cells == KIND_FACES                              ? "[Math.max(%c - 1, 0) >> 1]"
                     : is_plain || writer->step->bounds == GPUCL_BOUNDS_ERROR ? "[%c >> 1]"
                                                                              : "[(%c - 1) >> 1]",
                     "xyz"[axis]);
        else
            write_subscript(writer, kind, axis, is_plain, axis == moved ? offset : NULL);
    }
    if (kind == KIND_RECORDS)
        write_component(writer, is_plain);
}

static void write_read(writer *writer, int input, bool is_plain, const char *offset)
{
    const random_array *array = &writer->program->arrays[writer->step->inputs[input]];
    bool is_overwritten = writer->step->inputs[input] == writer->step->output;

    text_add(&writer->out, "a%d", input);
    write_subscripts(writer, array->kind, is_plain || writer->is_pointwise || is_overwritten,
                     is_overwritten ? NULL : offset);
    if (type_is_complex(array->type))
        text_add(&writer->out, one_in(writer->program, 2) ? ".re" : ".im");
}

static void write_term(writer *writer, int input)
{
    program *program = writer->program;

    switch (roll(program, 12)) {
    case 0: text_add(&writer->out, "Math.sqrt(Math.abs("); break;
    case 1: text_add(&writer->out, "90 / (1 + Math.abs("); break;
    case 2: text_add(&writer->out, "Math.min(n * 70, ("); break;
    case 3:
        text_add(&writer->out, "(%c === %d ? t : (", "xyz"[roll(program, program->rank)], roll(program, 2));
        break;
    case 4:
        text_add(&writer->out, "(%s + (", program->is_tame || !one_in(program, 3) ? "x" : "Math.random()");
        break;
    default: text_add(&writer->out, "(("); break;
    }
    write_read(writer, input, false, NULL);
    text_add(&writer->out, "))");
}

static void write_value(writer *writer)
{
    program *program = writer->program;
    int inputs = writer->step->input_count, terms = inputs ? inputs + roll(program, 3) : 0;

    text_add(&writer->out, "(n + window");
    for (int i = 0; i < terms; i++) {
        text_add(&writer->out, one_in(program, 5) ? " - " : " + ");
        write_term(writer, i % inputs);
    }
    text_add(&writer->out, ") * %s", terms > 2 ? "0.3" : "0.7");
}

static void write_stored(writer *writer, gpucl_type type)
{
    text_add(&writer->out, "%s", type_is_complex(type) ? "{re: " : "");
    write_value(writer);
    if (type_is_complex(type)) {
        text_add(&writer->out, ", im: ");
        write_value(writer);
        text_add(&writer->out, "}");
    }
}

static void write_update(writer *writer, const random_array *grid)
{
    size_t start = writer->out.length;

    text_add(&writer->out, "this.scatter.grid");
    write_subscripts(writer, grid->kind, false, NULL);
    const char *element = arena_format(writer->program->arena, "%s", text_string(&writer->out) + start);
    if (writer->step->reduction == GPUCL_REDUCE_SUM)
        text_add(&writer->out, " += (");
    else
        text_add(&writer->out, " = Math.%s(%s, ", writer->step->reduction == GPUCL_REDUCE_MIN ? "min" : "max",
                 element);
    write_stored(writer, grid->type);
    text_add(&writer->out, "); ");
}

/* One cell of one pass fails, or none does. */
static void write_failure(writer *writer)
{
    program *program = writer->program;

    const char *test =
        arena_format(program->arena, "x === 2 && y === 0 && z === 0 && c === 0 && t === %d && n > first * 0",
                     roll(program, 9));

    if (one_in(program, 3))
        text_add(&writer->out, "console.assert(!(%s), 'it was', first); ", test);
    else
        text_add(&writer->out, "window += [1, 2][%s ? 5 : 1]; ", test);
}

static void write_cell(writer *writer)
{
    program *program = writer->program;
    const random_step *step = writer->step;

    text_add(&writer->out, "let window = 0; const first = ");
    if (step->input_count)
        write_read(writer, 0, true, NULL);
    text_add(&writer->out, "%s; ", step->input_count ? "" : "x");
    if (step->input_count && !writer->is_pointwise && one_in(program, 6)) {
        text_add(&writer->out, "for (let k = -%d; k <= 2; k++) window += 0.2 * ", roll(program, 4));
        write_read(writer, 0, true, "k");
        text_add(&writer->out, "; ");
    }
    if (program->may_fail && step->bounds == GPUCL_BOUNDS_ERROR)
        write_failure(writer);
}

static void write_places(writer *writer, array_kind kind)
{
    int rank = writer->program->rank, shift = kind == KIND_ROWS;

    for (int axis = shift; axis < 3; axis++)
        if (axis < rank)
            text_add(&writer->out, "const %c = %sthis.thread.%c; ", "xyz"[axis],
                     kind == KIND_COARSE ? "2 * " : "", "xyz"[axis - shift]);
        else
            text_add(&writer->out, "const %c = 0; ", "xyz"[axis]);
    if (kind == KIND_PLANES)
        text_add(&writer->out, "const c = this.thread.%c; ", "xyz"[rank]);
    else
        text_add(&writer->out, "const c = 0; ");
}

static void write_return(writer *writer, const random_array *output)
{
    const random_step *step = writer->step;

    if (step->mapped_output != NO_ARRAY)
        text_add(&writer->out, step->returns_record ? "const side = %s; " : "side(%s); ", "first * 0.5 + x");
    text_add(&writer->out, "return %s%s", step->returns_record ? "{result: " : "",
             output->kind == KIND_RECORDS ? "[" : "");
    for (int i = 0; i < (output->kind == KIND_RECORDS ? COMPONENTS : 1); i++) {
        text_add(&writer->out, "%s", i ? ", " : "");
        write_stored(writer, output->type);
    }
    text_add(&writer->out, "%s%s; ", output->kind == KIND_RECORDS ? "]" : "",
             step->returns_record ? ", side}" : "");
}

const char *write_kernel(program *program, const random_step *step)
{
    const random_array *output = &program->arrays[step->output];
    array_kind kind = step->scatters ? KIND_CELLS : output->kind;
    writer writer = {program,
                     step,
                     {.arena = program->arena},
                     kind == KIND_ROWS || one_in(program, 3),
                     kind == KIND_PLANES,
                     kind};

    text_add(&writer.out, "%sfunction (",
             step->mapped_output == NO_ARRAY || step->returns_record ? ""
                                                                     : "function side(v) { return v; } ");
    for (int i = 0; i < step->input_count; i++)
        text_add(&writer.out, "a%d, ", i);
    text_add(&writer.out, "n, t) { ");
    write_places(&writer, kind);
    if (kind == KIND_ROWS)
        text_add(&writer.out, "let top = -1000; for (let x = 0; x < %" PRId64 "; x++) { ",
                 program->extent[0]);
    write_cell(&writer);
    if (kind == KIND_ROWS) {
        text_add(&writer.out, "top = Math.max(top, ");
        write_value(&writer);
        text_add(&writer.out, "); } return top; ");
    } else if (step->scatters) {
        for (int i = roll(program, 3); i >= 0; i--)
            write_update(&writer, output);
    } else {
        write_return(&writer, output);
    }
    text_add(&writer.out, "}");
    return text_string(&writer.out);
}
