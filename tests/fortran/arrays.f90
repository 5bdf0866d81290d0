! Fortran's arrays go to the device and back.
program arrays
    use expectations
    implicit none

    type(gpucl_context) :: gpu

    call gpucl_check(gpucl_context_create(GPUCL_MODE_AUTO, gpu))
    call subscripts_are_reversed()
    call sections_keep_their_gaps()
    call components_keep_their_gaps()
    call every_type()
    call every_size()
    call host_arrays()
    call misfits_are_refused()
    call gpucl_context_destroy(gpu)

contains

    subroutine subscripts_are_reversed()
        real(c_double) :: a(3, 5), turned(5, 3)
        type(gpucl_array) :: array, result, view
        type(gpucl_kernel) :: kernel

        call gpucl_check(gpucl_upload(gpu, numbered(3, 5), array))
        call expect(all(gpucl_shape(array) == [3, 5]), "Fortran's shape")
        call gpucl_check(gpucl_read(array, a))
        call expect(all(a == numbered(3, 5)), "the array back unchanged")

        call gpucl_check(gpucl_kernel_create(gpu, "function (a) { const { x, y } = this.thread; &
                &return a[y][x] + 100 * (x + 1) + y + 1; }", "twice", 1, kernel))
        call gpucl_check(gpucl_kernel_set_output(kernel, gpucl_shape(array)))
        call gpucl_check(gpucl_kernel_run(kernel, [gpucl_arg(array)], result))
        call gpucl_check(gpucl_read(result, a))
        call expect(all(a == 2 * numbered(3, 5)), "a[y][x] to be a(x + 1, y + 1)")

        call gpucl_check(gpucl_array_transpose(array, [1, 0], view))
        call gpucl_check(gpucl_read(view, turned))
        call expect(all(turned == transpose(numbered(3, 5))), "a transposed view")
        call gpucl_check(gpucl_array_cumsum(array, -1, result))
        call gpucl_check(gpucl_read(result, a))
        call expect(all(a(3, :) == sum(numbered(3, 5), dim=1)), "axis -1 to be the first dimension")
    end subroutine

    subroutine sections_keep_their_gaps()
        real(c_double) :: a(7, 6), b(0:4, 0:7), expected(0:4, 0:7)
        type(gpucl_array) :: array

        a = numbered(7, 6)
        call gpucl_check(gpucl_upload(gpu, a(6:2:-2, 2:5), array))
        b = -1
        expected = b
        expected(1:3, 0:6:2) = a(6:2:-2, 2:5)
        call gpucl_check(gpucl_read(array, b(1:3, 0:6:2)))
        call expect(all(b == expected), "a section to be read into a section")

        call through_dummies(array, a(1:3, 3:6), b(1:3, 0:6:2))
        expected(1:3, 0:6:2) = a(1:3, 3:6)
        call expect(all(b == expected), "the same of assumed-shape dummies")
    end subroutine

    subroutine through_dummies(array, from, to)
        type(gpucl_array), intent(in) :: array
        real(c_double), intent(in) :: from(:, :)
        real(c_double), intent(out) :: to(:, :)

        call gpucl_check(gpucl_write(array, from))
        call gpucl_check(gpucl_read(array, to))
    end subroutine

    subroutine components_keep_their_gaps()
        type :: particle
            complex :: z
            real :: mass
        end type
        type(particle), target :: particles(2)
        complex, target :: whole(2)
        complex, pointer :: z(:)
        real, pointer :: mass(:)
        real :: masses(2)
        type(gpucl_array) :: array

        particles = [particle((1, 2), 3), particle((4, 5), 6)]
        call gpucl_check(gpucl_upload(gpu, particles%mass, array))
        call gpucl_check(gpucl_read(array, masses))
        call expect(all(masses == [3, 6]), "one component of each element")

        z => particles%z
        call gpucl_check(gpucl_upload(gpu, z, array))
        z = 0
        call gpucl_check(gpucl_read(array, z))
        call expect(all(particles%z == [(1, 2), (4, 5)]), "the same through a pointer")
        call expect(all(particles%mass == [3, 6]), "the other component to be left alone")

        mass => particles%mass
        call expect_gaps(gpucl_host(mass))
        call expect_gaps(gpucl_host(z))
        call expect_gaps(gpucl_host(z(:)))
        call expect_gaps(gpucl_host(particles%mass))
        call expect_gaps(gpucl_host(particles%z))
        call expect_gaps(gpucl_host(particles(2:2)%mass))
        associate (named => particles%mass)
            call expect_gaps(gpucl_host(named))
        end associate
        associate (named => particles%z)
            call expect_gaps(gpucl_host(named))
            call gpucl_check(gpucl_upload(gpu, 2 * particles%z, array))
            call gpucl_check(gpucl_read(array, named))
            call gpucl_check(gpucl_write(array, named(2:1:-1)))
            call gpucl_check(gpucl_read(array, named))
        end associate
        call expect(all(particles%z == [(8, 10), (2, 4)]), "copies through an associate name")
        mass => whole%im
        call expect_gaps(gpucl_host(mass))
        call gpucl_check(gpucl_array_upload(gpu, gpucl_host(particles(2)%mass), array))
        call gpucl_check(gpucl_read(array, masses(1)))
        call expect(masses(1) == 6, "one element's component to be read in place")
    end subroutine

    subroutine expect_gaps(host)
        type(gpucl_value), intent(in) :: host
        type(gpucl_kernel) :: kernel
        type(gpucl_array) :: result

        call gpucl_check(gpucl_kernel_create(gpu, "a => a[0]", "first", 1, kernel))
        call gpucl_check(gpucl_kernel_set_output(kernel, [1]))
        call expect_failure(gpucl_kernel_run(kernel, [host], result), GPUCL_ERROR_ARGUMENT, "contiguous")
        ! The next failure must give its own cause.
        call gpucl_check(gpucl_set_last_error(GPUCL_OK, ""))
    end subroutine

    subroutine every_type()
        real(c_float), target :: f32(2) = [1.5, -2.0]
        real(c_double), target :: f64(2) = [1d-300, -2d0]
        complex(c_float_complex), target :: c64(2) = [(1.0, 2.0), (3.0, 4.0)]
        complex(c_double_complex), target :: c128(2) = [(1d0, 2d0), (3d0, 4d0)]
        integer(c_int8_t), target :: i8(2) = [-1_c_int8_t, huge(0_c_int8_t)]
        integer(c_int16_t), target :: i16(2) = [-1_c_int16_t, huge(0_c_int16_t)]
        integer(c_int32_t), target :: i32(2) = [-1_c_int32_t, huge(0_c_int32_t)]
        integer(c_int64_t), target :: i64(2) = [-1_c_int64_t, huge(0_c_int64_t)]
        logical(c_bool), target :: truths(2) = [.true._c_bool, .false._c_bool]
        character(*), parameter :: names(9) = [character(10) :: "float32", "float64", "complex64", &
                "complex128", "int8", "int16", "int32", "int64", "bool"]
        type(gpucl_value) :: hosts(9)
        type(gpucl_array) :: a(9), bytes
        integer :: i

        hosts = [gpucl_host(f32), gpucl_host(f64), gpucl_host(c64), gpucl_host(c128), gpucl_host(i8), &
                gpucl_host(i16), gpucl_host(i32), gpucl_host(i64), gpucl_host(truths)]
        call all_ok([gpucl_upload(gpu, f32, a(1)), gpucl_upload(gpu, f64, a(2)), &
                gpucl_upload(gpu, c64, a(3)), gpucl_upload(gpu, c128, a(4)), gpucl_upload(gpu, i8, a(5)), &
                gpucl_upload(gpu, i16, a(6)), gpucl_upload(gpu, i32, a(7)), gpucl_upload(gpu, i64, a(8)), &
                gpucl_upload(gpu, truths, a(9))])
        do i = 1, size(names)
            call expect(gpucl_string(gpucl_type_name(gpucl_array_type(a(i)))) == names(i), names(i))
            call expect(hosts(i)%type == gpucl_array_type(a(i)), "a host array of " // names(i))
        end do

        call all_ok([gpucl_write(a(1), f32(2:1:-1)), gpucl_write(a(2), f64(2:1:-1)), &
                gpucl_write(a(3), c64(2:1:-1)), gpucl_write(a(4), c128(2:1:-1)), &
                gpucl_write(a(5), i8(2:1:-1)), gpucl_write(a(6), i16(2:1:-1)), &
                gpucl_write(a(7), i32(2:1:-1)), gpucl_write(a(8), i64(2:1:-1)), &
                gpucl_write(a(9), truths(2:1:-1))])
        call all_ok([gpucl_read(a(1), f32), gpucl_read(a(2), f64), gpucl_read(a(3), c64), &
                gpucl_read(a(4), c128), gpucl_read(a(5), i8), gpucl_read(a(6), i16), gpucl_read(a(7), i32), &
                gpucl_read(a(8), i64), gpucl_read(a(9), truths)])
        call expect(f32(2) == 1.5 .and. f64(2) == 1d-300, "reals")
        call expect(c64(2) == (1.0, 2.0) .and. c128(2) == (1d0, 2d0), "complex numbers")
        call expect(i8(1) == huge(i8) .and. i16(1) == huge(i16), "short integers")
        call expect(i32(1) == huge(i32) .and. i64(1) == huge(i64), "long integers")
        call expect(logical(truths(2) .and. .not. truths(1)), "logicals")

        call gpucl_check(gpucl_zeros(gpu, GPUCL_UINT8, [2], bytes))
        call gpucl_check(gpucl_array_fill(bytes, gpucl_arg(254)))
        call gpucl_check(gpucl_read(bytes, i8))
        call expect(all(i8 == -2), "the bits of unsigned integers")
    end subroutine

    subroutine all_ok(statuses)
        integer(c_int), intent(in) :: statuses(:)

        call gpucl_check(maxval(statuses))
    end subroutine

    subroutine every_size()
        integer :: number, none(0, 3), eight(2, 1, 3, 1, 2, 1, 1, 2), nine(1, 1, 1, 1, 1, 1, 1, 1, 1), i
        type(gpucl_array) :: array

        call gpucl_check(gpucl_upload(gpu, 7, array))
        call gpucl_check(gpucl_read(array, number))
        call expect(number == 7, "a scalar")
        call expect(size(gpucl_shape(array)) == 0, "a scalar's shape")

        call gpucl_check(gpucl_upload(gpu, none, array))
        call gpucl_check(gpucl_write(array, none))
        call gpucl_check(gpucl_read(array, none))
        call expect(all(gpucl_shape(array) == [0, 3]), "an empty array")

        call gpucl_check(gpucl_zeros(gpu, GPUCL_INT32, shape(eight), array))
        call gpucl_check(gpucl_write(array, reshape([(i, i = 1, 24)], shape(eight))))
        call gpucl_check(gpucl_read(array, eight))
        call expect(all([eight] == [(i, i = 1, 24)]), "eight dimensions")

        nine = 0
        call expect_failure(gpucl_upload(gpu, nine, array), GPUCL_ERROR_ARGUMENT, "8")
    end subroutine

    subroutine host_arrays()
        real(c_double), allocatable, target :: a(:, :)
        real(c_double) :: b(3, 2)
        type(gpucl_kernel) :: kernel
        type(gpucl_array) :: result

        allocate (a(0:2, -1:3))
        a(:, :) = numbered(3, 5)
        call gpucl_check(gpucl_kernel_create(gpu, "a => a[this.thread.y][this.thread.x]", "copy", 1, kernel))
        call gpucl_check(gpucl_kernel_set_output(kernel, shape(b)))
        call gpucl_check(gpucl_kernel_run(kernel, [gpucl_host(a(:, 1:2))], result))
        call gpucl_check(gpucl_read(result, b))
        call expect(all(b == a(:, 1:2)), "whole columns to be read in place")

        call expect_failure(gpucl_kernel_run(kernel, [gpucl_host(a(:, ::2))], result), GPUCL_ERROR_ARGUMENT, &
                "needs a contiguous array")
        call expect_failure(gpucl_kernel_run(kernel, [gpucl_host(a(0:1, :))], result), GPUCL_ERROR_ARGUMENT, &
                "needs a contiguous array")
    end subroutine

    subroutine misfits_are_refused()
        real(c_double) :: turned(5, 3), flat(15)
        integer(c_int64_t) :: whole(3, 5)
        type(gpucl_array) :: array

        turned = -1
        whole = 0
        call gpucl_check(gpucl_upload(gpu, numbered(3, 5), array))
        call expect_failure(gpucl_read(array, turned), GPUCL_ERROR_ARGUMENT, &
                "the Fortran array is float64(5, 3), but the device array needs float64(3, 5)")
        call expect(all(turned == -1), "a refused read to change nothing")
        call expect_failure(gpucl_read(array, flat), GPUCL_ERROR_ARGUMENT, "is float64(15)")
        call expect_failure(gpucl_write(array, whole), GPUCL_ERROR_ARGUMENT, "is int64(3, 5)")
        call expect_failure(gpucl_write(array, 1d0), GPUCL_ERROR_ARGUMENT, "is float64()")

        call expect_failure(gpucl_zeros(gpu, GPUCL_FLOAT64, [-1], array), GPUCL_ERROR_ARGUMENT, "-1")
        call expect_failure(gpucl_read(array, flat), GPUCL_ERROR_ARGUMENT, "is NULL; an earlier call failed")
    end subroutine

end program
