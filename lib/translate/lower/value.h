/* What an expression stands for while a kernel is lowered. Values never change once made.
 *
 * Where paths meet, a value may be one of several alternatives, such as a number or `undefined`, or a row
 * of either of two arguments. Exactly one alternative's `when` is true.
 *
 * A value also serves as a pattern for others of its type: it says into which IR values they come apart. */
#ifndef GPUCL_TRANSLATE_LOWER_VALUE_H
#define GPUCL_TRANSLATE_LOWER_VALUE_H

#include "translate/ir/builder.h"
#include "translate/parse/syntax.h"

typedef struct lowering lowering;

typedef enum value_form {
    FORM_UNDEFINED,
    FORM_ABSENT, /* the output of a sub-kernel that has not been called */
    FORM_BOOLEAN,
    FORM_NUMBER,
    FORM_VIEW,   /* input `index` after `count` subscripts, which are checked only when an element is read */
    FORM_LIST,   /* a local array that nothing writes to, as its `count` items */
    FORM_MEMORY, /* a local array in the buffers of its `site` */
    FORM_RECORD, /* one that nothing writes to, as an item for each of its `keys` */
    FORM_RECORD_MEMORY, /* one that is written to, as the only element of the buffers of its `site` */
    FORM_SCATTER,       /* output `index` after `count` subscripts */
    FORM_FUNCTION,
    FORM_BUILTIN, /* a `builtin` */
    FORM_MATH,    /* function `index` of Math */
    FORM_TYPED,   /* constructor `index` of a typed array */
    FORM_NATIVE   /* native function `index` */
} value_form;

typedef enum builtin {
    BUILTIN_THIS,
    BUILTIN_THREAD,
    BUILTIN_OUTPUT,
    BUILTIN_CONSTANTS,
    BUILTIN_SCATTER,
    BUILTIN_COLOR,
    BUILTIN_MATH,
    BUILTIN_ARRAY,
    BUILTIN_COMPLEX,
    BUILTIN_NUMBER,
    BUILTIN_CONSOLE,
    BUILTIN_LOG,
    BUILTIN_ASSERT,
    BUILTIN_HOST_ONLY,
    BUILTIN_FIRST_INTRINSIC /* see library.c */
} builtin;

/* How firmly a number or boolean is known to be `known`. */
typedef enum certainty {
    CERTAINTY_NONE,
    CERTAINTY_PLANNED, /* exact for this plan, but not to be written into its text */
    CERTAINTY_CONSTANT
} certainty;

/* A record's items are in the order of its keys' spelling, so that two with the same keys are of a kind. */
typedef struct record_key {
    const char *name;
    size_t written; /* its place in the order in which they were first written */
} record_key;

typedef struct value {
    value_form form;
    certainty certainty;
    bool was_real;        /* a whole number that the dialect calls real, so its products have signed zeros */
    bool is_size;         /* a constant that comes from a small size, and whose op is an IR_SIZE */
    bool is_pixel;        /* an array with .r, .g, .b and .a */
    bool has_records;     /* within its items */
    bool is_wide_element; /* a number straight from an array of 32 or 64-bit integers */
    bool is_stale;        /* it may refer to memory that an earlier iteration of a loop allocated */
    ir_op *when;          /* NULL if there is no other alternative */
    const struct value *next;

    /* A number or boolean. For memory, which of its site's copies, as an offset; for a list, where it lies
     * in its `table`. */
    ir_op *op;
    union {
        struct {
            double known;              /* in binary64, whatever the precision */
            ir_op *as_real;            /* a whole number's real form, if that is more than a conversion */
            ir_op *dividend, *divisor; /* whole numbers, of which this real is the quotient */
        };
        struct {
            size_t index, count;
            ir_op **subscripts;
            const syntax_node *origin; /* a view's last subscript */
        };
    };
    union {
        struct {
            const struct value **items;
            const record_key *keys;
            struct array_site *site;
            ir_buffer *table;
            uint32_t weight, depth; /* how many elements lie within it, and how deep */
        };
        struct {
            const syntax_function *function;
            struct frame *closure;
        };
    };
} value;

typedef LIST(const value *) value_list;

/* One IR value of a value that has come apart. `op` is NULL if any value of the type will do. */
typedef struct part {
    ir_type type;
    ir_op *op;
} part;

typedef LIST(part) part_list;

static inline bool is_array_form(value_form form)
{
    return form == FORM_VIEW || form == FORM_LIST || form == FORM_MEMORY;
}

static inline bool is_record_form(value_form form)
{
    return form == FORM_RECORD || form == FORM_RECORD_MEMORY;
}

static inline bool has_items(const value *value)
{
    return value->form == FORM_LIST || value->form == FORM_RECORD;
}

static inline bool is_in_memory(const value *value)
{
    return value->form == FORM_MEMORY || value->form == FORM_RECORD_MEMORY;
}

static inline bool is_only(const value *value, value_form form)
{
    return value->form == form && !value->next;
}

static inline bool is_whole(const value *number)
{
    return number->op->type == IR_WHOLE;
}

/* value.c */
value *value_new(lowering *lowering, value_form form, size_t index);
value *value_copy(lowering *lowering, const value *original);
/* A number or a boolean, by the operation's type. */
value *value_of_op(lowering *lowering, ir_op *op);
/* Whole if it has no fraction. */
value *value_constant(lowering *lowering, double number);
value *value_list_of(lowering *lowering, struct array_site *site, const value **items, size_t count);
/* A list or record like `model`, with other items. */
value *value_with_items(lowering *lowering, const value *model, const value **items);
bool have_same_keys(const value *a, const value *b);
/* The first alternative of a form that `is_wanted`, or NULL. */
const value *find_form(const value *alternatives, bool (*is_wanted)(value_form));
const value *value_alone(lowering *lowering, const value *alternative);
bool values_are_same(const value *a, const value *b);
bool value_holds_memory(const value *value);

/* A pattern for both; `a` itself if that will do. Either may be NULL. */
const value *value_join(lowering *lowering, const value *a, const value *b);
/* Adds the parts of `source`, which may be NULL, converted to the types of `pattern`. */
void value_take_apart(lowering *lowering, const value *pattern, const value *source, part_list *parts);
/* The reverse; moves `*ops` past those that it takes. */
value *value_assemble(lowering *lowering, const value *pattern, ir_op *const **ops);
ir_op *part_op(lowering *lowering, part part);

ir_op *select_op(lowering *lowering, ir_op *condition, ir_op *if_true, ir_op *if_false);
const value *value_select(lowering *lowering, ir_op *condition, const value *if_true, const value *if_false);

#endif
