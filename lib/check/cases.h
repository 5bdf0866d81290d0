/* What gpucl_context_check() tests. The start of a case's name says which table it is in. */
#ifndef GPUCL_CHECK_CASES_H
#define GPUCL_CHECK_CASES_H

#include "check/trial.h"
#include "translate/fusion.h"

/* Runs the best of an example's schedules whose description has the words for this kind of device. A kind
 * with no words lacks the transform. */
typedef struct schedule_case {
    const char *name, *example;
    const char *on_cpu, *on_gpu;
} schedule_case;

/* Works out each expression for every pair `a`, `b` of the operands, a cell at a time and in tiles. */
enum { MAX_EXPRESSIONS = 16 };
typedef struct arithmetic_case {
    const char *name;
    gpucl_type operand_type, result_type;
    const double *operands;
    size_t operand_count;
    const char *expressions[MAX_EXPRESSIONS];
    const char *helpers;
    double ulps;
    bool divides; /* or takes roots, which not every device rounds correctly */
} arithmetic_case;

/* A pipeline. If it has a form of fusion, that is forced, and one of its groups must have the words. */
typedef struct program_case {
    example example;
    forced_fusion fusion;
    const char *words;
    double ulps_of_largest;
} program_case;

extern const schedule_case schedule_cases[];
extern const arithmetic_case arithmetic_cases[];
extern const program_case program_cases[];
extern const size_t schedule_case_count, arithmetic_case_count, program_case_count;

#endif
