/* One thread's registers, and how it runs a tile. */
#ifndef GPUCL_FALLBACK_MACHINE_H
#define GPUCL_FALLBACK_MACHINE_H

#include <stdatomic.h>

#include "fallback/bytecode.h"
#include "fallback/totals.h"

typedef struct machine {
    const bytecode *code;
    const bytecode_arguments *arguments;
    atomic_bool *is_stopped; /* shared by all the threads of a run */
    const routine *routine;
    view *views;
    char *memory;
    total *totals;                                   /* those of each reduced output in turn */
    ptrdiff_t rows[SHAPE_COUNT], lanes[SHAPE_COUNT]; /* what an instruction of each shape covers now */
    failure_record failure;                          /* as it is gathered */
} machine;

/* Returns false if there is no memory. Call machine_close either way. */
bool machine_open(machine *m);
void machine_close(machine *m);
void machine_load(machine *m, const routine *routine);

/* Returns false if the run is stopped, by this tile or another. */
bool machine_run_tile(machine *m, int64_t tile);

void machine_read(const machine *m, const instruction *load);
void machine_write(const machine *m, const instruction *store);
/* Orders streamed stores before whatever this thread does next. */
void machine_finish_writes(void);

/* A register's element for one cell of the tile. */
static inline void *machine_element(const machine *m, uint32_t reg, ptrdiff_t row, ptrdiff_t lane)
{
    const register_info *info = &m->routine->registers.items[reg];
    ptrdiff_t across = info->shape & SHAPE_ACROSS ? lane * register_size(info->type) : 0;

    return m->views[reg].data + row * m->views[reg].pitch + across;
}

#endif
