/* Runs loads and stores. */
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "fallback/machine.h"

/* The buffer's lowest element. */
static char *buffer_start(const machine *m, const address *address)
{
    const ir_buffer *buffer = address->buffer;
    const void *first_element;

    switch (buffer->space) {
    case IR_SPACE_INPUT: first_element = m->arguments->inputs[buffer->index]; break;
    case IR_SPACE_OUTPUT: first_element = m->arguments->outputs[buffer->index]; break;
    case IR_SPACE_SCRATCH: first_element = m->arguments->scratch[buffer->index]; break;
    case IR_SPACE_TABLE: first_element = address->table; break;
    default: return m->memory + address->private_offset;
    }
    return buffer->first ? (char *)first_element + buffer->first * address->size : (char *)first_element;
}

static uint64_t row_start(const machine *m, const address *address, ptrdiff_t row)
{
    uint64_t start = address->constant + (uint64_t)row * address->row_step;

    for (size_t i = 0; i < address->terms.count; i++) {
        const address_term *term = &address->terms.items[i];
        const void *value = m->views[term->value].data + row * m->views[term->value].pitch;

        start += term->factor * (uint64_t)(term->is_wide ? *(const int64_t *)value : *(const int32_t *)value);
    }
    return start;
}

static lane_offsets row_offsets(const machine *m, const address *address, ptrdiff_t row)
{
    lane_offsets at = {row_start(m, address, row), address->lane_step, address->index_scale, NULL, NULL};

    if (address->index && m->routine->registers.items[address->index].type == IR_I64)
        at.index64 = machine_element(m, address->index, row, 0);
    else if (address->index)
        at.index32 = machine_element(m, address->index, row, 0);
    return at;
}

/* Whether `count` offsets from `start`, `step` apart, are all in the buffer. */
static bool stays_inside(const address *address, uint64_t start, uint64_t step, ptrdiff_t count)
{
    int64_t reach;

    return start < address->length && !__builtin_mul_overflow((int64_t)step, count - 1, &reach) &&
           start + (uint64_t)reach < address->length;
}

/* Points the register at the array itself, if the tile is a dense block of it. */
static bool read_in_place(const machine *m, const instruction *load, char *array)
{
    const address *address = load->address;
    ptrdiff_t rows = m->rows[load->shape], lanes = m->lanes[load->shape];

    if (!address->may_be_in_place || (address->has_row_terms && rows > 1))
        return false;
    uint64_t start = row_start(m, address, 0);
    if (!stays_inside(address, start, address->row_step, rows) ||
        !stays_inside(address, start + (uint64_t)lanes - 1, address->row_step, rows))
        return false;

    view *result = &m->views[load->operands.result];
    result->data = array + (ptrdiff_t)start * address->size;
    if (load->shape == SHAPE_FULL && rows > 1)
        result->pitch = (ptrdiff_t)address->row_step * address->size;
    return true;
}

void machine_read(const machine *m, const instruction *load)
{
    const address *address = load->address;
    char *array = buffer_start(m, address);
    if (read_in_place(m, load, array))
        return;

    const register_info *storage = &m->routine->registers.items[load->operands.result];
    const element_loops *loops = &m->code->loops->element[address->element];
    ptrdiff_t lanes = m->lanes[load->shape];

    m->views[load->operands.result] = (view){m->memory + storage->offset, storage->pitch};
    for (ptrdiff_t row = 0; row < m->rows[load->shape]; row++) {
        char *to = m->memory + storage->offset + row * storage->pitch;
        lane_offsets at = row_offsets(m, address, row);

        if (!address->index && stays_inside(address, at.start, at.step, lanes))
            loops->read(to, array + (ptrdiff_t)at.start * address->size, (ptrdiff_t)at.step, lanes);
        else
            loops->gather(to, array, address->length, at, lanes);
    }
}

/* Copies, sending whole cache lines straight to memory, which saves reading them first. */
static void stream(char *to, const char *from, size_t size)
{
    size_t done = 0;

#ifdef __SSE2__
    size_t head = -(uintptr_t)to % CACHE_LINE;
    if (head + CACHE_LINE <= size) {
        memcpy(to, from, head);
        for (done = head; done + CACHE_LINE <= size; done += CACHE_LINE)
            for (size_t i = done; i < done + CACHE_LINE; i += sizeof(__m128i))
                _mm_stream_si128((void *)(to + i), _mm_loadu_si128((const void *)(from + i)));
    }
#endif
    memcpy(to + done, from + done, size - done);
}

void machine_finish_writes(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

void machine_write(const machine *m, const instruction *store)
{
    const address *address = store->address;
    const element_loops *loops = &m->code->loops->element[address->element];
    char *array = buffer_start(m, address);
    uint32_t mask = store->operands.args[1];
    ptrdiff_t lanes = m->lanes[store->shape];

    for (ptrdiff_t row = 0; row < m->rows[store->shape]; row++) {
        const void *from = machine_element(m, store->operands.args[0], row, 0);
        lane_offsets at = row_offsets(m, address, row);

        if (address->index || mask)
            loops->scatter(array, from, mask ? machine_element(m, mask, row, 0) : NULL, at, lanes);
        else if (address->streams)
            stream(array + (ptrdiff_t)at.start * address->size, from, (size_t)(lanes * address->size));
        else
            loops->write(array + (ptrdiff_t)at.start * address->size, from, (ptrdiff_t)at.step, lanes);
    }
}
