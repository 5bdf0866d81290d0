! The assertions of the Fortran tests.
module expectations
    use gpucl
    implicit none

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what

        if (.not. holds) error stop "expected " // what
    end subroutine

    subroutine expect_failure(status, expected, text)
        integer(c_int), intent(in) :: status, expected
        character(*), intent(in) :: text
        character(:), allocatable :: message

        message = gpucl_string(gpucl_last_error())
        call expect(status == expected .and. index(message, text) > 0, &
                "a failure with '" // text // "', not '" // message // "'")
    end subroutine

    ! A matrix whose element (i, j) is 100 i + j, so that any mix-up of subscripts shows.
    pure function numbered(rows, columns) result(matrix)
        integer, intent(in) :: rows, columns
        real(c_double) :: matrix(rows, columns)
        integer :: i, j

        matrix = reshape([((100d0 * i + j, i = 1, rows), j = 1, columns)], shape(matrix))
    end function

end module
