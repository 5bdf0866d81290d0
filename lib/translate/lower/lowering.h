/* Lowering runs the kernel on IR values instead of numbers, and so inlines every call.
 *
 * Some things are seen too late: which variables a loop changes and to what types, which arrays are written.
 * So it works in rounds. Each starts from the most hopeful guesses that no earlier round has disproved, and
 * the first round to learn nothing is kept. What is learnt stays with the frames, which outlive rounds. */
#ifndef GPUCL_TRANSLATE_LOWER_LOWERING_H
#define GPUCL_TRANSLATE_LOWER_LOWERING_H

#include "translate/lower/value.h"
#include "translate/parse/limits.h"
#include "translate/translation.h"

enum { LONGEST_WRITTEN_OUT = 16 }; /* a length up to this is a constant, and needs no loop */
enum { LONGEST_SELECTED = 8 };     /* a list up to this long is read at any subscript without memory */

/* Anything that changes as a cell runs: a variable, a jump's flag, an output. */
typedef struct slot {
    const value *value; /* NULL outside its lifetime */
    const char *name;
    bool is_result;     /* a function's: it has no value until a `return` */
    bool is_shared;     /* made outside the kernel, so in JavaScript all cells would see one */
    bool is_read_stale; /* learnt: see value.is_stale */
    uint64_t stamp;     /* with `position`, marks it during one search */
    size_t position;
} slot;

typedef struct slot_value {
    slot *slot;
    const value *value;
} slot_value;

typedef LIST(slot_value) slot_value_list;

/* A slot that a loop changes, and the patterns of its values where an iteration begins and where the loop
 * ends. A pattern is NULL if the value there is the one from before the loop. */
typedef struct loop_variable {
    slot *slot;
    const value *head, *exit;
} loop_variable;

/* What belongs to one node in one frame. */
typedef struct node_facts {
    struct frame *callee;
    struct array_site *site;
    LIST(struct array_site *) records; /* one node may make several in a round */
    size_t records_made;
    unsigned round; /* of that count */
    slot broken, continued;
    LIST(loop_variable) variables;
    unsigned epoch;                    /* of `variables` */
    LIST(struct array_site *) holders; /* learnt: short ones from outside a loop, that store what it makes */
} node_facts;

/* A function, as inlined at one call. */
typedef struct frame {
    const syntax_function *function;
    struct frame *closure, *caller;
    const syntax_node *call;
    slot *variables;
    node_facts **facts;
    slot returned, result;
    size_t first_jump;
    bool is_in_kernel;
} frame;

/* Somewhere that control can jump to. Its flag is true from the jump until it gets there. */
typedef struct jump {
    const syntax_node *statement;
    node_kind kind; /* NODE_BREAK, NODE_CONTINUE or NODE_RETURN */
    slot *flag;
} jump;

typedef struct open_loop {
    struct open_loop *outer;
    node_facts *facts;
    frame *frame;
    ir_op *op;
    size_t trail_start, jump_count;
    size_t variable_count;      /* those that the IR loop was begun with */
    struct loop_ports *ports;   /* one for each of them */
    ir_op **same_at_every_exit; /* by position, or NULL */
    size_t exit_count;
    value_list held;  /* what its `holders` contain where an iteration begins */
    bool is_outgrown; /* its patterns have changed since it began, so this round will not be kept */
    bool is_left;     /* the rest of its body cannot be reached */
} open_loop;

/* A place that makes a local array or a record. */
typedef struct array_site {
    struct array_site *merged; /* lists that meet in one value share a fate */
    bool needs_memory;         /* learnt */
    bool is_top_level;
    bool is_being_filled; /* by library.js, which stores each element once */
    const struct typed_array *typed;
    const char *name;
    const value **made_items;   /* of the list as it was made */
    const value **tabled_items; /* the list that `table` holds */
    ir_buffer *table;

    const value *element; /* learnt: the pattern of all that is stored */
    unsigned epoch;
    unsigned used_in; /* the last round that loaded from its buffers or stored in them */
    int64_t length, copies;
    LIST(ir_buffer *) buffers; /* one for each part of `element` */
    const open_loop *loop;     /* the innermost that it is made in */
    struct array_site *keeper; /* learnt: an array from outside that loop, in which it is stored */
    slot made;                 /* then, how many have been made for the keeper */
    LIST(struct array_site *) kept;
} array_site;

