/* Any text is either refused with a message, or lowered to IR that keeps the IR's rules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "same_bounds.h"
#include "translate/translation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const kernel_input arguments[] = {
    {.kind = INPUT_ARRAY, .layout = {ELEMENT_F32, 1, {20}, {1}, 4, false}},
    {.kind = INPUT_ARRAY, .layout = {ELEMENT_I16, 2, {3, 4}, {4, 1}, 2, false}},
    {.kind = INPUT_WHOLE, .number = 5, .use = SCALAR_LOOSE},
    {.kind = INPUT_ARRAY, .layout = {ELEMENT_U8, 3, {2, 2, 4}, {8, 4, 1}, 1, false}, .is_image = true},
    {.kind = INPUT_ARRAY, .layout = {ELEMENT_F32, 3, {3, 4, 2}, {8, 2, 1}, 4, true}},
};
static const kernel_input constant = {.constant_name = "k", .kind = INPUT_WHOLE, .number = 3};
static const kernel_output outputs[] = {{.key = "result"},
                                        {.key = "part", .function = "part", .reduce = REDUCE_SUM},
                                        {.key = "heap", .scatter_rank = 1, .scatter_shape = {5}}};

enum {
    MOST_ARGUMENTS = sizeof arguments / sizeof *arguments,
    OUTPUT_COUNT = sizeof outputs / sizeof *outputs
};

/* Lowering writes no output until the request has one for each key that the kernel returns. */
static void lower_with_keys(arena *memory, translate_request request)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        translation translation = {.arena = memory,
                                   .request = &request,
                                   .inputs = ARENA_ARRAY(memory, plan_input, request.input_count),
                                   .outputs = ARENA_ARRAY(memory, plan_output, request.output_count)};

        ir_verify(lower_kernel(&translation), "lowering");
        if (!translation.result_keys)
            return;
        size_t count = translation.result_key_count, others = request.output_count - 1;
        kernel_output *keyed = ARENA_ARRAY(memory, kernel_output, count + others);
        for (size_t i = 0; i < count; i++)
            keyed[i].key = translation.result_keys[i];
        memcpy(keyed + count, request.outputs + 1, others * sizeof *keyed);
        request.outputs = keyed;
        request.output_count = count + others;
    }
    abort();
}

static arena_failure lower(const translate_request *request)
{
    arena *volatile memory = arena_create();

    if (!setjmp(memory->escape))
        lower_with_keys(memory, *request);
    arena_failure failure = memory->failure;
    if (failure == ARENA_INTERNAL || (failure != ARENA_OK && !*memory->message)) {
        fprintf(stderr, "%s\n", memory->message);
        abort();
    }
    arena_destroy(memory);
    return failure;
}

/* A pipeline may loop for ever, so it is only parsed. */
static void parse_as_pipeline(const char *text)
{
    char *message = NULL;

    if (translate_check_syntax(&(source_text){"input", text, 1, true}, &message) == ARENA_INTERNAL)
        abort();
    free(message);
}

/* The text picks the settings, and is tried with more and more arguments until it takes them. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    source_text source = {"input", text, 1, false};
    kernel_input inputs[MOST_ARGUMENTS + 1];
    kernel_output named[OUTPUT_COUNT] = {outputs[0]};
    translate_request request = {.sources = &source,
                                 .source_count = 1,
                                 .inputs = inputs,
                                 .outputs = named,
                                 .output_count = 1,
                                 .axis_count = 2,
                                 .extent = {20, 3, 1},
                                 .box.end = {20, 3, 1},
                                 .precision = (precision)(size % 3),
                                 .bounds = same_bounds((bounds_setting)(size % 5)),
                                 .graphical = strstr(text, "color") != NULL,
                                 .keeps_log = true,
                                 .traps_nan = size % 7 == 0,
                                 .device.has_fp64 = true};

    for (size_t i = 1; i < OUTPUT_COUNT; i++)
        if (strstr(text, outputs[i].key))
            named[request.output_count++] = outputs[i];
    for (size_t count = 0; count <= MOST_ARGUMENTS; count++) {
        memcpy(inputs, arguments, count * sizeof *inputs);
        inputs[count] = constant;
        request.input_count = count + 1;
        if (lower(&request) != ARENA_BAD_ARGUMENT)
            break;
    }
    parse_as_pipeline(text);
    free(text);
    return 0;
}
