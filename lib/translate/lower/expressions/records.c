/* Records. One that nothing writes to is just its items, as a list is. One that is written to lives in
 * memory, as an array of one element, so that it is a reference in the same way. */
#include <stdlib.h>
#include <string.h>

#include "translate/lower/lowering.h"
#include "translate/parse/diagnostic.h"

typedef struct member {
    record_key key;
    const value *value;
} member;

typedef struct member_list {
    LIST(const char *) names;
    value_list values;
} member_list;

typedef struct member_access {
    const syntax_node *member, *at;
    const value *stored;
} member_access;

/* A view that the kernel returns is read after the kernel's frame, which owns the node, has ended. */
static array_site *next_site(lowering *lowering, const syntax_node *node)
{
    node_facts *facts =
        facts_of(lowering, lowering->frame->call || !lowering->is_in_kernel ? node : &lowering->root);

    if (facts->round != lowering->round)
        facts->records_made = 0;
    facts->round = lowering->round;
    if (facts->records_made == facts->records.count)
        LIST_PUSH(lowering->arena, facts->records, ARENA_NEW(lowering->arena, array_site));
    array_site *site = facts->records.items[facts->records_made++];
    site->is_top_level = !lowering->is_in_kernel;
    return site;
}

static int compare_members(const void *left, const void *right)
{
    const record_key *a = &((const member *)left)->key, *b = &((const member *)right)->key;
    int order = strcmp(a->name, b->name);

    return order ? order : (a->written > b->written) - (a->written < b->written);
}

const value *make_record(lowering *lowering, const syntax_node *node, const char *const *names,
                         const value *const *items, size_t count)
{
    member *members = ARENA_ARRAY(lowering->arena, member, count + 1);
    record_key *keys = ARENA_ARRAY(lowering->arena, record_key, count);
    const value **sorted = ARENA_ARRAY(lowering->arena, const value *, count);
    size_t *places = ARENA_ARRAY(lowering->arena, size_t, count + 1), kept = 0;

    charge(lowering, count);
    for (size_t i = 0; i < count; i++)
        members[i] = (member){{names[i], i}, items[i]};
    qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || strcmp(keys[kept - 1].name, members[i].key.name) != 0) {
            keys[kept++] = members[i].key;
            places[members[i].key.written + 1] = 1;
        }
        sorted[kept - 1] = members[i].value;
    }
    for (size_t i = 0; i < count; i++)
        places[i + 1] += places[i];
    for (size_t i = 0; i < kept; i++)
        keys[i].written = places[keys[i].written];

    array_site *site = next_site(lowering, node);
    bool needs_memory = site_root(site)->needs_memory;
    value *contents = value_with_items(
        lowering,
        &(value){.form = FORM_RECORD, .count = kept, .keys = keys, .site = needs_memory ? NULL : site},
        sorted);
    if (!needs_memory)
        return contents;
    value *record = memory_allocate(lowering, site, 1, contents);
    record->form = FORM_RECORD_MEMORY;
    record->keys = keys;
    record->count = kept;
    memory_store(lowering, record, whole_op(lowering, 0), contents);
    return record;
}

/* An earlier round may have stored a record with other keys at the same site. */
const value *record_contents(lowering *lowering, const value *record)
{
    if (record->form == FORM_RECORD)
        return record;
    const value *held = memory_load(lowering, record, whole_op(lowering, 0));
    while (held->next && !have_same_keys(held, record))
        held = held->next;
    return value_alone(lowering, held);
}

size_t find_key(const value *record, const char *name)
{
    size_t first = 0, end = record->count;

    while (first < end) {
        size_t middle = (first + end) / 2;
        int order = strcmp(name, record->keys[middle].name);

        if (order == 0)
            return middle;
        first = order > 0 ? middle + 1 : first;
        end = order < 0 ? middle : end;
    }
    return record->count;
}

size_t written_key(const value *record, size_t position)
{
    size_t place = 0;

    while (record->keys[place].written != position)
        place++;
    return place;
}

bool is_complex_record(const value *alternative)
{
    return is_record_form(alternative->form) && alternative->count == 2 &&
           strcmp(alternative->keys[0].name, "im") == 0 && strcmp(alternative->keys[1].name, "re") == 0;
}

const value *are_same_record(lowering *lowering, const value *a, const value *b)
{
    if (!is_record_form(a->form) || !is_record_form(b->form))
        return lowering->booleans[false];
    /* Only a record in memory can be told from a copy. */
    if (has_items(a))
        require_memory(lowering, a->site);
    if (has_items(b))
        require_memory(lowering, b->site);
    if (has_items(a) || a->site != b->site)
        return lowering->booleans[false];
    ir_op *first = whole_op(lowering, 0);
    return value_of_op(lowering,
                       ir_binary(lowering->builder, IR_EQ, a->op ? a->op : first, b->op ? b->op : first));
}

static const value *take_contents(lowering *lowering, const value *alternative, const void *context)
{
    (void)context;
    if (!is_record_form(alternative->form))
        return NULL;
    value *contents = value_copy(lowering, record_contents(lowering, alternative));
    contents->site = NULL;
    return contents;
}

static bool is_named_in(const syntax_node *pattern, const char *name)
{
    for (size_t i = 0; pattern && i < pattern->items.count; i++)
        if (pattern->items.items[i]->kind == NODE_PROPERTY &&
            strcmp(pattern->items.items[i]->name, name) == 0)
            return true;
    return false;
}

