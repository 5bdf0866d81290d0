/* Each rank says whose blocks its partials have touched. It then sends those ranks the runs of touched slots,
 * in packets of a bounded size. An owner adds them in a fixed order, so no sum depends on timing. */
#include "cluster/combine/scatter.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "operations/operation.h"

enum {
    PACKET_BYTES = 1 << 20,
    SKIPPED_SLOTS = 256, /* so many untouched ones are passed over at once */
    GAP_SLOTS = 8        /* so many end a run */
};

/* In a packet, its slots follow. */
typedef struct run {
    int64_t first, count; /* in the owner's block, in row-major order */
} run;

typedef struct packet_header {
    int64_t size, has_more;
} packet_header;

typedef struct wire {
    packet_header sent_header, received_header;
    char sent[PACKET_BYTES], received[PACKET_BYTES];
} wire;

typedef struct scatter {
    cluster *cluster;
    const distribution *distribution;
    const slot_form *form;
    void **partials; /* mapped; NULL for one that could not be */
    size_t partial_count;
    char *sums; /* of this rank's block */
    char untouched[SKIPPED_SLOTS * LARGEST_SLOT];
} scatter;

/* Goes through one rank's block in each partial. The block lies there in rows of consecutive slots. */
typedef struct walk {
    int64_t start, row_length, row_count, rows_in_plane, strides[WINDOW_AXES];
    size_t partial;
    int64_t row, at;
} walk;

static walk walk_block(const scatter *scatter, int rank)
{
    const region *whole = &scatter->distribution->whole;
    region block = split_block(&scatter->distribution->split, whole, rank);
    walk made = {.row_count = region_cells(&block) > 0};
    int64_t stride = scatter->form->slot_count;
    int cut = 0;

    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        made.strides[axis] = stride /= whole->axes[axis].count;
        made.start += block.axes[axis].first * stride;
        cut = block.axes[axis].count < whole->axes[axis].count ? axis : cut;
    }
    for (int axis = 0; axis < cut; axis++)
        made.row_count *= block.axes[axis].count;
    made.rows_in_plane = cut == 2 ? block.axes[1].count : 1;
    made.row_length = block.axes[cut].count * made.strides[cut];
    return made;
}

static bool any_is_touched(const scatter *scatter, const char *row, int64_t first, int64_t end)
{
    const slot_form *form = scatter->form;

    if (!form->is_marked)
        return memcmp(row + (size_t)first * form->size, scatter->untouched,
                      (size_t)(end - first) * form->size) != 0;
    while (first < end && !slot_is_touched(form, row + (size_t)first * form->size))
        first++;
    return first < end;
}

/* Gives `end` if there is none. */
static int64_t first_touched(const scatter *scatter, const char *row, int64_t at, int64_t end)
{
    while (at < end && !any_is_touched(scatter, row, at, smaller(at + SKIPPED_SLOTS, end)))
        at += SKIPPED_SLOTS;
    while (at < end && !slot_is_touched(scatter->form, row + (size_t)at * scatter->form->size))
        at++;
    return smaller(at, end);
}

static int64_t end_of_run(const scatter *scatter, const char *row, int64_t first, int64_t end)
{
    int64_t at = first + 1;

    while (at < end && any_is_touched(scatter, row, at, smaller(at + GAP_SLOTS, end)))
        at += GAP_SLOTS;
    return smaller(at, end);
}

/* Gives the slots of the next run, of at most `longest`, or NULL after the last. */
static const char *next_run(const scatter *scatter, walk *walk, int64_t longest, run *found)
{
    size_t size = scatter->form->size;

    for (; walk->partial < scatter->partial_count; walk->partial++, walk->row = 0) {
        const char *slots = scatter->partials[walk->partial];

        for (; slots && walk->row < walk->row_count; walk->row++, walk->at = 0) {
            int64_t offset = walk->start + walk->row / walk->rows_in_plane * walk->strides[0] +
                             walk->row % walk->rows_in_plane * walk->strides[1];
            const char *row = slots + (size_t)offset * size;
            int64_t first = first_touched(scatter, row, walk->at, walk->row_length);

            if (first == walk->row_length)
                continue;
            walk->at = end_of_run(scatter, row, first, first + smaller(walk->row_length - first, longest));
            *found = (run){walk->row * walk->row_length + first, walk->at - first};
            return row + (size_t)first * size;
        }
    }
    return NULL;
}

static void add_run(const scatter *scatter, run added, const char *slots)
{
    slots_add(scatter->form, scatter->sums + (size_t)added.first * scatter->form->size, slots, added.count);
}

static int64_t packed_size(const scatter *scatter, run packed)
{
    size_t words = ((size_t)packed.count * scatter->form->size + sizeof(int64_t) - 1) / sizeof(int64_t);

    return (int64_t)(sizeof packed + words * sizeof(int64_t));
}

static packet_header fill_packet(const scatter *scatter, walk *walk, char *packet)
{
    size_t slot_size = scatter->form->size;

    for (int64_t size = 0;;) {
        int64_t room = (PACKET_BYTES - size - (int64_t)sizeof(run)) / (int64_t)slot_size;
        run found;
        const char *slots = room > 0 ? next_run(scatter, walk, room, &found) : NULL;

        if (!slots)
            return (packet_header){size, room <= 0};
        memcpy(packet + size, &found, sizeof found);
        memcpy(packet + size + sizeof found, slots, (size_t)found.count * slot_size);
        size += packed_size(scatter, found);
    }
}

static void add_packet(const scatter *scatter, const char *packet, int64_t size)
{
    run found;

    for (int64_t at = 0; at < size; at += packed_size(scatter, found)) {
        memcpy(&found, packet + at, sizeof found);
        add_run(scatter, found, packet + at + sizeof found);
    }
}

