! gpucl/mpi.h for Fortran. Compile this file after gpucl.f90, and link with -lgpucl_mpi -lgpucl.
!
! The rules at the head of gpucl.f90 hold. A communicator is Fortran's integer, or with mpi_f08 its MPI_VAL.
! C's first axis is Fortran's last, so that is the dimension which slabs share out. Reads and writes also
! take gpucl_host(a) in place of an address and a size.
module gpucl_mpi
    use gpucl
    implicit none

    type, bind(c) :: gpucl_mpi_context
        type(c_ptr) :: ptr = c_null_ptr
    end type

    type, bind(c) :: gpucl_mpi_array
        type(c_ptr) :: ptr = c_null_ptr
    end type

    ! ---- Contexts ----

    interface
        integer(c_int) function gpucl_mpi_context_create(communicator, mode, cluster) bind(c, &
                name="gpucl_mpi_context_create_fortran")
            import
            integer(c_int), value :: communicator, mode
            type(gpucl_mpi_context), intent(out) :: cluster
        end function

        integer(c_int) function gpucl_mpi_context_create_with(communicator, mode, device, core_limit, &
                flags, cluster) bind(c, name="gpucl_mpi_context_create_with_fortran")
            import
            integer(c_int), value :: communicator, mode, device, core_limit, flags
            type(gpucl_mpi_context), intent(out) :: cluster
        end function

        subroutine gpucl_mpi_context_destroy(cluster) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
        end subroutine

        type(gpucl_context) function gpucl_mpi_context_local(cluster) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
        end function

        integer(c_int) function gpucl_mpi_context_wait(cluster) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
        end function

        integer(c_int) function gpucl_mpi_context_agree(cluster, status) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
            integer(c_int), value :: status
        end function

        integer(c_int64_t) function gpucl_mpi_context_bytes_sent(cluster) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
        end function
    end interface

    ! ---- Arrays ----

    interface
        integer(c_int) function gpucl_mpi_array_create(cluster, type, shape, rank, array) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
            integer(c_int), value :: type
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            type(gpucl_mpi_array), intent(out) :: array
        end function

        integer(c_int) function gpucl_mpi_array_create_blocks(cluster, type, shape, rank, parts, array) &
                bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
            integer(c_int), value :: type
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            integer(c_int64_t), intent(in), optional :: parts(3)
            type(gpucl_mpi_array), intent(out) :: array
        end function

        subroutine gpucl_mpi_array_release(array) bind(c)
            import
            type(gpucl_mpi_array), value :: array
        end subroutine

        integer(c_int) function gpucl_mpi_array_type(array) bind(c)
            import
            type(gpucl_mpi_array), value :: array
        end function

        integer(c_size_t) function gpucl_mpi_array_rank(array) bind(c)
            import
            type(gpucl_mpi_array), value :: array
        end function

        type(c_ptr) function gpucl_mpi_array_shape(array) bind(c)
            import
            type(gpucl_mpi_array), value :: array
        end function

        integer(c_size_t) function gpucl_mpi_array_block(array, first, count) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int64_t), intent(out), optional :: first(*), count(*)
        end function

        integer(c_size_t) function gpucl_mpi_array_slab(array, first_row, row_count) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int64_t), intent(out), optional :: first_row, row_count
        end function

        type(gpucl_value) function gpucl_mpi_array_value(array) bind(c)
            import
            type(gpucl_mpi_array), value :: array
        end function
    end interface

    interface gpucl_mpi_array_write_block
        integer(c_int) function gpucl_mpi_array_write_block(array, data, size) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            type(c_ptr), value :: data
            integer(c_size_t), value :: size
        end function
        module procedure mpi_array_write_block
    end interface

    interface gpucl_mpi_array_read_block
        integer(c_int) function gpucl_mpi_array_read_block(array, out, size) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            type(c_ptr), value :: out
            integer(c_size_t), value :: size
        end function
        module procedure mpi_array_read_block
    end interface

    interface gpucl_mpi_array_write_slab
        integer(c_int) function gpucl_mpi_array_write_slab(array, data, size) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            type(c_ptr), value :: data
            integer(c_size_t), value :: size
        end function
        module procedure mpi_array_write_slab
    end interface

    interface gpucl_mpi_array_read_slab
        integer(c_int) function gpucl_mpi_array_read_slab(array, out, size) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            type(c_ptr), value :: out
            integer(c_size_t), value :: size
        end function
        module procedure mpi_array_read_slab
    end interface

    interface gpucl_mpi_array_write
        integer(c_int) function gpucl_mpi_array_write(array, data, size) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            type(c_ptr), value :: data
            integer(c_size_t), value :: size
        end function
        module procedure mpi_array_write
    end interface

    interface gpucl_mpi_array_read
        integer(c_int) function gpucl_mpi_array_read(array, out, size) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            type(c_ptr), value :: out
            integer(c_size_t), value :: size
        end function
        module procedure mpi_array_read
    end interface

    interface gpucl_mpi_array_gather
        integer(c_int) function gpucl_mpi_array_gather(array, root, out, size) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), value :: root
            type(c_ptr), value :: out
            integer(c_size_t), value :: size
        end function
        module procedure mpi_array_gather
    end interface

    ! ---- Array operations ----

    interface
        integer(c_int) function gpucl_mpi_array_cumsum(array, axis, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_mpi_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_mpi_array_cummin(array, axis, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_mpi_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_mpi_array_cummax(array, axis, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_mpi_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_mpi_array_sort(array, axis, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_mpi_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_mpi_array_argsort(array, axis, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_mpi_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_mpi_array_compress(mask, array, result) bind(c)
            import
            type(gpucl_mpi_array), value :: mask, array
            type(gpucl_mpi_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_mpi_array_reshape(array, shape, rank, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            type(gpucl_mpi_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_mpi_array_slice(array, axis, start, end, step, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), value :: axis
            integer(c_int64_t), value :: start, end, step
            type(gpucl_mpi_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_mpi_array_fill(array, value) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            type(gpucl_value), value :: value
        end function

        integer(c_int) function gpucl_mpi_array_full(cluster, type, shape, rank, value, array) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
            integer(c_int), value :: type
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            type(gpucl_value), value :: value
            type(gpucl_mpi_array), intent(out) :: array
        end function

        integer(c_int) function gpucl_mpi_array_copy(to, from) bind(c)
            import
            type(gpucl_mpi_array), value :: to, from
        end function
    end interface

    interface gpucl_mpi_array_transpose
        integer(c_int) function gpucl_mpi_array_transpose(array, axes, axis_count, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), intent(in) :: axes(*)
            integer(c_size_t), value :: axis_count
            type(gpucl_mpi_array), intent(out) :: result
        end function
        module procedure mpi_array_transpose
    end interface

    interface gpucl_mpi_array_fft
        integer(c_int) function gpucl_mpi_array_fft(array, axes, axis_count, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), intent(in) :: axes(*)
            integer(c_size_t), value :: axis_count
            type(gpucl_mpi_array), intent(out) :: result
        end function
        module procedure mpi_array_fft
    end interface

    interface gpucl_mpi_array_ifft
        integer(c_int) function gpucl_mpi_array_ifft(array, axes, axis_count, result) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            integer(c_int), intent(in) :: axes(*)
            integer(c_size_t), value :: axis_count
            type(gpucl_mpi_array), intent(out) :: result
        end function
        module procedure mpi_array_ifft
    end interface

    ! ---- Files ----

    interface gpucl_mpi_array_load
        integer(c_int) function gpucl_mpi_array_load(cluster, path, parts, array) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int64_t), intent(in), optional :: parts(3)
            type(gpucl_mpi_array), intent(out) :: array
        end function
        module procedure mpi_array_load
    end interface

    interface gpucl_mpi_array_save
        integer(c_int) function gpucl_mpi_array_save(array, path) bind(c)
            import
            type(gpucl_mpi_array), value :: array
            character(kind=c_char), intent(in) :: path(*)
        end function
        module procedure mpi_array_save
    end interface

    interface gpucl_mpi_array_save_all
        integer(c_int) function gpucl_mpi_array_save_all(arrays, keys, count, path) bind(c)
            import
            type(gpucl_mpi_array), intent(in) :: arrays(*)
            type(c_ptr), intent(in) :: keys(*)
            integer(c_size_t), value :: count
            character(kind=c_char), intent(in) :: path(*)
        end function
        module procedure mpi_array_save_all
    end interface

    interface
        subroutine gpucl_mpi_abandon_saves(end) bind(c)
            import
            type(c_funptr), value :: end
        end subroutine
    end interface

    ! ---- Running ----

    interface
        integer(c_int) function gpucl_mpi_kernel_create_outputs(cluster, kernel, arguments, argument_count, &
                outputs, output_count) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
            type(gpucl_kernel), value :: kernel
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count, output_count
            type(gpucl_mpi_array), intent(inout) :: outputs(*)
        end function
    end interface

    interface gpucl_mpi_kernel_enqueue
        integer(c_int) function gpucl_mpi_kernel_enqueue(kernel, arguments, argument_count, outputs, &
                output_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count, output_count
            type(gpucl_mpi_array), intent(in) :: outputs(*)
        end function
        module procedure mpi_kernel_enqueue
    end interface

    abstract interface
        integer(c_int) function gpucl_mpi_save_callback(name, array, user_data) bind(c)
            import
            type(c_ptr), value :: name, user_data
            type(gpucl_mpi_array), value :: array
        end function
    end interface

    interface gpucl_mpi_pipeline_set_constant
        integer(c_int) function gpucl_mpi_pipeline_set_constant(cluster, pipeline, name, value) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
            type(gpucl_pipeline), value :: pipeline
            character(kind=c_char), intent(in) :: name(*)
            type(gpucl_value), value :: value
        end function
        module procedure mpi_pipeline_set_constant
    end interface

    interface gpucl_mpi_pipeline_run
        integer(c_int) function gpucl_mpi_pipeline_run(cluster, pipeline, arguments, argument_count, save, &
                user_data) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
            type(gpucl_pipeline), value :: pipeline
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count
            type(c_funptr), value :: save
            type(c_ptr), value :: user_data
        end function
        module procedure mpi_pipeline_run
    end interface

    interface gpucl_mpi_pipeline_output
        integer(c_int) function gpucl_mpi_pipeline_output(cluster, pipeline, key, array) bind(c)
            import
            type(gpucl_mpi_context), value :: cluster
            type(gpucl_pipeline), value :: pipeline
            character(kind=c_char), intent(in), optional :: key(*)
            type(gpucl_mpi_array), intent(out) :: array
        end function
        module procedure mpi_pipeline_output
    end interface

    private :: mpi_array_write_block, mpi_array_read_block, mpi_array_write_slab, mpi_array_read_slab, &
            mpi_array_write, mpi_array_read, mpi_array_gather, mpi_array_load, mpi_array_save, &
            mpi_array_save_all, mpi_kernel_enqueue, mpi_pipeline_set_constant, mpi_pipeline_run, &
            mpi_pipeline_output
    private :: bytes, name_cause

contains

    ! Any other kind of value has no elements, so the call refuses its size.
    integer(c_size_t) function bytes(host)
        type(gpucl_value), intent(in) :: host

        bytes = 0
        if (host%kind /= GPUCL_VALUE_HOST_ARRAY .or. host%rank < 0) return
        bytes = gpucl_type_size(host%type) * product(host%shape(:host%rank))
    end function

    ! The call is made even with a bad value, since the other ranks wait for this one.
    subroutine name_cause(host, status)
        type(gpucl_value), intent(in) :: host
        integer(c_int), intent(inout) :: status

        if (status == GPUCL_ERROR_ARGUMENT .and. host%kind /= GPUCL_VALUE_HOST_ARRAY) &
            status = gpucl_set_last_error(status, "a read or write needs gpucl_host() of a contiguous array")
    end subroutine

    integer(c_int) function mpi_array_write_block(array, host) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        type(gpucl_value), intent(in) :: host

        status = gpucl_mpi_array_write_block(array, host%data, bytes(host))
        call name_cause(host, status)
    end function

    integer(c_int) function mpi_array_read_block(array, host) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        type(gpucl_value), intent(in) :: host

        status = gpucl_mpi_array_read_block(array, host%data, bytes(host))
        call name_cause(host, status)
    end function

    integer(c_int) function mpi_array_write_slab(array, host) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        type(gpucl_value), intent(in) :: host

        status = gpucl_mpi_array_write_slab(array, host%data, bytes(host))
        call name_cause(host, status)
    end function

    integer(c_int) function mpi_array_read_slab(array, host) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        type(gpucl_value), intent(in) :: host

        status = gpucl_mpi_array_read_slab(array, host%data, bytes(host))
        call name_cause(host, status)
    end function

    integer(c_int) function mpi_array_write(array, host) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        type(gpucl_value), intent(in) :: host

        status = gpucl_mpi_array_write(array, host%data, bytes(host))
        call name_cause(host, status)
    end function

    integer(c_int) function mpi_array_read(array, host) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        type(gpucl_value), intent(in) :: host

        status = gpucl_mpi_array_read(array, host%data, bytes(host))
        call name_cause(host, status)
    end function

    integer(c_int) function mpi_array_gather(array, root, host) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        integer(c_int), intent(in) :: root
        type(gpucl_value), intent(in) :: host

        status = gpucl_mpi_array_gather(array, root, host%data, bytes(host))
        call name_cause(host, status)
    end function

    integer(c_int) function mpi_array_transpose(array, axes, made) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        integer(c_int), intent(in) :: axes(:)
        type(gpucl_mpi_array), intent(out) :: made

        status = gpucl_mpi_array_transpose(array, axes, size(axes, kind=c_size_t), made)
    end function

    integer(c_int) function mpi_array_fft(array, axes, result) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        integer(c_int), intent(in) :: axes(:)
        type(gpucl_mpi_array), intent(out) :: result

        status = gpucl_mpi_array_fft(array, axes, size(axes, kind=c_size_t), result)
    end function

    integer(c_int) function mpi_array_ifft(array, axes, result) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        integer(c_int), intent(in) :: axes(:)
        type(gpucl_mpi_array), intent(out) :: result

        status = gpucl_mpi_array_ifft(array, axes, size(axes, kind=c_size_t), result)
    end function

    integer(c_int) function mpi_array_load(cluster, path, parts, array) result(status)
        type(gpucl_mpi_context), intent(in) :: cluster
        character(*), intent(in) :: path
        integer(c_int64_t), intent(in), optional :: parts(3)
        type(gpucl_mpi_array), intent(out) :: array

        status = gpucl_mpi_array_load(cluster, gpucl_c_string(path), parts, array)
    end function

    integer(c_int) function mpi_array_save(array, path) result(status)
        type(gpucl_mpi_array), intent(in) :: array
        character(*), intent(in) :: path

        status = gpucl_mpi_array_save(array, gpucl_c_string(path))
    end function

    integer(c_int) function mpi_array_save_all(arrays, keys, path) result(status)
        type(gpucl_mpi_array), intent(in) :: arrays(:)
        character(*), intent(in) :: keys(:), path
        character(kind=c_char), target :: letters(len(keys) + 1, size(keys))
        integer :: i

        if (size(keys) /= size(arrays)) then
            status = gpucl_set_last_error(GPUCL_ERROR_ARGUMENT, "there must be one key for each array")
            return
        end if
        do i = 1, size(keys)
            letters(:len_trim(keys(i)) + 1, i) = gpucl_c_string(keys(i))
        end do
        status = gpucl_mpi_array_save_all(arrays, [(c_loc(letters(1, i)), i = 1, size(keys))], &
                size(keys, kind=c_size_t), gpucl_c_string(path))
    end function

    integer(c_int) function mpi_kernel_enqueue(kernel, arguments, outputs) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_value), intent(in) :: arguments(:)
        type(gpucl_mpi_array), intent(in) :: outputs(:)

        status = gpucl_mpi_kernel_enqueue(kernel, arguments, size(arguments, kind=c_size_t), outputs, &
                size(outputs, kind=c_size_t))
    end function

    integer(c_int) function mpi_pipeline_set_constant(cluster, pipeline, name, value) result(status)
        type(gpucl_mpi_context), intent(in) :: cluster
        type(gpucl_pipeline), intent(in) :: pipeline
        character(*), intent(in) :: name
        type(gpucl_value), intent(in) :: value

        status = gpucl_mpi_pipeline_set_constant(cluster, pipeline, gpucl_c_string(name), value)
    end function

    ! With no save callback.
    integer(c_int) function mpi_pipeline_run(cluster, pipeline, arguments) result(status)
        type(gpucl_mpi_context), intent(in) :: cluster
        type(gpucl_pipeline), intent(in) :: pipeline
        type(gpucl_value), intent(in) :: arguments(:)

        status = gpucl_mpi_pipeline_run(cluster, pipeline, arguments, size(arguments, kind=c_size_t), &
                c_null_funptr, c_null_ptr)
    end function

    integer(c_int) function mpi_pipeline_output(cluster, pipeline, key, array) result(status)
        type(gpucl_mpi_context), intent(in) :: cluster
        type(gpucl_pipeline), intent(in) :: pipeline
        character(*), intent(in) :: key
        type(gpucl_mpi_array), intent(out) :: array

        status = gpucl_mpi_pipeline_output(cluster, pipeline, gpucl_c_string(key), array)
    end function

end module
