/* The keys and trailing axes of what the kernel and its sub-kernels return. */
#include <math.h>
#include <string.h>

#include "translate/lower/lowering.h"

typedef struct shape_finder {
    size_t index;
    const token *returned_at; /* the `return` whose shape is being settled, if it is one alone */
    trailing_shape shape;
} shape_finder;

const syntax_function *function_of_output(const lowering *lowering, size_t index)
{
    return lowering->sub_kernels[index] ? lowering->sub_kernels[index]->function : lowering->kernel;
}

static bool is_missing(const value *source)
{
    return source->form == FORM_UNDEFINED || source->form == FORM_ABSENT ||
           (source->form == FORM_NUMBER && source->certainty == CERTAINTY_CONSTANT && isnan(source->known));
}

static bool has_outputs_as_keys(const value *alternative)
{
    return is_record_form(alternative->form) && !is_complex_record(alternative);
}

/* The first such record that the kernel returns, or NULL. */
static const value *find_returned_record(lowering *lowering)
{
    const value *first = NULL;
    bool has_others = false;

    for (size_t i = 0; i < lowering->returns.count; i++) {
        const return_site *site = &lowering->returns.items[i];

        for (const value *each = site->value; each && site->function == lowering->kernel; each = each->next) {
            first = !first && has_outputs_as_keys(each) ? each : first;
            has_others |= has_outputs_as_keys(each) ? !have_same_keys(first, each) : !is_missing(each);
            if (first && has_others)
                refuse_as(lowering, ARENA_BAD_KERNEL, site->at,
                          "the kernel returns values that differ: each must be a record with the same keys");
        }
    }
    return first;
}

/* An arrow function's body is returned, even if it only updates a scatter. */
static bool only_scatters(const lowering *lowering, const value *result)
{
    const syntax_function *kernel = lowering->kernel;
    bool has_scatter = false;

    for (size_t i = 0; i < lowering->request->output_count; i++)
        has_scatter |= lowering->request->outputs[i].scatter_rank > 0;
    if (!kernel->returns_value || !has_scatter)
        return has_scatter;
    const syntax_node *body = kernel->body.items[0];
    return result->form == FORM_SCATTER && body->kind == NODE_RETURN &&
           (body->left->kind == NODE_ASSIGN || body->left->kind == NODE_PREFIX ||
            body->left->kind == NODE_POSTFIX);
}

/* The arguments may rule out the kernel's first `return`, but its literal still gives the order. */
static const char *key_at(const lowering *lowering, const value *record, size_t position)
{
    const syntax_node *literal = lowering->kernel->returned_object;
    bool is_spelt = literal && literal->items.count == record->count;

    for (size_t i = 0; is_spelt && i < record->count; i++) {
        size_t uses = 0;

        for (size_t j = 0; j < record->count; j++)
            uses += literal->items.items[j]->kind == NODE_PROPERTY && !literal->items.items[j]->right &&
                    strcmp(literal->items.items[j]->name, record->keys[i].name) == 0;
        is_spelt = uses == 1;
    }
    return is_spelt ? literal->items.items[position]->name : record->keys[written_key(record, position)].name;
}

static bool is_among_outputs(const translate_request *request, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(request->outputs[i].key, key) == 0)
            return true;
    return false;
}

/* Once the keys are known, their order stays. */
bool settle_result_keys(lowering *lowering, const value *result)
{
    const translate_request *request = lowering->request;
    const value *record = request->graphical ? NULL : find_returned_record(lowering);
    size_t count = record ? record->count : request->graphical || !only_scatters(lowering, result), given = 0;
    const char **keys = ARENA_ARRAY(lowering->arena, const char *, count + 1);

    if (record && (count == 0 || count > MAX_RESULT_KEYS))
        refuse_as(lowering, ARENA_BAD_KERNEL, lowering->kernel->token,
                  "the record that a kernel returns must have from 1 to %d keys", MAX_RESULT_KEYS);
    while (given < request->output_count && is_result_output(&request->outputs[given]))
        given++;
    bool is_settled = given == count;
    for (size_t i = 0; i < count; i++) {
        keys[i] = record ? key_at(lowering, record, i) : "result";
        is_settled = is_settled && is_among_outputs(request, given, keys[i]);
    }
    lowering->translation->result_keys = is_settled ? NULL : keys;
    lowering->translation->result_key_count = count;
    return is_settled;
}

static const value *take_key(lowering *lowering, const value *alternative, const void *key)
{
    if (!has_outputs_as_keys(alternative))
        return alternative;
    const value *contents = record_contents(lowering, alternative);
    return contents->items[find_key(contents, key)];
}

const value *part_for_output(lowering *lowering, size_t index, const value *returned)
{
    bool has_keys = false;

    for (const value *each = returned; each && !lowering->sub_kernels[index]; each = each->next)
        has_keys |= has_outputs_as_keys(each);
    return has_keys ? for_each_case(lowering, returned, take_key, lowering->request->outputs[index].key)
                    : returned;
}

static void blame_a_return(lowering *lowering, size_t index);

_Noreturn static void refuse_shape(lowering *lowering, const shape_finder *finder, const char *fault)
{
    if (!finder->returned_at)
        blame_a_return(lowering, finder->index);
    refuse_as(lowering, ARENA_BAD_KERNEL,
              finder->returned_at ? finder->returned_at : function_of_output(lowering, finder->index)->token,
              "%s %s", lowering->sub_kernels[finder->index] ? "this sub-kernel" : "the kernel", fault);
}

