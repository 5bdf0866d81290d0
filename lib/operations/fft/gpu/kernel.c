#include "operations/fft/gpu/kernel.h"

#include <inttypes.h>

#include "operations/fft/gpu/butterfly.h"

extern const char fft_prelude_cl[];

typedef struct writer {
    text out;
    const fft_pass *pass;
    const group_schedule *schedule;
    bool is_double;
    fft_pass_tables tables;
    int stage_count;
    fft_stage stages[FFT_MAX_FACTORS];
    int local_words; /* that the exchanges so far need */
} writer;

#define ADD(...) text_add(&self->out, __VA_ARGS__)

/* The last stage works where it will write, and the others where they have read. */
static bool takes_rows(const writer *self, int stage)
{
    return stage == self->stage_count - 1 ? self->schedule->writes_rows : self->schedule->reads_rows;
}

/* The prefix of the variables `item` and `lane`, which say what a work-item does in a stage. */
static const char *side(const writer *self, int stage)
{
    return takes_rows(self, stage) ? "row" : "column";
}

static int butterfly_count(const writer *self, int stage)
{
    return self->schedule->length / self->stages[stage].radix;
}

/* Opens a loop over the item's butterflies `b`, whose values are at `x`. Where the stage has too few for all
 * the items, the spare ones repeat the last, or with `skips_spare` do nothing. */
static void open_butterflies(writer *self, int stage, bool skips_spare)
{
    int radix = self->stages[stage].radix, items = self->schedule->items,
        count = butterfly_count(self, stage);
    int each = butterflies_per_item(self->schedule->length, radix, items);

    ADD("#pragma unroll\n    for (int u = 0; u < %d; u++) {\n", each);
    ADD("        uint b = %s_item + u * %d;\n        pair *x = v + u * %d;\n", side(self, stage), items,
        radix);
    if (each * items > count)
        ADD("        if (u >= %d && b >= %d) %s;\n", count / items, count,
            skips_spare ? "continue" : arena_format(self->out.arena, "b = %d", count - 1));
}

/* Opens a loop over a butterfly's values x[i], which are the line's elements j. */
static void open_values(writer *self, int stage)
{
    ADD("#pragma unroll\n        for (int i = 0; i < %d; i++) {\n", self->stages[stage].radix);
    ADD("            long j = b + i * %dL;\n", butterfly_count(self, stage));
}

static void close_both(writer *self)
{
    ADD("        }\n    }\n");
}

/* Sets `place` to where the item's line starts, and `column`. Spare lanes take the last line. */
static void write_place(writer *self, int stage, bool is_output)
{
    const fft_pass *pass = self->pass;

    ADD("    rest = min(first_line + %s_lane, line_count - 1);\n    place = 0;\n", side(self, stage));
    for (int i = 0; i < pass->batch_rank; i++) {
        const fft_axis *axis = &pass->batch[i];

        if (i == pass->batch_rank - 1)
            ADD("    digit = rest;\n");
        else
            ADD("    digit = rest %% %" PRId64 "u;\n    rest /= %" PRId64 "u;\n", axis->count, axis->count);
        ADD("    place += (long)digit * %" PRId64 "L;\n", is_output ? axis->out_stride : axis->in_stride);
        if (i == pass->column_axis)
            ADD("    column = digit;\n");
    }
}

static void write_twiddle(writer *self)
{
    ADD("            x[i] = twiddled(x[i], tables[%" PRId64 "L + column / %d * %dL + j],\n"
        "                            tables[%" PRId64 "L + column %% %d + j * %d]);\n",
        self->tables.coarse, FFT_FINE_COLUMNS, self->schedule->length, self->tables.fine, FFT_FINE_COLUMNS,
        FFT_FINE_COLUMNS);
}

static const char *input_type(const fft_pass *pass)
{
    return pass->element == ELEMENT_F16 ? "ushort" : element_opencl_name(pass->element);
}

static const char *element_at(const fft_pass *pass)
{
    if (pass->is_complex)
        return "((global const pair *)input)[at]";
    if (pass->element == ELEMENT_F16)
        return "(pair)(vload_half(0, (global const half *)(input + at)), 0)";
    return pass->element == ELEMENT_BOOL ? "(pair)((real)(input[at] != 0), 0)" : "(pair)((real)input[at], 0)";
}

