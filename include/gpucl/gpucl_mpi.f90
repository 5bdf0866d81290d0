! gpucl/mpi.h for Fortran. Compile this file after gpucl.f90, and link with -lgpucl_mpi -lgpucl.
!
! The rules at the head of gpucl.f90 hold. A communicator is Fortran's integer, or with mpi_f08 its MPI_VAL.
! C's first axis is Fortran's last, so that is the dimension which the ranks share out. Reads and writes also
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

        subroutine gpucl_mpi_array_release(array) bind(c)
            import
            type(gpucl_mpi_array), value :: array
        end subroutine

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

    ! ---- Running ----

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

    private :: mpi_array_write_slab, mpi_array_read_slab, mpi_array_write, mpi_array_read, &
            mpi_array_gather, mpi_kernel_enqueue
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

    integer(c_int) function mpi_kernel_enqueue(kernel, arguments, outputs) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_value), intent(in) :: arguments(:)
        type(gpucl_mpi_array), intent(in) :: outputs(:)

        status = gpucl_mpi_kernel_enqueue(kernel, arguments, size(arguments, kind=c_size_t), outputs, &
                size(outputs, kind=c_size_t))
    end function

end module
