/* Tests that run under mpirun. Criterion starts a process for each test, which MPI does not allow. */
#ifndef GPUCL_TESTS_RANKS_H
#define GPUCL_TESTS_RANKS_H

#include <gpucl/mpi.h>

extern gpucl_mpi_context *cluster;
extern gpucl_mode mode;
extern int rank, rank_count;
/* Shown with a failure. */
extern const char *subject;

/* These end the whole job if they fail. */
#define EXPECT(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
#define OK(call) EXPECT((call) == GPUCL_OK)
_Noreturn void give_up(const char *what, const char *file, int line);

/* Replaces the cluster with one that has these values of GPUCL_SPLIT and GPUCL_OVERLAP. */
void reopen_cluster(const char *axes, const char *overlap);

/* A strict kernel with `height` rows of `width` cells. */
gpucl_kernel *make_kernel(const char *source, int64_t width, int64_t height);
gpucl_mpi_array *make_grid(int64_t width, int64_t height);
gpucl_pipeline *make_pipeline(const char *source);

/* Every rank has got that status, and the same message. */
void expect_everywhere(gpucl_status status, gpucl_status wanted, const char *mention);

/* A .npy file in the current folder, which no other job has. */
enum { SCRATCH_NAME_SIZE = 32 };
void name_scratch_file(char name[SCRATCH_NAME_SIZE]);

void test_answers(bool is_brief);
void test_operations(int chain_count);
void test_traffic(void);
void test_failures(void);
void test_totals(bool as_gpu);
void test_large_halos(void);
void test_lines(void);
void test_small_stack(void);
void test_apart(void);
void test_blocks(bool is_brief);
/* Denies every `stride`th allocation. */
void test_faults(long stride);

#endif