/* Nothing waits for a value until all have been asked for. */
static void write_load(writer *self)
{
    const fft_pass *pass = self->pass;

    write_place(self, 0, false);
    open_butterflies(self, 0, false);
    open_values(self, 0);
    ADD("            long at = place + j * %" PRId64 "L;\n", pass->line.in_stride);
    if (pass->chirps_in)
        ADD("            x[i] = (pair)(0);\n            if (j * %" PRId64 "L + column < %" PRId64 "L)\n    ",
            pass->columns, pass->axis_length);
    ADD("            x[i] = %s;\n", element_at(pass));
    close_both(self);

    open_butterflies(self, 0, false);
    open_values(self, 0);
    if (pass->begins_axis)
        ADD("            x[i] = is_inverse ? x[i].yx : x[i];\n");
    if (pass->chirps_in)
        ADD("            j = j * %" PRId64 "L + column;\n"
            "            if (j < %" PRId64 "L)\n                x[i] = times(x[i], tables[%" PRId64
            "L + j]);\n",
            pass->columns, pass->axis_length, self->tables.chirp);
    if (pass->twiddles_in)
        write_twiddle(self);
    close_both(self);
}

static void write_store(writer *self)
{
    const fft_pass *pass = self->pass;
    int stage = self->stage_count - 1;

    ADD("    if (first_line + %s_lane >= line_count)\n        return;\n", side(self, stage));
    write_place(self, stage, true);
    open_butterflies(self, stage, true);
    open_values(self, stage);
    if (pass->twiddles_out)
        write_twiddle(self);
    if (pass->chirps_out)
        ADD("            long along = j * %" PRId64 "L + column;\n"
            "            if (along >= %" PRId64 "L)\n                continue;\n"
            "            x[i] = times(conjugate(x[i]), tables[%" PRId64 "L + along]);\n",
            pass->columns, pass->axis_length, self->tables.chirp);
    if (pass->ends_axis)
        ADD("            x[i] = is_inverse ? x[i].yx * %s : x[i];\n",
            fft_literal(self->out.arena, 1 / (long double)pass->axis_length, self->is_double));
    ADD("            output[place + j * %" PRId64 "L] = x[i];\n", pass->line.out_stride);
    close_both(self);
}

static void write_stage(writer *self, int index)
{
    const fft_stage *stage = &self->stages[index];

    open_butterflies(self, index, false);
    if (stage->span > 1)
        ADD("        global const pair *roots = tables + %" PRId64 "L + b %% %d;\n"
            "#pragma unroll\n        for (int i = 1; i < %d; i++)\n"
            "            x[i] = times(x[i], roots[(i - 1) * %d]);\n",
            stage->roots, stage->span, stage->radix, stage->span);
    ADD("        butterfly_%d(x);\n    }\n", stage->radix);
}

static void write_filter(writer *self, int stage)
{
    open_butterflies(self, stage, false);
    open_values(self, stage);
    ADD("            x[i] = conjugate(times(x[i], tables[%" PRId64 "L + column * %dL + j]));\n",
        self->tables.filter, self->schedule->length);
    close_both(self);
}

/* Hands the values of a stage to the next. The first barrier also orders the loads of a pass that works in
 * place before its stores. */
static void write_exchange(writer *self, int stage)
{
    stage_access from = {self->stages[stage].radix, self->stages[stage].span, takes_rows(self, stage)};
    stage_access to = {self->stages[stage + 1].radix, self->stages[stage + 1].span,
                       takes_rows(self, stage + 1)};
    exchange_layout layout = fft_lay_out_exchange(self->schedule, from, to);
    int block = from.radix * from.span,
        read_step = butterfly_count(self, stage + 1) / block * (block + layout.padding);

    for (const char *part = "xy"; *part; part++) {
        bool is_first = self->local_words == 0;

        if (!is_first)
            ADD("    barrier(CLK_LOCAL_MEM_FENCE);\n");
        open_butterflies(self, stage, true);
        ADD("        local real *at = shared + (%s_lane * %d + (b / %d * %d + b %% %d) * %d);\n",
            side(self, stage), layout.line_stride, from.span, block + layout.padding, from.span,
            layout.element_stride);
        open_values(self, stage);
        ADD("            at[i * %d] = x[i].%c;\n", from.span * layout.element_stride, *part);
        close_both(self);

        ADD("    barrier(CLK_LOCAL_MEM_FENCE%s);\n", is_first ? " | CLK_GLOBAL_MEM_FENCE" : "");
        open_butterflies(self, stage + 1, false);
        ADD("        local real *at = shared + (%s_lane * %d + (b + b / %d * %d) * %d);\n",
            side(self, stage + 1), layout.line_stride, block, layout.padding, layout.element_stride);
        open_values(self, stage + 1);
        ADD("            x[i].%c = at[i * %d];\n", *part, read_step * layout.element_stride);
        close_both(self);
        if (layout.words > self->local_words)
            self->local_words = layout.words;
    }
}

