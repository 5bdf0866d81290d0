/* The host: one run of a pipeline's JavaScript, straight from its syntax tree.
 *
 * A value that a function here returns lives at least until the expression being evaluated ends. A failure
 * unwinds to the run's entry point. */
#ifndef GPUCL_PIPELINE_HOST_H
#define GPUCL_PIPELINE_HOST_H

#include "pipeline/pipeline.h"
#include "pipeline/values/heap.h"

/* docs/pipelines.md lists these. */
enum {
    MAX_CALL_DEPTH = 500,
    MAX_HOST_NESTING = 5000, /* statements and expressions within each other, through calls */
    MAX_LIST_LENGTH = 1 << 24,
    MAX_STRING_BYTES = 1 << 24,
    MAX_VALUE_DEPTH = 64, /* lists, objects and closures within each other, where all must be looked at */
    BLOCK_ELEMENTS = 1024 /* of a row, that are read together */
};

enum { SELF_CONSTANTS = 1 }; /* where `this`, a record with one key, has its value */

/* A call under way. Its variables are on the stack, from `base` on. */
typedef struct activation {
    const syntax_function *function;
    host_object *closure;
    size_t base;
    const struct activation *caller;
    const syntax_node *call;
} activation;

/* The outermost loop that counts towards a limit. */
typedef struct counted_loop {
    const syntax_node *node;
    const activation *activation;
    double first, done;
} counted_loop;

/* The elements that were read last. */
typedef struct element_block {
    uint64_t array_version;
    int64_t offset, first;
    double elements[2 * BLOCK_ELEMENTS]; /* of any type */
} element_block;

typedef struct host {
    gpucl_pipeline *pipeline;
    cluster *cluster;       /* if all its ranks run the pipeline together; else NULL */
    arena *arena, *scratch; /* the second is a part, for one text at a time */
    gpucl_status status;    /* of a failure that has unwound */
    heap heap;

    const activation *activation;
    const syntax_node *node; /* being evaluated, for messages */
    int call_depth, nesting;
    host_object *given_constants, *self, *added; /* the caller's constants, `this`, and gpu.addFunction()'s */
    uint64_t top_level_end;                      /* on the heap's clock */

    history history; /* of every kernel call */
    bool is_unsettled;
    uint64_t calls;
    uint32_t shared_runs;
    call_origin **origins; /* by function, then by node */
    struct capture *capture;
    element_block block;
    counted_loop loop;
    double next_report;
} host;

/* The arguments are on the stack, from `first` on. */
typedef struct host_call {
    const struct host_builtin *builtin;
    host_value receiver;
    size_t first, count;
} host_call;

/* A function, an object such as Math, or a constant. A table of them ends with a NULL name. */
typedef struct host_builtin {
    const char *name;
    host_value (*call)(host *host, host_call call);
    int code; /* tells apart those that share a function */
    const struct host_builtin *members;
    double number;           /* if it has no function and no members */
    const char *kernel_name; /* if kernels have it too. Math's members need none. */
} host_builtin;

#define SHARED_GLOBAL(global, ...)                                                                           \
    {                                                                                                        \
        .kernel_name = #global, .name = #global, __VA_ARGS__                                                 \
    }
#define SHARED_MEMBER(global, member, ...)                                                                   \
    {                                                                                                        \
        .kernel_name = #global "." #member, .name = #member, __VA_ARGS__                                     \
    }

static inline host_value host_argument(const host *host, host_call call, size_t index)
{
    return index < call.count ? host->heap.stack.items[call.first + index] : host_undefined();
}

