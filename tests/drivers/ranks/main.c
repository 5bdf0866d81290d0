/* Usage: mpirun -n 2 test_driver_ranks. The ranks must not be bound to cores. */
#include <glob.h>
#include <gpucl/mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition)

static void expect(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "failed: %s\nlast error: %s\n", what, gpucl_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void *create_off_the_main_thread(void *unused)
{
    gpucl_mpi_context *cluster;

    EXPECT(gpucl_mpi_context_create(MPI_COMM_WORLD, GPUCL_MODE_CPU, &cluster) == GPUCL_ERROR_ARGUMENT);
    EXPECT(strstr(gpucl_last_error(), "MPI_THREAD_SERIALIZED"));
    return unused;
}

/* Some drivers start or pin their workers only at a launch. */
static void run_a_kernel(gpucl_context *context)
{
    gpucl_kernel *kernel;
    gpucl_array *result;

    EXPECT(gpucl_kernel_create(context, GPUCL_JS(function() { return this.thread.x; }), &kernel) == GPUCL_OK);
    EXPECT(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(1000000)) == GPUCL_OK);
    EXPECT(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)) == GPUCL_OK);
}

/* The cores of the threads that may not use all of `usable`. */
static cpu_set_t cores_of_workers(const cpu_set_t *usable)
{
    glob_t threads;
    cpu_set_t own, all;

    CPU_ZERO(&all);
    EXPECT(glob("/proc/self/task/*", 0, NULL, &threads) == 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        pid_t thread = (pid_t)strtol(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10);
        if (sched_getaffinity(thread, sizeof own, &own) == 0 && !CPU_EQUAL(&own, usable))
            CPU_OR(&all, &all, &own);
    }
    globfree(&threads);
    return all;
}

int main(int argc, char **argv)
{
    gpucl_mpi_context *cluster;
    cpu_set_t before, after;
    pthread_t thread;
    int level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    if (level <= MPI_THREAD_FUNNELED)
        EXPECT(pthread_create(&thread, NULL, create_off_the_main_thread, NULL) == 0 &&
               pthread_join(thread, NULL) == 0);

    EXPECT(sched_getaffinity(0, sizeof before, &before) == 0);
    EXPECT(gpucl_mpi_context_create_with(MPI_COMM_WORLD, GPUCL_MODE_CPU, GPUCL_ANY_DEVICE, 0,
                                         GPUCL_REQUIRE_OPENCL, &cluster) == GPUCL_OK);
    run_a_kernel(gpucl_mpi_context_local(cluster));
    EXPECT(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&before, &after));

    cpu_set_t shared = cores_of_workers(&before);
    EXPECT(CPU_COUNT(&shared) > 0 || CPU_COUNT(&before) == 1);
    MPI_Allreduce(MPI_IN_PLACE, &shared, sizeof shared, MPI_BYTE, MPI_BAND, MPI_COMM_WORLD);
    EXPECT(CPU_COUNT(&shared) == 0);

    gpucl_mpi_context_destroy(cluster);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