typedef struct pending_site {
    failure_site site;
    const token *at;
    const frame *frame;
} pending_site;

typedef struct return_site {
    const syntax_function *function;
    const token *at;
    const value *value;
} return_site;

struct lowering {
    arena *arena;
    translation *translation;
    const translate_request *request;
    ir_type real;
    syntax_program **programs;
    frame **top_frames; /* for each source */
    const syntax_function *kernel;
    struct surroundings *surroundings; /* of a pipeline's kernel */
    size_t argument_count;             /* of the inputs, those that are no constants */
    frame *library;                    /* for library.js, once it is needed */
    const syntax_program *library_program;
    /* For each output and then for the bins, if it has a sub-kernel: the declaration, function and value. */
    size_t recorded_count;
    const syntax_declaration **sub_kernel_names;
    const value **sub_kernels;
    slot *recorded;
    slot draws, colour;
    syntax_node root; /* stands for the call of the kernel */

    unsigned round;
    unsigned epoch; /* a new epoch forgets every pattern */
    bool has_learnt, must_forget;
    size_t total_steps;
    uint64_t stamp;
    jmp_buf next_round;
    ir_buffer *log_counts, *log_wholes, *log_reals;

    /* The rest starts afresh with each round. */
    ir_builder *builder;
    const value *undefined, *booleans[2];
    frame *frame;
    const syntax_node *node; /* being lowered, for messages */
    open_loop *loop;
    LIST(jump) jumps;
    slot_value_list trail;     /* every write, with the value before it */
    slot_value_list survivors; /* values that hold unless the last `if` jumped; any write clears them */
    LIST(pending_site) sites;
    LIST(return_site) returns;
    LIST(message) logged;
    size_t most_logged; /* numbers in a line */
    reduction *updates; /* by output: how a scatter is updated */
    const char *deferred_refusal;
    bool is_in_kernel; /* rather than among the top-level constants */
    int depth;
    size_t steps, hidden_count;
    int64_t local_elements;
};

/* NULL for an array that is not typed. */
static inline const struct typed_array *typed_as(const value *array)
{
    return array->form != FORM_VIEW && array->site ? array->site->typed : NULL;
}

