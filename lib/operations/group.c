#include "operations/group.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char group_cl[];

group_program group_program_for(const operation *op, const char *source)
{
    group_program program = {source, LARGEST_GROUP, "-w"};

    while (program.group_size > op->device->max_group_size)
        program.group_size /= 2;
    program_define(&program, "GROUP=%d HAS_WARPS=%d", program.group_size,
                   target_has_warp_exchange(op->device));
    return program;
}

void program_define(group_program *program, const char *format, ...)
{
    char words[sizeof program->options], *rest;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    for (const char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        size_t length = strlen(program->options);

        snprintf(program->options + length, sizeof program->options - length, " -D%s", word);
    }
}

const char *unsigned_type(size_t size)
{
    static const char *const names[] = {
        [1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong", [16] = "uint4"};

    return names[size];
}

void program_define_keys(group_program *program, element_type element, key_order order)
{
    key_rule rule = key_rule_for(element, order);

    program_define(program,
                   "BITS=%s KEY=%s MAGNITUDE=%#" PRIx64 " INFINITE=%#" PRIx64 " FLIP=%#" PRIx64
                   " NEGATIVE_FLIP=%#" PRIx64 " NAN_KEY=%#" PRIx64 " ZERO_TWIN=%#" PRIx64,
                   unsigned_type(rule.size), rule.size == 8 ? "ulong" : "uint", rule.magnitude, rule.infinity,
                   rule.flip, rule.negative_flip, rule.nan_key, rule.zero_twin);
}

gpucl_status program_launch(operation *op, const group_program *program, const char *kernel,
                            int64_t group_count, const own_argument *arguments, size_t argument_count)
{
    char *source = malloc(strlen(group_cl) + strlen(program->source) + 1);

    if (!source)
        return FAIL_NO_MEMORY();
    stpcpy(stpcpy(source, group_cl), program->source);
    gpucl_status status =
        operation_launch(op, (own_kernel){source, program->options, kernel, program->group_size}, group_count,
                         arguments, argument_count);
    free(source);
    return status;
}
