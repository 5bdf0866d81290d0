/* Moves values between the lanes of several vectors. */
#include <string.h>

#include "translate/schedule/build.h"

static ir_op *build_shuffle(ir_builder *builder, ir_op *a, ir_op *b, const unsigned char *picks)
{
    return ir_add(builder,
                  &(ir_op){.code = IR_SHUFFLE,
                           .type = a->type,
                           .picks = ARENA_COPY(builder->arena, unsigned char, picks, (size_t)a->lanes),
                           .arg_count = 2,
                           .args = (ir_op *[]){a, b}});
}

/* Each shuffle brings in the lanes of one more vector. `held` says where the lanes so far have gone. */
ir_op *build_permutation(ir_builder *builder, ir_op *const *vectors, int count, const int *picks)
{
    int lanes = vectors[0]->lanes, first = picks[0] / lanes;
    unsigned char held[MAX_LANES] = {0};
    ir_op *result = vectors[first];
    bool is_in_place = true;

    for (int lane = 0; lane < lanes; lane++)
        held[lane] = (unsigned char)(picks[lane] / lanes == first ? picks[lane] % lanes : lane);
    for (int source = 0; source < count; source++) {
        bool is_used = false;
        for (int lane = 0; lane < lanes && source != first; lane++) {
            if (picks[lane] / lanes == source) {
                held[lane] = (unsigned char)(lanes + picks[lane] % lanes);
                is_used = true;
            }
        }
        if (!is_used)
            continue;
        result = build_shuffle(builder, result, vectors[source], held);
        for (int lane = 0; lane < lanes; lane++)
            held[lane] = (unsigned char)lane;
    }
    for (int lane = 0; lane < lanes; lane++)
        is_in_place &= held[lane] == lane;
    return is_in_place ? result : build_shuffle(builder, result, result, held);
}

/* Each round swaps one bit of a vector's number with that bit of a lane's. */
void build_transposition(ir_builder *builder, ir_op **vectors, int count)
{
    int lanes = vectors[0]->lanes;

    for (int bit = count / 2; bit > 0; bit /= 2) {
        unsigned char low[MAX_LANES], high[MAX_LANES];
        for (int lane = 0; lane < lanes; lane++) {
            low[lane] = (unsigned char)(lane & bit ? lanes + lane - bit : lane);
            high[lane] = (unsigned char)(low[lane] + bit);
        }
        for (int i = 0; i < count; i++) {
            if (i & bit)
                continue;
            ir_op *a = vectors[i], *b = vectors[i + bit];
            vectors[i] = build_shuffle(builder, a, b, low);
            vectors[i + bit] = build_shuffle(builder, a, b, high);
        }
    }
}

/* Squares of `count` records are cheaper to transpose than to pick apart, since lanes then move little. */
static bool makes_squares(int count, int lanes)
{
    return count > 1 && lanes % count == 0;
}

/* Where in the records' memory lane `lane` of vector `index` is, before any transposition. */
static int place_in_records(int index, int lane, int count, int lanes)
{
    return makes_squares(count, lanes) ? (lane / count * count + index) * count + lane % count
                                       : lane * count + index;
}

static void rearrange(ir_builder *builder, ir_op **vectors, int count, bool to_records)
{
    int lanes = vectors[0]->lanes, picks[MAX_LANES * MAX_LANES] = {0};
    ir_op *sources[MAX_LANES];

    memcpy(sources, vectors, (size_t)count * sizeof(ir_op *));
    for (int i = 0; i < count * lanes; i++) {
        int place = place_in_records(i / lanes, i % lanes, count, lanes);
        picks[to_records ? place : i] = to_records ? i : place;
    }
    for (int i = 0; i < count; i++)
        vectors[i] = build_permutation(builder, sources, count, &picks[(ptrdiff_t)i * lanes]);
}

void build_deinterleaving(ir_builder *builder, ir_op **vectors, int count)
{
    rearrange(builder, vectors, count, false);
    if (makes_squares(count, vectors[0]->lanes))
        build_transposition(builder, vectors, count);
}

void build_interleaving(ir_builder *builder, ir_op **vectors, int count)
{
    if (makes_squares(count, vectors[0]->lanes))
        build_transposition(builder, vectors, count);
    rearrange(builder, vectors, count, true);
}