/* refusal.c */
_Noreturn void refuse_as(lowering *lowering, arena_failure failure, const token *at, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define REFUSE(lowering, node, ...) refuse_as(lowering, ARENA_BAD_KERNEL, (node)->token, __VA_ARGS__)
/* For a fault that the rest of a loop may yet disprove. Gives NaN to go on with. */
const value *refuse_later(lowering *lowering, const syntax_node *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The variable or member that an expression starts from, in quotes, or else "this value". */
const char *describe(lowering *lowering, const syntax_node *node);
const char *root_name(const syntax_node *node);
void charge(lowering *lowering, size_t steps);
/* Begins a level of nesting; pass what it returns to `ascend`. */
const syntax_node *descend(lowering *lowering, const syntax_node *node);
void ascend(lowering *lowering, const syntax_node *outer);
void emit_check(lowering *lowering, ir_op *holds, ir_op *reported, failure_site site);
void emit_check_of(lowering *lowering, ir_op *holds, ir_op *const *reported, size_t count, failure_site site);
/* Fails the run here, saying `text`. */
void emit_failure(lowering *lowering, ir_op *holds, const char *text);
/* Once for each place. */
void warn(lowering *lowering, const token *at, const char *format, ...) __attribute__((format(printf, 3, 4)));
void publish_sites(lowering *lowering);

/* link.c: parses the sources, picks the kernel and binds the names that it can reach. */
void link_program(lowering *lowering);
_Noreturn void refuse_unknown_name(lowering *lowering, const syntax_node *use);

/* The name of the sub-kernel that output `index` records, or with the count of outputs the bins'; or NULL. */
const char *sub_kernel_name(const translate_request *request, size_t index);

/* seen.c: what a pipeline's kernel is given, and finds around it. */
void surroundings_create(lowering *lowering);
void lower_surroundings(lowering *lowering);
const value *seen_at(const lowering *lowering, size_t index);
const char *seen_input_name(const lowering *lowering, size_t input);
/* Whether the pipeline declares it, and not a helper's source. */
bool is_seen_declaration(const lowering *lowering, const syntax_declaration *declaration);
/* These give a place among the seen values, or 0 if there is none. */
size_t find_seen_member(const translate_request *request, size_t record, const char *key);
size_t find_added(const translate_request *request, const char *name);
const value *seen_constant(lowering *lowering, const syntax_node *member);
/* Gives `found`, unless only the pipeline can use it. */
const value *require_usable(lowering *lowering, const value *found, const syntax_node *at);

/* state.c */
frame *frame_create(lowering *lowering, const syntax_function *function, frame *closure);
node_facts *facts_of(lowering *lowering, const syntax_node *node);
slot *slot_of(lowering *lowering, const syntax_declaration *declaration);
void slot_write(lowering *lowering, slot *slot, const value *value);
void trail_undo(lowering *lowering, size_t start);
/* Each slot whose value is not what it was at `start`, with that old value. */
slot_value_list trail_changes(lowering *lowering, size_t start);
void scope_enter(lowering *lowering, const syntax_scope *scope);
void scope_leave(lowering *lowering, const syntax_scope *scope);

/* branch.c. `branch_begin` and `branch_else` say whether the side that they begin can run. */
typedef struct branch {
    ir_op *condition, *op;
    size_t trail_start;
    slot_value_list first_values;
    const value *first_result;
    bool first_jumps;
} branch;

bool branch_begin(lowering *lowering, branch *branch, ir_op *condition);
bool branch_else(lowering *lowering, branch *branch, const value *first_result);
const value *branch_end(lowering *lowering, branch *branch, const value *second_result);
typedef const value *case_handler(lowering *lowering, const value *alternative, const void *context);
const value *for_each_case(lowering *lowering, const value *subject, case_handler *handle,
                           const void *context);

/* jumps.c */
void jump_open(lowering *lowering, const syntax_node *statement, node_kind kind, slot *flag);
void jump_close(lowering *lowering);
void jump_take(lowering *lowering, const syntax_node *statement, node_kind kind);
/* Whether control is on its way to one of this function's jumps below `end`. */
ir_op *jumps_pending(lowering *lowering, size_t end);
bool has_surely_jumped(const lowering *lowering);
void assume_jumped(lowering *lowering, size_t end);
void assume_not_jumped(lowering *lowering, size_t end);

/* loops.c. Without `trips`, only `loop_exit_if` and jumps end the loop. */
open_loop *loop_begin(lowering *lowering, const syntax_node *node, ir_op *trips);
void loop_exit_if(lowering *lowering, ir_op *condition);
/* Directly in a loop's body, turns a pending jump out of it into an IR_BREAK. */
void loop_exit_if_jumped(lowering *lowering);
void loop_end(lowering *lowering);
/* What a variable held when this iteration began, if the kernel ever looks at that. */
const value *loop_carried_value(const open_loop *loop, size_t position);

/* statements.c and switch.c. `ending` is a scope that ends with the statements, or NULL. */
void lower_statements(lowering *lowering, syntax_node *const *statements, size_t count,
                      const syntax_scope *ending);
void lower_declarator(lowering *lowering, const syntax_node *node);
void lower_switch(lowering *lowering, const syntax_node *node);

/* expressions.c */
const value *lower_expression(lowering *lowering, const syntax_node *node);
ir_op *lower_test(lowering *lowering, const syntax_node *node);
value_list lower_items(lowering *lowering, const syntax_node *node);
/* Begins the branch of `op` in which its right operand is needed. */
bool begin_right_operand(lowering *lowering, branch *branch, operator_kind op, const value *left);
const value *end_right_operand(lowering *lowering, branch *branch, operator_kind op, const value *left,
                               const value *right);

/* assign.c */
const value *read_variable(lowering *lowering, const syntax_node *name);
void bind_pattern(lowering *lowering, const syntax_node *target, const value *source, bool declares);
const value *lower_assignment(lowering *lowering, const syntax_node *node);
const value *lower_step(lowering *lowering, const syntax_node *node);

/* convert.c. `at` is the expression that gave the value. */
const value *to_number(lowering *lowering, const value *source, const syntax_node *at);
const value *to_boolean(lowering *lowering, const value *source);
ir_op *to_subscript(lowering *lowering, const value *source, const syntax_node *at);
ir_op *is_undefined(lowering *lowering, const value *source);
ir_op *real_op(lowering *lowering, const value *number);
/* `code` is IR_FLOOR, IR_CEIL, IR_TRUNC or IR_ROUND. */
const value *rounded(lowering *lowering, ir_code code, const value *number);
const value *rounded_to_single(lowering *lowering, const value *number);
ir_op *wrapped_op(lowering *lowering, ir_type type, const value *number);
/* A number as an element of that type, held in its ir_register_type. */
ir_op *element_op(lowering *lowering, element_type element, const value *number);
value *value_of_element(lowering *lowering, ir_op *op);
ir_op *whole_op(lowering *lowering, int64_t number);

/* operators.c */
const value *apply_unary(lowering *lowering, const syntax_node *node, const value *operand);
const value *apply_binary(lowering *lowering, const syntax_node *node, const value *left, const value *right);
const value *apply_arithmetic(lowering *lowering, operator_kind op, const value *a, const value *b);
const value *are_identical(lowering *lowering, const value *a, const value *b, const syntax_node *at);
/* `op`, which JavaScript would find to be `known` if operands `a` and `b` have their known values. */
value *derive(lowering *lowering, ir_op *op, double known, const value *a, const value *b);

/* math.c */
/* NULL past the last. */
const char *math_member_name(size_t index);
const value *math_member(lowering *lowering, const syntax_node *member);
const value *call_math(lowering *lowering, size_t index, const syntax_node *call, value_list arguments);
const value *raise_to_power(lowering *lowering, const value *base, const value *exponent);
const value *extreme(lowering *lowering, ir_code code, const value *a, const value *b);
/* A real from 0 to 1 as a whole number from 0 to 255, or NaN. */
const value *to_channel(lowering *lowering, const value *number);

/* members.c */
const value *find_global(lowering *lowering, const syntax_node *use);
const value *find_builtin(lowering *lowering, const syntax_node *use);
const char *global_name(size_t index);
bool is_error_name(const char *name);
const value *read_member(lowering *lowering, const value *object, const syntax_node *member);
/* Of a global, such as Math.abs or Complex.mul. */
const value *find_global_member(lowering *lowering, const syntax_node *full_name);
int pixel_channel(const value *object, const char *name);

/* records.c. `at` is the expression that gave the record. */
/* A later key replaces an earlier one of the same name. */
const value *make_record(lowering *lowering, const syntax_node *node, const char *const *names,
                         const value *const *items, size_t count);
const value *lower_record(lowering *lowering, const syntax_node *node);
/* Of one alternative: the FORM_RECORD that it holds now. */
const value *record_contents(lowering *lowering, const value *record);
/* The place of a key among the items, or their count. */
size_t find_key(const value *record, const char *name);
/* The place of the item whose key was written so many after the first. */
size_t written_key(const value *record, size_t position);
bool is_complex_record(const value *alternative);
/* Of one alternative each. */
const value *are_same_record(lowering *lowering, const value *a, const value *b);
const value *record_member(lowering *lowering, const value *subject, const syntax_node *member,
                           const syntax_node *at);
void record_store(lowering *lowering, const value *subject, const syntax_node *member, const value *stored);
/* The members that an object pattern has not named. */
const value *record_rest(lowering *lowering, const syntax_node *pattern, const syntax_node *rest,
                         const value *source);

/* library.c */
bool is_in_library(const token *at);
/* The node being lowered, or within library.js the call that led there. */
const syntax_node *users_node(const lowering *lowering);
/* What library.js declares as `prefix` and `name`, or NULL. */
const value *library_value(lowering *lowering, const char *prefix, const char *name);
/* The names that it declares with that prefix, for a message. */
const char *library_names(lowering *lowering, const char *prefix);
const value *find_intrinsic(lowering *lowering, const char *name);
const value *call_intrinsic(lowering *lowering, size_t index, const syntax_node *call);

/* messages.c */
void call_console(lowering *lowering, builtin which, const syntax_node *call);
void lower_throw(lowering *lowering, const syntax_node *node);
void publish_log(lowering *lowering);

/* scatter.c */
static inline bool is_scatter_form(value_form form)
{
    return form == FORM_SCATTER;
}

const value *scatter_member(lowering *lowering, const syntax_node *member);
const value *scatter_part(lowering *lowering, const value *subject, ir_op *subscript);
const value *scatter_length(lowering *lowering, const value *subject);
_Noreturn void refuse_reading_scatter(lowering *lowering, const value *alternative, const syntax_node *at);
/* How an output is updated, even by a statement that these arguments rule out. */
reduction scatter_kind(lowering *lowering, size_t index);
/* `node` assigns to `element`, or steps it. */
void scatter_update(lowering *lowering, const syntax_node *node, const value *element);

/* bounds.c */
ir_op *in_range(lowering *lowering, ir_op *subscript, ir_op *length);
const axis_bounds *bounds_of(const lowering *lowering, const char *name);
/* Applies a mode to `*subscript`, and narrows `*exists` to whether there is then an element. */
void apply_bounds(lowering *lowering, bounds_setting mode, const char *name, const value *length,
                  ir_op **subscript, ir_op **exists);
void check_bounds_names(lowering *lowering);

/* calls.c */
const value *lower_call(lowering *lowering, const syntax_node *node);
const value *call_function(lowering *lowering, const value *callee, const syntax_node *call,
                           value_list arguments);
const syntax_node *argument_node(const syntax_node *call, size_t position);

/* inputs.c */
/* Whether float32 cannot hold all its values. */
static inline bool is_wide_integer(element_type element)
{
    return !element_is_float(element) && element_size(element) >= sizeof(int32_t);
}

const value *input_value(lowering *lowering, size_t index);
const char *input_name(lowering *lowering, size_t index);
/* In a generic translation, makes a constant a parameter of the program. It still folds as a constant. */
value *hide_constant(lowering *lowering, value *constant, const char *name);
const value *size_value(lowering *lowering, int64_t size, const char *name);
const value *extent_value(lowering *lowering, int axis);
const value *thread_value(lowering *lowering, int axis);

const value *view_length(lowering *lowering, const value *view);
/* As `view_element`, but a pixel stays a view. */
const value *view_part(lowering *lowering, const value *view, ir_op *subscript);
const value *view_element(lowering *lowering, const value *view, ir_op *subscript);
bool is_flat_view(const lowering *lowering, const value *alternative);
const value *read_view(lowering *lowering, const value *view);
/* Without a complex number's parts. */
int view_rank(const lowering *lowering, const value *view);
/* Row-major, among all the output's cells. */
const value *cell_number(lowering *lowering);

/* arrays.c: what all arrays can do. `at` is the expression that gave the array. */
const value *for_each_array(lowering *lowering, const value *subject, const syntax_node *at,
                            case_handler *handle, const void *context);
const value *array_length(lowering *lowering, const value *array, const syntax_node *at);
const value *array_element(lowering *lowering, const value *array, ir_op *subscript, const syntax_node *at);
void array_store(lowering *lowering, const value *array, ir_op *subscript, const value *stored,
                 const syntax_node *at);
void array_spread(lowering *lowering, const value *array, const syntax_node *at, value_list *items);
void array_fill(lowering *lowering, const value *array, const syntax_node *call, value_list arguments);
/* Of one alternative. Returns whether it is in memory. One that is not will be, in the next round. */
bool prepare_write(lowering *lowering, const value *target, const syntax_node *at);
/* Of one alternative. */
int64_t known_length(const lowering *lowering, const value *array);

/* lists.c */
array_site *site_root(array_site *site);
void require_memory(lowering *lowering, array_site *site);
const value *list_element(lowering *lowering, const value *list, ir_op *subscript);

/* memory.c */
value *memory_allocate(lowering *lowering, array_site *site, int64_t length, const value *pattern);
/* Call where an iteration begins. */
void memory_note_held(lowering *lowering, open_loop *loop);
const value *memory_load(lowering *lowering, const value *array, ir_op *subscript);
void memory_store(lowering *lowering, const value *array, ir_op *subscript, const value *stored);
void memory_fill(lowering *lowering, const value *array, ir_op *first, ir_op *count, const value *stored);
void memory_copy(lowering *lowering, const value *array, const value *source, const syntax_node *at);

/* lengths.c */
int64_t static_length(lowering *lowering, const value *length, const syntax_node *at);

/* The same, for a slice. A cell must still check it, since that may be cut short at an end. */
int64_t slice_length(lowering *lowering, const value *length, const value *start, const value *end);

/* constructors.c */
const value *make_array(lowering *lowering, const syntax_node *node, value_list items);
/* With a `filler`, this is Array(n).fill(filler). */
const value *construct_array(lowering *lowering, const syntax_node *call, value_list arguments,
                             const value *filler);
const value *construct_typed(lowering *lowering, size_t index, const syntax_node *call, value_list arguments);
/* Of the same type as `model`, if that is a typed array. Each element must be stored before it is read. */
const value *construct_empty(lowering *lowering, const syntax_node *call, const value *model, int64_t length);
/* What to use in its place, once they all are. */
const value *construct_filled(lowering *lowering, const syntax_node *call, const value *array);
const char *typed_array_name(size_t index);
const value *as_stored(lowering *lowering, const array_site *site, const value *source);

/* recorded.c */
void recording_begin(lowering *lowering);
/* A copy that later writes leave alone. Views stay views, unless `copies_views`. */
const value *snapshot(lowering *lowering, const value *source, bool copies_views);
void record_call(lowering *lowering, const value *callee, const syntax_node *call, const value *result);
const value *call_color(lowering *lowering, const syntax_node *call, value_list arguments);

/* shapes.c: what the kernel and its sub-kernels return. Output `index` may be the bins. */
typedef struct trailing_shape {
    int rank; /* -1 while only NaN has been seen, which suits any shape */
    int64_t lengths[MAX_RANK];
    bool is_complex;
} trailing_shape;

const syntax_function *function_of_output(const lowering *lowering, size_t index);
/* Whether the request has an output for each key of the result. If not, the translation gets the keys. */
bool settle_result_keys(lowering *lowering, const value *result);
/* What an output takes from a value that its function returns. */
const value *part_for_output(lowering *lowering, size_t index, const value *returned);
trailing_shape shape_of_output(lowering *lowering, size_t index, const value *source);
void warn_of_rounded_integers(lowering *lowering, size_t index);

/* outputs.c */
bool is_widened_extreme(const kernel_output *output);
element_type output_type(lowering *lowering, size_t index);
void outputs_write(lowering *lowering, const value *result);

#endif
