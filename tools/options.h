/* The command line, parsed. All text points into argv. */
#ifndef GPUCL_TOOLS_OPTIONS_H
#define GPUCL_TOOLS_OPTIONS_H

#include <gpucl/gpucl.h>

typedef enum command_action {
    ACTION_RUN,
    ACTION_TRANSLATE,
    ACTION_DEVICES,
    ACTION_CHECK,
    ACTION_HELP,
    ACTION_VERSION
} command_action;

/* One use of an option of the form [KEY=]TEXT. */
typedef struct keyed_option {
    const char *key; /* or NULL */
    char *text;
    int64_t number; /* the type, reduction or count that `text` names */
    size_t count;   /* of the extents or modes that it lists */
    int64_t extent[3];
    gpucl_bounds modes[GPUCL_MAX_RANK];
} keyed_option;

typedef struct keyed_list {
    keyed_option *items;
    size_t count;
} keyed_list;

typedef struct command_options {
    command_action action;
    const char *kernel_path, *entry, *save_path, *target;
    char *const *words;     /* argv itself */
    const char *case_words; /* in the names of the cases to check, or NULL for all */
    keyed_list arguments, constants, aliases, maps, types, reductions, scatters, bounds;
    keyed_option bins;

    int64_t extent[3];
    gpucl_box cell;
    size_t axis_count, cell_axis_count;
    gpucl_mode mode;
    int64_t precision, math; /* a gpucl_precision and a gpucl_math */
    int64_t device, max_iterations, timed_runs, timeout;
    uint64_t seed;
    bool graphical, json, print_ir, profile, traps_nan, tune;
} command_options;

/* Says what is malformed, if anything is. It writes to argv's strings. Free the options either way. */
bool options_parse(int argc, char **argv, command_options *options);
void options_free(command_options *options);

#endif
