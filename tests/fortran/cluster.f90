! The ranks share out a Fortran array's last dimension.
program cluster_test
    use expectations
    use gpucl_mpi
    use mpi_f08
    implicit none

    integer(c_int64_t), parameter :: c_shape(2) = [5, 3]
    real(c_double), target :: a(3, 5)
    real(c_double), allocatable, target :: slab(:, :)
    real(c_double) :: shifted(3, 5)
    type(gpucl_mpi_context) :: cluster
    type(gpucl_kernel) :: kernel
    type(gpucl_pipeline) :: pipeline
    type(gpucl_mpi_array) :: from, to
    integer(c_int64_t) :: first, count, counts(2)
    integer(c_size_t) :: slab_bytes
    integer :: me

    call expect_failure(gpucl_mpi_context_create(MPI_COMM_WORLD%MPI_VAL, GPUCL_MODE_FALLBACK, cluster), &
            GPUCL_ERROR_ARGUMENT, "MPI is not running")
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, me)
    call expect_failure(gpucl_mpi_context_create_with(MPI_COMM_NULL%MPI_VAL, GPUCL_MODE_FALLBACK, &
            GPUCL_ANY_DEVICE, 0, 0, cluster), GPUCL_ERROR_ARGUMENT, "MPI_COMM_NULL")
    call gpucl_check(gpucl_mpi_context_create(MPI_COMM_WORLD%MPI_VAL, GPUCL_MODE_FALLBACK, cluster))

    call gpucl_check(gpucl_kernel_create(gpucl_mpi_context_local(cluster), &
            "a => a[this.thread.y + 1][this.thread.x]", "shift", 1, kernel))
    call gpucl_check(gpucl_kernel_set_output(kernel, shape(a)))
    call gpucl_check(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP))
    call gpucl_check(gpucl_mpi_array_create(cluster, GPUCL_FLOAT64, c_shape, 2_c_size_t, from))
    call gpucl_check(gpucl_mpi_array_create(cluster, GPUCL_FLOAT64, c_shape, 2_c_size_t, to))

    a = numbered(3, 5)
    shifted = cshift(a, 1, dim=2)
    call gpucl_check(gpucl_mpi_array_write(from, gpucl_host(a)))
    call gpucl_check(gpucl_mpi_kernel_enqueue(kernel, [gpucl_mpi_array_value(from)], [to]))
    call gpucl_check(gpucl_mpi_array_read(to, gpucl_host(a)))
    call expect(all(a == shifted), "each column from its neighbour")

    slab_bytes = gpucl_mpi_array_slab(to, first, count)
    call expect(count < 5 .and. slab_bytes == 24 * count, "a share of the columns")
    allocate (slab(3, count))
    call gpucl_check(gpucl_mpi_array_read_slab(to, gpucl_host(slab)))
    call expect(all(slab == shifted(:, first + 1:first + count)), "this rank's columns")
    slab(:, :) = -slab
    call gpucl_check(gpucl_mpi_array_write_slab(to, gpucl_host(slab)))
    call gpucl_check(gpucl_mpi_array_gather(to, 0, gpucl_host(a)))
    call expect(all(a == merge(-shifted, shifted, me == 0)), "the whole on the root alone")

    call expect_failure(gpucl_mpi_array_read(to, gpucl_host(a(1:2, :))), GPUCL_ERROR_ARGUMENT, "contiguous")

    call gpucl_check(gpucl_mpi_array_save_all([from, to], ["result", "moved "], "cluster.npy"))
    call gpucl_check(gpucl_mpi_array_load(cluster, "cluster.moved.npy", int([1, 2, 1], c_int64_t), from))
    call expect(gpucl_mpi_array_block(from, count=counts) == 40 * counts(2) .and. counts(2) < 3, &
            "a share of the rows")
    call gpucl_check(gpucl_pipeline_create(gpucl_mpi_context_local(cluster), &
            "function (a) { const k = this.constants.k; return gpu.createKernel(function (a) {" // &
            "return k * a[this.thread.y][this.thread.x]; }, {output: [3, 5]})(a); }", "scale", 1, pipeline))
    call gpucl_check(gpucl_mpi_pipeline_set_constant(cluster, pipeline, "k", gpucl_number(-2.0_c_double)))
    call gpucl_check(gpucl_mpi_pipeline_run(cluster, pipeline, [gpucl_mpi_array_value(from)]))
    call gpucl_check(gpucl_mpi_pipeline_output(cluster, pipeline, "result", to))
    call gpucl_check(gpucl_mpi_array_read(to, gpucl_host(a)))
    call expect(all(a == 2 * shifted), "a pipeline on what was saved")

    call gpucl_check(gpucl_mpi_array_transpose(to, [1, 0], from))
    call gpucl_check(gpucl_mpi_array_cumsum(from, -1, to))
    call gpucl_check(gpucl_mpi_array_transpose(to, [1, 0], from))
    call gpucl_check(gpucl_mpi_array_read(from, gpucl_host(a)))
    call expect(all(a(:, 5) == 2 * sum(shifted, dim=2)), "running totals across the ranks")

    deallocate (slab)
    call gpucl_mpi_context_destroy(cluster)
    call MPI_Finalize()
end program
