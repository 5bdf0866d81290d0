! Strings, lists, numbers and callbacks cross between Fortran and C.
module listener
    use gpucl
    implicit none

contains

    integer(c_int) function keep_line(line, user_data) bind(c)
        type(c_ptr), value :: line, user_data
        character(40), pointer :: kept

        call c_f_pointer(user_data, kept)
        kept = gpucl_string(line)
        keep_line = GPUCL_OK
    end function

end module

program calls
    use expectations
    use listener
    implicit none

    type(gpucl_context) :: gpu

    call gpucl_check(gpucl_context_create(GPUCL_MODE_AUTO, gpu))
    call strings()
    call numbers()
    call several_outputs()
    call errors()
    call pipelines()
    call as_in_c()
    call gpucl_context_destroy(gpu)

contains

    subroutine strings()
        character(20) :: padded
        integer(c_int) :: type

        padded = "complex64"
        call gpucl_check(gpucl_type_from_name(padded, type))
        call expect(type == GPUCL_COMPLEX64, "trailing blanks to be dropped")
        call gpucl_check(gpucl_type_from_name("int8" // c_null_char, type))
        call expect(type == GPUCL_INT8, "a C string to serve too")
        call expect(len(gpucl_string(gpucl_type_name(GPUCL_INT8))) == 4, "a string of its own length")
        call expect(len(gpucl_string(c_null_ptr)) == 0, "NULL to be empty")
    end subroutine

    subroutine numbers()
        real(c_double) :: values(5)
        type(gpucl_kernel) :: kernel
        type(gpucl_array) :: result

        call gpucl_check(gpucl_kernel_create(gpu, "(a, b, c, d) => &
                &[a, b, c, d, this.constants.on ? 1 : 0][this.thread.x]", "numbers", 1, kernel))
        call gpucl_check(gpucl_kernel_set_output(kernel, [5]))
        call gpucl_check(gpucl_kernel_set_type(kernel, type=GPUCL_FLOAT64))
        call gpucl_check(gpucl_kernel_set_constant(kernel, "on", gpucl_arg(.true.)))
        call gpucl_check(gpucl_kernel_run(kernel, [gpucl_arg(0.5), gpucl_arg(0.1d0), gpucl_arg(-3), &
                gpucl_arg(2_c_int64_t**40)], result))
        call gpucl_check(gpucl_read(result, values))
        call expect(all(values == [0.5d0, 0.1d0, -3d0, 2d0**40, 1d0]), "each kind of number")
    end subroutine

    subroutine several_outputs()
        real(c_float) :: doubled(3), total
        type(gpucl_kernel) :: kernel
        type(gpucl_array) :: outputs(2)
        type(gpucl_future) :: future

        call gpucl_check(gpucl_kernel_create(gpu, "() => ({ doubled: 2 * this.thread.x, total: 1 })", "two", &
                1, kernel))
        call gpucl_check(gpucl_kernel_set_output(kernel, [3]))
        call gpucl_check(gpucl_kernel_set_reduction(kernel, "total", GPUCL_REDUCE_SUM))
        call gpucl_check(gpucl_kernel_run(kernel, [gpucl_value ::], outputs))
        call gpucl_check(gpucl_read(outputs(1), doubled))
        call expect(all(doubled == [0.0, 2.0, 4.0]), "the first output")

        call gpucl_check(gpucl_kernel_run_async(kernel, [gpucl_value ::], outputs(2:1:-1), future))
        call gpucl_check(gpucl_future_wait(future))
        call gpucl_check(gpucl_read(outputs(1), total))
        call expect(total == 3, "the second output")
    end subroutine

    subroutine errors()
        character(4) :: file
        integer(c_int) :: line, column
        integer(c_int64_t) :: cell(3)
        type(gpucl_kernel) :: kernel
        type(gpucl_array) :: result

        call expect_failure(gpucl_kernel_create(gpu, "function () {" // new_line("a") // "return ); }", &
                "broken", 10, kernel), GPUCL_ERROR_KERNEL, "^")
        call expect(logical(gpucl_error_place(gpucl_string(gpucl_last_error()), file, line, column)), &
                "a place")
        call expect(file == "brok" .and. line == 11 .and. column == 8, "the place of the mistake")

        call gpucl_check(gpucl_kernel_create(gpu, "() => [1, 2][this.thread.x]", "past", 1, kernel))
        call gpucl_check(gpucl_kernel_set_output(kernel, [3]))
        call expect_failure(gpucl_kernel_run(kernel, [gpucl_value ::], result), GPUCL_ERROR_RUN, "past:1")
        call expect(logical(gpucl_error_cell(gpucl_string(gpucl_last_error()), cell)), "a cell")
        call expect(cell(1) == 2, "the cell that failed")
    end subroutine

    subroutine pipelines()
        procedure(gpucl_log_callback), pointer :: callback
        character(40), target :: kept
        real(c_double) :: answer
        type(gpucl_pipeline) :: pipeline
        type(gpucl_array) :: result

        kept = ""
        callback => keep_line
        call gpucl_check(gpucl_pipeline_create(gpu, "function (n) { console.log('n', n); return n + 1; }", &
                "next", 1, pipeline))
        call gpucl_check(gpucl_pipeline_set_log(pipeline, c_funloc(callback), c_loc(kept)))
        call gpucl_check(gpucl_pipeline_run(pipeline, [gpucl_arg(41)]))
        call gpucl_check(gpucl_pipeline_output(pipeline, "result", result))
        call gpucl_check(gpucl_read(result, answer))
        call expect(answer == 42 .and. kept == "n 41", "a pipeline's result and line")
    end subroutine

    ! Strides, a box and an address, which also shows that both structs are laid out as C's are.
    subroutine as_in_c()
        real(c_double), target :: a(3, 5), row(2)
        type(gpucl_value) :: strided, window
        type(gpucl_kernel) :: kernel
        type(gpucl_array) :: part

        a = numbered(3, 5)
        strided = gpucl_host_array(GPUCL_FLOAT64, c_loc(a), [5_c_int64_t], 1_c_size_t, [3_c_int64_t])
        window = gpucl_window(strided, 2_c_int64_t, 9_c_int64_t)
        call expect(c_sizeof(window) == 176 .and. window%strides(1) == 3 .and. window%length == 9, "a value")

        call gpucl_check(gpucl_kernel_create(gpu, "a => a[this.thread.x]", "row", 1, kernel))
        call gpucl_check(gpucl_kernel_set_output(kernel, [5_c_int64_t], 1_c_size_t))
        call gpucl_check(gpucl_array_create(gpu, GPUCL_FLOAT64, [2_c_int64_t], 1_c_size_t, part))
        call gpucl_check(gpucl_kernel_enqueue_box(kernel, gpucl_box([3, 0, 0], [5, 1, 1]), &
                gpucl_kernel_next_run(kernel), [strided], [part]))
        call gpucl_check(gpucl_array_read(part, c_loc(row), c_sizeof(row)))
        call expect(all(row == a(1, 4:5)), "the box's cells")
    end subroutine

end program
