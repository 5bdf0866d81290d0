! Calls gpucl through iso_c_binding, and compares its matrix product with the intrinsic one.

module gpucl
    use, intrinsic :: iso_c_binding
    implicit none

    integer(c_int), parameter :: GPUCL_MODE_AUTO = 0, GPUCL_FLOAT64 = 1

    ! Only gpucl needs to look into it.
    type, bind(c) :: gpucl_value
        integer(c_int64_t) :: words(22)
    end type

    interface
        integer(c_int) function gpucl_context_create(mode, context) bind(c)
            import
            integer(c_int), value :: mode
            type(c_ptr), intent(out) :: context
        end function

        subroutine gpucl_context_destroy(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine

        integer(c_int) function gpucl_kernel_create(context, text, name, first_line, kernel) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: text(*), name(*)
            integer(c_int), value :: first_line
            type(c_ptr), intent(out) :: kernel
        end function

        integer(c_int) function gpucl_kernel_set_output(kernel, extent, axis_count) bind(c)
            import
            type(c_ptr), value :: kernel
            integer(c_int64_t), intent(in) :: extent(*)
            integer(c_size_t), value :: axis_count
        end function

        type(gpucl_value) function gpucl_host_array(element, data, shape, rank, strides) bind(c)
            import
            integer(c_int), value :: element
            type(c_ptr), value :: data
            integer(c_int64_t), intent(in) :: shape(*), strides(*)
            integer(c_size_t), value :: rank
        end function

        integer(c_int) function gpucl_kernel_run(kernel, arguments, argument_count, outputs, output_count) bind(c)
            import
            type(c_ptr), value :: kernel
            type(gpucl_value), intent(in) :: arguments(*)
            type(c_ptr) :: outputs(*)
            integer(c_size_t), value :: argument_count, output_count
        end function

        integer(c_int) function gpucl_array_read(array, out, size) bind(c)
            import
            type(c_ptr), value :: array, out
            integer(c_size_t), value :: size
        end function

        type(c_ptr) function gpucl_last_error() bind(c)
            import
        end function

        integer(c_int) function puts(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        integer(c_int) :: ignored

        if (status == 0) return
        ignored = puts(gpucl_last_error())
        error stop
    end subroutine

    ! With Fortran's strides, a kernel's m[i][j] is m(i + 1, j + 1).
    type(gpucl_value) function matrix(first, rows, columns)
        type(c_ptr), intent(in) :: first
        integer(c_int64_t), intent(in) :: rows, columns

        matrix = gpucl_host_array(GPUCL_FLOAT64, first, [rows, columns], 2_c_size_t, [1_c_int64_t, rows])
    end function

end module

program from_fortran
    use gpucl
    implicit none

    integer(c_int64_t), parameter :: m = 70, k = 50, n = 90
    ! x is the axis that varies fastest, so in Fortran it is the result's first subscript.
    character(*), parameter :: source = &
        "function (a, b) { let sum = 0; &
        &for (let i = 0; i < b.length; i++) sum += a[this.thread.x][i] * b[i][this.thread.y]; &
        &return sum; }"
    real(c_double), target :: a(m, k), b(k, n), c(m, n)
    type(c_ptr), target :: context, kernel, result
    type(c_ptr) :: outputs(1)

    call random_number(a)
    call random_number(b)
    outputs = [c_loc(result)]

    call check(gpucl_context_create(GPUCL_MODE_AUTO, context))
    call check(gpucl_kernel_create(context, source // c_null_char, "matmul" // c_null_char, 1, kernel))
    call check(gpucl_kernel_set_output(kernel, [m, n], 2_c_size_t))
    call check(gpucl_kernel_run(kernel, [matrix(c_loc(a), m, k), matrix(c_loc(b), k, n)], 2_c_size_t, &
                                outputs, 1_c_size_t))
    call check(gpucl_array_read(result, c_loc(c), c_sizeof(c)))
    call gpucl_context_destroy(context)

    print '(a, es8.1)', "largest error against matmul():", maxval(abs(c - matmul(a, b)))
    if (.not. all(abs(c - matmul(a, b)) < 1d-12)) error stop "WRONG"
end program