static void write_body(writer *self)
{
    const group_schedule *schedule = self->schedule;

    ADD("    uint id = get_local_id(0);\n");
    ADD("    uint row_item = id %% %d, row_lane = id / %d;\n", schedule->items, schedule->items);
    ADD("    uint column_item = id / %d, column_lane = id %% %d;\n", schedule->lines, schedule->lines);
    ADD("    line_index line_count = lines, first_line = (line_index)get_group_id(0) * %d;\n",
        schedule->lines);
    ADD("    line_index rest, digit, column = 0;\n    long place;\n    pair v[%d];\n\n", schedule->held);
    /* With no barrier, a spare lane must not read a line that another item is writing. */
    if (schedule->radices.count == 1)
        ADD("    if (first_line + %s_lane >= line_count)\n        return;\n", side(self, 0));
    ADD("    input += input_offset;\n");
    write_load(self);
    for (int stage = 0; stage < self->stage_count; stage++) {
        write_stage(self, stage);
        if (self->pass->convolves && stage == schedule->radices.count - 1)
            write_filter(self, stage);
        else if (stage < self->stage_count - 1)
            write_exchange(self, stage);
    }
    write_store(self);
}

/* A convolution's second transform has the radices in reverse, so it starts with the values that each item
 * holds at the end of the first. */
static void reserve_tables(writer *self, fft_tables *tables)
{
    fft_factors radices = self->schedule->radices, reversed = radices;

    fft_reserve_stages(tables, &radices, self->stages);
    self->stage_count = radices.count;
    if (self->pass->convolves) {
        for (int i = 0; i < radices.count; i++)
            reversed.values[i] = radices.values[radices.count - 1 - i];
        fft_reserve_stages(tables, &reversed, self->stages + radices.count);
        self->stage_count += radices.count;
    }
    self->tables = fft_reserve_for_pass(tables, self->pass);
}

const char *fft_write_kernel(const fft_pass *pass, const group_schedule *schedule, fft_tables *tables)
{
    writer body = {{.arena = tables->arena}, pass, schedule, .is_double = tables->is_double};
    const char *real = tables->is_double ? "double" : "float";
    const int *radices = schedule->radices.values;
    text out = {.arena = tables->arena};

    reserve_tables(&body, tables);
    write_body(&body);

    if (tables->is_double)
        text_add(&out, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    /* Division is slow in 64 bits. */
    text_add(&out, "typedef %s real;\ntypedef %s2 pair;\ntypedef %s line_index;\n%s", real, real,
             fft_line_count(pass) > INT32_MAX ? "ulong" : "uint", fft_prelude_cl);
    for (int i = 0; i < schedule->radices.count; i++)
        if (i == 0 || radices[i] != radices[i - 1])
            fft_write_butterfly(&out, radices[i], tables->is_double);
    text_add(&out,
             "\nkernel __attribute__((reqd_work_group_size(%d, 1, 1)))%s\n"
             "void fft(global const %s *input, long input_offset, global pair *output,\n"
             "         global const pair *restrict tables, long lines, int is_inverse)\n{\n",
             schedule->lines * schedule->items, schedule->attribute, input_type(pass));
    if (body.local_words > 0)
        text_add(&out, "    local real shared[%d];\n", body.local_words);
    text_add(&out, "%s}\n", text_string(&body.out));
    return text_string(&out);
}
