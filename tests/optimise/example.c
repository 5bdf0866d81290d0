#include "example.h"

#include <stdlib.h>
#include <string.h>

static int parse_extents(const char *text, int64_t *extents)
{
    int count = 0;

    for (char *end;; text = end + 1) {
        extents[count++] = strtoll(text, &end, 10);
        if (*end != ',')
            return count;
    }
}

static kernel_input parse_argument(const char *text)
{
    size_t length = strcspn(text, "[ ");
    kernel_input input = {.kind = INPUT_ARRAY, .layout.alignment = FULL_ALIGNMENT};

    if (text[length] != '[')
        return (kernel_input){.kind = memchr(text, '.', length) ? INPUT_REAL : INPUT_WHOLE,
                              .number = strtod(text + (*text == '~'), NULL),
                              .use = *text == '~' ? SCALAR_LOOSE : SCALAR_EXACT};
    while (strncmp(element_name(input.layout.element), text, length) != 0)
        input.layout.element++;
    input.layout.rank = parse_extents(text + length + 1, input.layout.shape);
    int64_t stride = 1;
    for (int axis = input.layout.rank - 1; axis >= 0; stride *= input.layout.shape[axis--])
        input.layout.strides[axis] = stride;
    return input;
}

example *example_create(const char *source, const char *arguments, const char *output)
{
    example *made = calloc(1, sizeof *made);
    translate_request *request = &made->request;

    made->source = (source_text){"example.js", source, 1, false};
    made->output.key = "result";
    *request = (translate_request){.sources = &made->source,
                                   .source_count = 1,
                                   .inputs = made->inputs,
                                   .outputs = &made->output,
                                   .output_count = 1,
                                   .extent = {1, 1, 1},
                                   .device = {.kind = DEVICE_C_LOOP, .has_fp64 = true},
                                   .verify_ir = true};
    for (const char *text = arguments; *text; text += strspn(text, " ")) {
        made->inputs[request->input_count++] = parse_argument(text);
        text += strcspn(text, " ");
    }
    request->axis_count = parse_extents(output, request->extent);
    memcpy(request->box.end, request->extent, sizeof request->extent);
    return made;
}

arena_failure example_translate(example *example)
{
    return translate(&example->request, &example->plan, &example->message);
}

void example_destroy(example *example)
{
    plan_destroy(example->plan);
    free(example->message);
    free(example);
}

typedef struct tally {
    int by_code[IR_CODE_COUNT], by_type[IR_WHOLE + 1];
} tally;

static void count_op(ir_op *op, void *context)
{
    tally *tally = context;

    tally->by_code[op->code]++;
    tally->by_type[op->type]++;
}

static tally tally_of(const ir_function *function)
{
    tally tally = {{0}, {0}};

    ir_walk(function->body, count_op, &tally);
    return tally;
}

int count_code(const ir_function *function, ir_code code)
{
    return tally_of(function).by_code[code];
}

int count_type(const ir_function *function, ir_type type)
{
    return tally_of(function).by_type[type];
}