static void settle_axis(lowering *lowering, shape_finder *finder, int axis, int64_t length)
{
    trailing_shape *shape = &finder->shape;
    bool is_end = length < 0;

    if (axis == MAX_RANK && !is_end)
        refuse_shape(lowering, finder, "returns arrays that are nested too deeply");
    if (is_end ? (shape->rank >= 0 && shape->rank != axis) || (axis < MAX_RANK && shape->lengths[axis] >= 0)
               : shape->rank == axis || (shape->lengths[axis] >= 0 && shape->lengths[axis] != length))
        refuse_shape(
            lowering, finder,
            "returns values that differ in shape: each must be a number, or an array of the same lengths");
    if (is_end)
        shape->rank = axis;
    else
        shape->lengths[axis] = length;
}

static void check_form(lowering *lowering, const shape_finder *finder, const value *source)
{
    if (source->form == FORM_SCATTER)
        refuse_shape(lowering, finder, "returns part of a scatter, which cannot be read");
    if (has_outputs_as_keys(source))
        refuse_shape(
            lowering, finder,
            "returns a record where an output can hold only numbers, complex numbers and arrays of them");
    if (source->form >= FORM_FUNCTION)
        refuse_shape(lowering, finder, "returns a function or an object, which an output cannot hold");
}

static void settle_shape(lowering *lowering, shape_finder *finder, int axis, const value *source,
                         bool is_pattern)
{
    bool has_array = false;

    for (const value *each = source; each; each = each->next)
        has_array |= is_array_form(each->form) && !is_flat_view(lowering, each);
    for (; source; source = source->next) {
        charge(lowering, 1);
        check_form(lowering, finder, source);
        finder->shape.is_complex |=
            is_complex_record(source) ||
            (source->form == FORM_VIEW && lowering->request->inputs[source->index].layout.is_complex);
        if (!is_array_form(source->form) || is_flat_view(lowering, source)) {
            /* Array(n) holds a number until its rows are stored. */
            if (!is_missing(source) && !(is_pattern && has_array))
                settle_axis(lowering, finder, axis, -1);
        } else if (source->form == FORM_VIEW) {
            const int64_t *shape = lowering->request->inputs[source->index].layout.shape;
            for (int i = (int)source->count, rank = view_rank(lowering, source); i <= rank; i++)
                settle_axis(lowering, finder, axis + i - (int)source->count, i < rank ? shape[i] : -1);
        } else {
            settle_axis(lowering, finder, axis, known_length(lowering, source));
            if (source->form == FORM_MEMORY)
                settle_shape(lowering, finder, axis + 1, source->site->element, true);
            for (size_t i = 0; source->form == FORM_LIST && i < source->count; i++)
                settle_shape(lowering, finder, axis + 1, source->items[i], false);
        }
    }
}

static shape_finder begin_shape(const lowering *lowering, size_t index)
{
    shape_finder finder = {.index = index, .shape.rank = -1};

    for (int axis = 0; axis < MAX_RANK; axis++)
        finder.shape.lengths[axis] = -1;
    if (index == 0 && lowering->request->graphical)
        finder.shape.lengths[0] = 4;
    return finder;
}

/* What one `return` gave an output, as a pattern that may not be read, since its branch has ended. */
static const value *returned_part(const lowering *lowering, size_t index, const value *alternative)
{
    if (lowering->sub_kernels[index] || !has_outputs_as_keys(alternative))
        return NULL;
    const value *contents = alternative->form == FORM_RECORD ? alternative : alternative->site->element;
    size_t place = find_key(contents, lowering->request->outputs[index].key);
    return place < contents->count ? contents->items[place] : NULL;
}

/* The merged value has lost its places, so find the first `return` that disagrees with those before it. */
static void blame_a_return(lowering *lowering, size_t index)
{
    shape_finder finder = begin_shape(lowering, index);

    for (size_t i = 0; i < lowering->returns.count; i++) {
        const return_site *site = &lowering->returns.items[i];
        const value *part = site->function == function_of_output(lowering, index)
                                ? returned_part(lowering, index, site->value)
                                : NULL;

        finder.returned_at = site->at;
        if (site->function == function_of_output(lowering, index))
            settle_shape(lowering, &finder, 0, part ? part : site->value, false);
    }
}

trailing_shape shape_of_output(lowering *lowering, size_t index, const value *source)
{
    shape_finder finder = begin_shape(lowering, index);
    trailing_shape *shape = &finder.shape;

    settle_shape(lowering, &finder, 0, source, false);
    for (shape->rank = 0; shape->rank < MAX_RANK && shape->lengths[shape->rank] >= 0;)
        shape->rank++;
    return *shape;
}

static bool holds_wide_element(const lowering *lowering, const value *source)
{
    for (; source; source = source->next) {
        if (source->is_wide_element ||
            (source->form == FORM_VIEW &&
             is_wide_integer(lowering->request->inputs[source->index].layout.element)))
            return true;
        for (size_t i = 0; source->form == FORM_LIST && i < source->count; i++)
            if (holds_wide_element(lowering, source->items[i]))
                return true;
    }
    return false;
}

void warn_of_rounded_integers(lowering *lowering, size_t index)
{
    for (size_t i = 0; i < lowering->returns.count && lowering->request->keeps_log; i++) {
        const return_site *site = &lowering->returns.items[i];

        if (site->function != function_of_output(lowering, index))
            continue;
        const value *part = returned_part(lowering, index, site->value);
        if (holds_wide_element(lowering, part ? part : site->value))
            warn(lowering, site->at,
                 "an element of an integer array is returned into float32, which rounds past 2^24: set the "
                 "type of '%s'",
                 lowering->request->outputs[index].key);
    }
}