static void spread_record(lowering *lowering, const value *source, const syntax_node *at,
                          const syntax_node *left_out, member_list *members)
{
    if (!source->next && is_flat_view(lowering, source))
        source = read_view(lowering, source);
    if (!find_form(source, is_record_form)) {
        refuse_later(lowering, at, "%s is not a record, so it has no members to spread",
                     describe(lowering, at));
        return;
    }
    for (const value *each = source; each; each = each->next)
        if (!is_record_form(each->form))
            emit_failure(lowering, ir_not(lowering->builder, each->when),
                         "this is spread, but is not a record");

    const value *contents = for_each_case(lowering, source, take_contents, NULL);
    if (contents->next)
        REFUSE(lowering, at, "the keys of %s must be the same for every cell", describe(lowering, at));
    charge(lowering, contents->count * contents->count / 64);
    for (size_t i = 0; i < contents->count; i++) {
        size_t place = written_key(contents, i);

        if (is_named_in(left_out, contents->keys[place].name))
            continue;
        LIST_PUSH(lowering->arena, members->names, contents->keys[place].name);
        LIST_PUSH(lowering->arena, members->values, contents->items[place]);
    }
}

const value *lower_record(lowering *lowering, const syntax_node *node)
{
    member_list members = {0};

    for (size_t i = 0; i < node->items.count; i++) {
        const syntax_node *item = node->items.items[i];

        if (item->right)
            REFUSE(lowering, item,
                   "a record's keys must be names, written out: use an array for numbered ones");
        const value *given = lower_expression(lowering, item->left);
        if (item->kind == NODE_SPREAD) {
            spread_record(lowering, given, item->left, NULL, &members);
        } else {
            LIST_PUSH(lowering->arena, members.names, item->name);
            LIST_PUSH(lowering->arena, members.values, given);
        }
    }
    return make_record(lowering, node, members.names.items, members.values.items, members.values.count);
}

const value *record_rest(lowering *lowering, const syntax_node *pattern, const syntax_node *rest,
                         const value *source)
{
    member_list members = {0};

    spread_record(lowering, source, rest, pattern, &members);
    return make_record(lowering, rest, members.names.items, members.values.items, members.values.count);
}

static bool has_key(const value *alternative, const char *name)
{
    return is_record_form(alternative->form) && find_key(alternative, name) < alternative->count;
}

/* A later round of a loop may yet bring a record that has the key. */
static void require_key(lowering *lowering, const value *subject, const member_access *access)
{
    suggestion suggestion = {.wanted = access->member->name};

    for (const value *each = subject; each; each = each->next)
        if (has_key(each, suggestion.wanted))
            return;
    for (const value *each = subject; each; each = each->next)
        for (size_t i = 0; is_record_form(each->form) && i < each->count; i++)
            suggestion_consider(&suggestion, each->keys[i].name);
    refuse_later(lowering, access->member, "%s has no member '%s'%s%s", describe(lowering, access->at),
                 suggestion.wanted, access->stored ? ", and a record's keys are fixed when it is made" : "",
                 suggestion_text(lowering->arena, &suggestion));
}

static const value *fail_for_member(lowering *lowering, const member_access *access)
{
    emit_failure(lowering, lowering->booleans[false]->op,
                 arena_format(lowering->arena, "%s has no member '%s' here", describe(lowering, access->at),
                              access->member->name));
    return NULL;
}

static const value *member_of(lowering *lowering, const value *alternative, const void *context)
{
    const member_access *access = context;

    if (alternative->form == FORM_UNDEFINED)
        return fail_for_member(lowering, access);
    if (!has_key(alternative, access->member->name))
        return lowering->undefined;
    const value *contents = record_contents(lowering, alternative);
    size_t place = find_key(contents, access->member->name);
    return place < contents->count ? require_usable(lowering, contents->items[place], access->member)
                                   : lowering->undefined;
}

const value *record_member(lowering *lowering, const value *subject, const syntax_node *member,
                           const syntax_node *at)
{
    member_access access = {member, at, NULL};

    if (member->kind != NODE_PROPERTY || member->left->kind != NODE_DEFAULT)
        require_key(lowering, subject, &access);
    const value *found = for_each_case(lowering, subject, member_of, &access);
    return found ? found : lowering->undefined;
}

static const value *store_member(lowering *lowering, const value *alternative, const void *context)
{
    const member_access *access = context;

    if (!has_key(alternative, access->member->name))
        return fail_for_member(lowering, access);
    if (!prepare_write(lowering, alternative, access->at))
        return NULL;
    const value *contents = record_contents(lowering, alternative);
    const value **items = ARENA_COPY(lowering->arena, const value *, contents->items, contents->count);
    size_t place = find_key(contents, access->member->name);

    if (place < contents->count)
        items[place] = access->stored;
    memory_store(lowering, alternative, whole_op(lowering, 0), value_with_items(lowering, contents, items));
    return NULL;
}

void record_store(lowering *lowering, const value *subject, const syntax_node *member, const value *stored)
{
    member_access access = {member, member->left, stored};

    require_key(lowering, subject, &access);
    for_each_case(lowering, subject, store_member, &access);
}
