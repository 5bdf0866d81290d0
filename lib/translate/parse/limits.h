/* What keeps a translation within a second, 256 MiB and a 512 KiB stack. docs/dialect.md lists these. */
#ifndef GPUCL_TRANSLATE_PARSE_LIMITS_H
#define GPUCL_TRANSLATE_PARSE_LIMITS_H

enum {
    MAX_SOURCE_BYTES = 1 << 20,
    MAX_NESTING = 256,         /* statements and expressions within each other, as written */
    MAX_INLINED_NESTING = 400, /* the same, through calls */
    MAX_INLINED_SIZE = 250000, /* statements, operators and operands, with every call inlined */
    MAX_LOWERING_STEPS = 8 * MAX_INLINED_SIZE, /* over all the rounds that it takes to settle types */
    MAX_LOWERING_BYTES = 160 << 20,
    MAX_LITERAL_ELEMENTS = 65536, /* in one array literal, with the arrays within it */
    MAX_LOCAL_ELEMENTS = 32768,   /* in all the local arrays that a cell keeps in memory */
    MAX_ALTERNATIVES = 64,        /* arrays that one expression may stand for */
    MAX_RECORD_DEPTH = 32,        /* records and arrays within each other */
    MAX_LOGGED_NUMBERS = 1024,    /* in one line */
    MAX_RESULT_KEYS = 64,
    MAX_CELLS_LOG2 = 53,
    DEFAULT_MAX_ITERATIONS = 1 << 24
};

#endif