/* A parcel of size 0 is left out. */
static gpucl_status swap(cluster *cluster, parcel sent, parcel received)
{
    if (!sent.size && !received.size)
        return GPUCL_OK;
    return cluster_exchange(cluster, &sent, sent.size > 0, &received, received.size > 0, NULL);
}

/* Either rank may be -1, for none. */
static gpucl_status send_and_add(const scatter *scatter, wire *wire, int to, int from)
{
    bool is_sending = to >= 0, is_receiving = from >= 0;
    walk walk = is_sending ? walk_block(scatter, to) : (struct walk){0};

    while (is_sending || is_receiving) {
        wire->sent_header = is_sending ? fill_packet(scatter, &walk, wire->sent) : (packet_header){0};
        wire->received_header = (packet_header){0};
        gpucl_status status =
            swap(scatter->cluster, (parcel){to, &wire->sent_header, is_sending ? sizeof(packet_header) : 0},
                 (parcel){from, &wire->received_header, is_receiving ? sizeof(packet_header) : 0});
        if (status == GPUCL_OK)
            status = swap(scatter->cluster, (parcel){to, wire->sent, (size_t)wire->sent_header.size},
                          (parcel){from, wire->received, (size_t)wire->received_header.size});
        if (status != GPUCL_OK)
            return status;
        add_packet(scatter, wire->received, wire->received_header.size);
        is_sending = wire->sent_header.has_more;
        is_receiving = wire->received_header.has_more;
    }
    return GPUCL_OK;
}

static bool has_bit(const uint8_t *bits, int index)
{
    return bits[index / CHAR_BIT] >> index % CHAR_BIT & 1;
}

/* Ranks take the distances in one order, so none waits in a circle. */
static gpucl_status trade(const scatter *scatter)
{
    cluster *cluster = scatter->cluster;
    int own = cluster->transport->rank, count = cluster->transport->rank_count;
    size_t set_size = (size_t)count / CHAR_BIT + 1;
    uint8_t *owners = calloc((size_t)count + 1, set_size);
    void *wire = NULL;

    if (!owners)
        return FAIL_NO_MEMORY();
    uint8_t *all_owners = owners + set_size;
    for (int rank = 0; rank < count; rank++) {
        walk walk = walk_block(scatter, rank);

        if (rank != own && next_run(scatter, &walk, 1, &(run){0}))
            owners[rank / CHAR_BIT] |= (uint8_t)(1 << rank % CHAR_BIT);
    }
    gpucl_status status = cluster_share(cluster, owners, set_size, all_owners);
    if (status == GPUCL_OK)
        status = cluster_wire(cluster, sizeof(struct wire), &wire);
    for (int distance = 1; distance < count && status == GPUCL_OK; distance++) {
        int to = (own + distance) % count, from = (own + count - distance) % count;

        status = send_and_add(scatter, wire, has_bit(owners, to) ? to : -1,
                              has_bit(all_owners + (size_t)from * set_size, own) ? from : -1);
    }
    free(owners);
    return status;
}

/* No element is larger than its slot, so they replace the slots in place. */
static void make_elements(const slot_form *form, char *slots, size_t count)
{
    if (!form->is_marked && form->stored == form->output)
        return;
    for (size_t i = 0; i < count; i++)
        total_to_element(form, slot_total(form, slots + i * form->size),
                         slots + i * element_size(form->output));
}

static gpucl_status combine_block(scatter *scatter, const gpucl_array *output)
{
    const slot_form *form = scatter->form;
    walk own = walk_block(scatter, scatter->cluster->transport->rank);
    int64_t count = own.row_count * own.row_length;
    run found;

    scatter->sums = malloc((size_t)count * form->size + 1);
    if (!scatter->sums)
        return FAIL_NO_MEMORY();
    for (size_t i = 0; i < SKIPPED_SLOTS; i++)
        memcpy(scatter->untouched + i * form->size, form->untouched, form->size);
    for (int64_t at = 0; at < count; at += SKIPPED_SLOTS)
        memcpy(scatter->sums + (size_t)at * form->size, scatter->untouched,
               (size_t)smaller(SKIPPED_SLOTS, count - at) * form->size);
    for (const char *slots; (slots = next_run(scatter, &own, INT64_MAX, &found));)
        add_run(scatter, found, slots);

    gpucl_status status = trade(scatter);
    if (status == GPUCL_OK) {
        make_elements(form, scatter->sums, (size_t)count);
        cluster_note(scatter->cluster, write_block(output, scatter->sums));
    }
    free(scatter->sums);
    return status;
}

gpucl_status scatter_to_owners(cluster *cluster, const gpucl_array *output, const slot_form *form,
                               gpucl_array *const *partials, size_t count)
{
    backend *backend = cluster->context->backend;
    void **mapped = calloc(count + 1, sizeof *mapped);

    if (!mapped)
        return FAIL_NO_MEMORY();
    for (size_t i = 0; i < count; i++) {
        gpucl_status status = backend->ops->map(backend, partials[i]->storage->block.memory, 0,
                                                (size_t)form->slot_count * form->size, false, &mapped[i]);
        cluster_note(cluster, status);
        mapped[i] = status == GPUCL_OK ? mapped[i] : NULL;
    }

    scatter scatter = {cluster, distribution_of(output), form, mapped, .partial_count = count};
    gpucl_status status = combine_block(&scatter, output);
    for (size_t i = 0; i < count; i++)
        if (mapped[i])
            cluster_note(cluster,
                         backend->ops->unmap(backend, partials[i]->storage->block.memory, mapped[i]));
    free(mapped);
    return status;
}
