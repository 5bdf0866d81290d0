#include "translate/translation.h"

void translation_trace(translation *translation, const char *pass, const ir_function *function)
{
    if (translation->request->print_ir) {
        text_add(&translation->ir_text, "\n; after %s", pass);
        ir_print(&translation->ir_text, function);
    }
    if (translation->request->verify_ir)
        ir_verify(function, pass);
}

void translation_note_rewrite(translation *translation, const char *words)
{
    for (size_t i = 0; i < translation->rewrites.count; i++)
        if (translation->rewrites.items[i] == words)
            return;
    LIST_PUSH(translation->arena, translation->rewrites, words);
}

ir_buffer *translation_add_scratch(translation *translation, const char *name, ir_type type, int64_t length)
{
    ir_buffer *buffer = ARENA_NEW(translation->arena, ir_buffer);

    *buffer = (ir_buffer){.space = IR_SPACE_SCRATCH,
                          .index = translation->scratch.count,
                          .name = name,
                          .type = type,
                          .element = ir_storage_type(type),
                          .length = length,
                          .alignment = FULL_ALIGNMENT};
    LIST_PUSH(translation->arena, translation->scratch, buffer);
    return buffer;
}

void add_scheduled_kernel(translation *translation, scheduled_program *program, const char *role,
                          ir_function *function, plan_launch launch)
{
    if (launch.group_count == 0)
        return;
    ir_remove_dead(function);
    translation_trace(translation, "scheduling", function);
    LIST_PUSH(translation->arena, program->kernels, (scheduled_kernel){role, function, launch});
}
