/* Large copies to and from a card. A driver moves ordinary memory at a tenth of the bus's speed, so several
 * threads copy it in chunks through pinned memory. Each has two slots: it fills or empties one while the
 * device works on the other. */
#include <stdatomic.h>
#include <string.h>

#include "cl/queue.h"
#include "os/hardware.h"
#include "os/thread.h"

#define CHUNK_BYTES (2 * MEBIBYTE)

enum { MAX_COPIERS = 8, SLOTS = 2, MIN_CHUNKS = 4 };

typedef struct transfer {
    cl_command_queue queue;
    cl_mem buffer;
    size_t offset, size;
    const char *source; /* one of these two is NULL */
    char *target;
    atomic_size_t next_byte;
    atomic_int error;
} transfer;

typedef struct slot {
    char *pinned;
    cl_event event; /* NULL when the slot is free */
    size_t start, size;
} slot;

typedef struct copier {
    transfer *transfer;
    slot slots[SLOTS];
    os_thread thread;
} copier;

static bool succeeded(transfer *transfer, cl_int error)
{
    if (error != CL_SUCCESS)
        transfer->error = error;
    return error == CL_SUCCESS;
}

static void finish_chunk(transfer *transfer, slot *slot)
{
    if (!slot->event)
        return;
    if (succeeded(transfer, cl.WaitForEvents(1, &slot->event)) && transfer->target)
        memcpy(transfer->target + slot->start, slot->pinned, slot->size);
    cl.ReleaseEvent(slot->event);
    slot->event = NULL;
}

static bool start_chunk(transfer *transfer, slot *slot)
{
    cl_event event;
    cl_int error;

    slot->start = atomic_fetch_add(&transfer->next_byte, CHUNK_BYTES);
    if (slot->start >= transfer->size || transfer->error != CL_SUCCESS)
        return false;
    slot->size = transfer->size - slot->start < CHUNK_BYTES ? transfer->size - slot->start : CHUNK_BYTES;
    if (transfer->source) {
        memcpy(slot->pinned, transfer->source + slot->start, slot->size);
        error =
            cl.EnqueueWriteBuffer(transfer->queue, transfer->buffer, CL_FALSE, transfer->offset + slot->start,
                                  slot->size, slot->pinned, 0, NULL, &event);
    } else {
        error =
            cl.EnqueueReadBuffer(transfer->queue, transfer->buffer, CL_FALSE, transfer->offset + slot->start,
                                 slot->size, slot->pinned, 0, NULL, &event);
    }
    if (!succeeded(transfer, error))
        return false;
    slot->event = event;
    return succeeded(transfer, cl.Flush(transfer->queue));
}

static void *copy_chunks(void *argument)
{
    copier *copier = argument;
    size_t turn = 0;

    while (start_chunk(copier->transfer, &copier->slots[turn])) {
        turn = (turn + 1) % SLOTS;
        finish_chunk(copier->transfer, &copier->slots[turn]);
    }
    for (size_t i = 0; i < SLOTS; i++)
        finish_chunk(copier->transfer, &copier->slots[i]);
    return NULL;
}

static size_t most_copiers(void)
{
    return (size_t)(usable_core_count() < MAX_COPIERS ? usable_core_count() : MAX_COPIERS);
}

static cl_int run_transfer(opencl_queue *queue, transfer *transfer)
{
    copier copiers[MAX_COPIERS] = {0};
    size_t wanted = transfer->size / (SLOTS * CHUNK_BYTES), started = 1;
    cl_int error = cl.Finish(queue->queue); /* the threads would only spin behind earlier work */

    if (error != CL_SUCCESS)
        return error;
    for (size_t i = 0; i < MAX_COPIERS; i++) {
        copiers[i].transfer = transfer;
        for (size_t j = 0; j < SLOTS; j++)
            copiers[i].slots[j].pinned = (char *)queue->copy_slots.data + (i * SLOTS + j) * CHUNK_BYTES;
    }
    while (started < wanted && started < most_copiers() &&
           thread_start(&copiers[started].thread, copy_chunks, &copiers[started]))
        started++;
    copy_chunks(&copiers[0]);
    while (--started)
        thread_join(&copiers[started].thread);
    return transfer->error;
}

/* A simulator gains nothing, and takes calls from one thread only. */
bool should_copy_pinned(opencl_queue *queue, size_t size)
{
    const gpucl_device *device = &queue->base.device;

    return size >= MIN_CHUNKS * CHUNK_BYTES && !reads_host_memory(&device->figures) && !device->is_also_cpu &&
           pin_memory(queue, CHUNK_BYTES * MAX_COPIERS * SLOTS, &queue->copy_slots) == CL_SUCCESS;
}

cl_int pinned_write(opencl_queue *queue, cl_mem buffer, size_t offset, const void *data, size_t size)
{
    transfer transfer = {
        .queue = queue->queue, .buffer = buffer, .offset = offset, .size = size, .source = data};

    return run_transfer(queue, &transfer);
}

cl_int pinned_read(opencl_queue *queue, cl_mem buffer, size_t offset, void *out, size_t size)
{
    transfer transfer = {
        .queue = queue->queue, .buffer = buffer, .offset = offset, .size = size, .target = out};

    return run_transfer(queue, &transfer);
}