/* interpreter/failure.c */
_Noreturn void host_fail(host *host, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void host_fail_as(host *host, gpucl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Fails with the thread's last error, unless `status` is GPUCL_OK. */
void host_check(host *host, gpucl_status status);
/* The same, for what a callback has returned. */
void host_check_callback(host *host, gpucl_status status);
/* The same, for a call that may have made kernels log. Their lines are given first. */
void host_check_logging(host *host, gpucl_status status);
/* Fails if a kernel call is known to have failed. With `waits`, every call that has been queued is known. */
void host_check_calls(host *host, bool waits);
/* The same, for the calls that are held back too. */
void host_finish_calls(host *host);
/* "a list", "undefined" and so on. */
const char *host_kind_name(host_value value);
/* The variable or member that an expression names, in quotes, or else "this value". */
const char *host_describe(host *host, const syntax_node *node);

/* interpreter/names.c */
void host_check_names(host *host);

/* values/values.c */
host_object *host_create(host *host, host_kind kind, size_t data_bytes);
void host_append(host *host, host_object *object, host_value item);
host_value host_hold(host *host, host_value value);
/* Cuts the stack back to `mark`, and leaves just `value` there. */
host_value host_settle(host *host, size_t mark, host_value value);
host_value host_string(host *host, const char *text);
/* These give the key's place among the items, and its value; or else the record's count, and HOST_UNSET. */
size_t record_find(const host_object *record, const char *key);
host_value record_get(const host_object *record, const char *key);
void record_set(host *host, host_object *record, host_value key, host_value value);
void record_set_all(host *host, host_object *record, const host_object *other);
/* Of lists and records at any depth. */
host_value host_copy(host *host, host_value value, int depth);
bool host_is_function(host_value value);
/* A number, pending or not, or a boolean. */
bool host_is_numeric(host_value value);
bool host_is_true(host *host, host_value value);
/* `value`, or its number if it is pending. */
host_value host_resolve(host *host, host_value value);
/* Takes a number, a boolean or undefined. */
double host_to_number(host *host, host_value value);
/* Fails, naming `what`, unless it is a whole number within these. */
int64_t host_to_whole(host *host, host_value value, const char *what, double least, double most);

/* builtins/strings.c. Nothing may be evaluated between a text's beginning and its end. */
text host_begin_text(host *host);
host_value host_end_text(host *host, text *out);
/* As String() does, or with `shows` as console.log() does. */
void host_add_text(host *host, text *out, host_value value, bool shows);
host_value host_to_string(host *host, host_value value);
size_t string_length(const char *text);
extern const host_builtin string_methods[], number_methods[];

/* interpreter/variables.c */
void host_enter_scope(host *host, const syntax_scope *scope);
void host_hoist_functions(host *host, const syntax_scope *scope);
void host_leave_scope(host *host, const syntax_scope *scope);
/* Gives the next iteration its own copies of the variables that closures have captured. */
void host_renew_scope(host *host, const syntax_scope *scope);
host_value host_make_closure(host *host, const syntax_function *function);
host_value host_read_variable(host *host, const syntax_node *name);
void host_bind(host *host, const syntax_node *target, host_value value, bool declares);
host_value host_assign(host *host, const syntax_node *node);
host_value host_step(host *host, const syntax_node *node);

/* interpreter/expressions.c. Each value is left on the stack. */
host_value host_evaluate(host *host, const syntax_node *node);
host_value host_apply(host *host, host_value callee, host_call call);
/* Calls `callee` with `count` arguments, and leaves only its result on the stack. */
host_value host_call_with(host *host, host_value callee, const host_value *arguments, size_t count);
const syntax_node *host_descend(host *host, const syntax_node *node);
void host_ascend(host *host, const syntax_node *outer);

/* interpreter/operators.c */
host_value host_unary(host *host, operator_kind op, host_value operand);
host_value host_binary(host *host, operator_kind op, host_value left, host_value right);
bool host_needs_right(host *host, operator_kind op, host_value left);

/* interpreter/statements.c */
/* Makes room for the variables of `started`, which has its function, and makes it the running one. */
void host_activate(host *host, activation *started);
/* The arguments are taken off the caller. */
host_value host_call_closure(host *host, host_object *closure, host_call call);
void host_declare(host *host, const syntax_node *declarator);

/* interpreter/members.c. `at` is the expression that gave the object. */
host_value host_member(host *host, host_value object, const char *name, const syntax_node *at);
host_value host_element(host *host, host_value object, host_value key, const syntax_node *at);
void host_store(host *host, host_value object, host_value key, host_value value, const syntax_node *at);
/* Of a list or an array; else it fails. */
size_t host_length(host *host, host_value sequence, const syntax_node *at);
host_value host_item(host *host, host_value sequence, size_t index);
/* HOST_UNSET if the table has none of that name. */
host_value builtin_find(const host_builtin *table, const char *name);

/* builtins/lists.c */
extern const host_builtin sequence_methods[], list_methods[], array_members[];
/* A number as a typed array would hold it. */
host_value list_stored(host *host, const host_object *list, host_value value);
void list_append(host *host, host_object *list, host_value item);
host_value list_construct(host *host, host_call call);

/* builtins/complex.c */
extern const host_builtin complex_members[];
/* Whether it is a record of just `re` and `im`, which are numeric. */
bool host_is_complex(host_value value);
host_value host_complex(host *host, host_value re, host_value im);
void record_set_parts(host *host, host_object *record, host_value re, host_value im);

/* builtins/globals.c, math.c and gpu.c */
extern const host_builtin host_globals[], math_members[], gpu_members[];

/* values/arrays.c */
/* `object` is a new HOST_ARRAY, and takes over `array`. With rank 0 it becomes a pending number, or for a
 * complex type a record of two. */
void host_give_array(host *host, host_object *object, gpucl_array *array, bool is_view);
/* The same in two steps, of which the first cannot fail. */
void host_own_array(host *host, host_object *object, gpucl_array *array, bool is_view);
void host_split_complex(host *host, host_object *object);
void host_limit_pending(host *host);
/* The value has been checked. */
host_value host_import(host *host, gpucl_value value);
host_value array_item(host *host, host_object *array, int64_t index);
/* A row or pixel of an image of whole numbers as a list of numbers from 0 to 1; anything else as it is. */
host_value host_scale_image_part(host *host, host_value value);
void pending_fetch(host *host, host_object *pending);
/* If a list holds only real numbers or only complex ones, in rows of equal length, gives its shape and its
 * latest version. */
bool list_measure(const host_object *list, array_layout *layout, uint64_t *version);
/* Its array, as a kernel can take it. A view of one that is split among ranks becomes a copy. */
gpucl_array *host_whole_array(host *host, host_object *object);
/* A list of numbers on the device: of its own type if it has one, else of `type` or its complex kin. The list
 * keeps it. */
gpucl_array *list_upload(host *host, host_object *list, gpucl_type type);
/* Lends a row-major array with that value; `what` names it in a message. */
gpucl_array *host_export(host *host, host_value value, const char *what);

#endif
