! Fortran's arrays go to files and back. The files are written in the current folder.
program files
    use expectations
    use gpucl_files
    implicit none

    real(c_double), target :: a(3, 2)
    character(GPUCL_ELEMENT_TEXT_SIZE) :: text
    type(gpucl_context) :: gpu
    type(gpucl_array) :: saved(2), loaded
    type(gpucl_value) :: argument
    integer :: count

    call gpucl_check(gpucl_context_create(GPUCL_MODE_FALLBACK, gpu))
    call gpucl_check(gpucl_upload(gpu, numbered(3, 2), saved(1)))
    call gpucl_check(gpucl_upload(gpu, 7, saved(2)))
    call expect(gpucl_file_format_of("a.npy  ") == GPUCL_FILE_NPY, "the format of a padded name")

    call gpucl_check(gpucl_file_save_all(saved, [character(9) :: "result", "n"], "both.npy"))
    call gpucl_check(gpucl_file_load(gpu, "both.npy", loaded))
    call gpucl_check(gpucl_read(loaded, a))
    call expect(all(a == numbered(3, 2)), "the array back unchanged")
    call gpucl_check(gpucl_file_load(gpu, "both.n.npy", loaded))
    call gpucl_check(gpucl_read(loaded, count))
    call expect(count == 7, "the second array under its key")
    call remove("both.npy")
    call remove("both.n.npy")

    call gpucl_check(gpucl_file_load_value(gpu, "[[1, 2, 3], [4, 5.5, 6]]", GPUCL_FLOAT64, argument))
    call gpucl_check(gpucl_read(gpucl_array(argument%data), a))
    call expect(all(a(:, 2) == [4d0, 5.5d0, 6d0]), "a row to be a column")
    call gpucl_file_element_text(GPUCL_FLOAT64, c_loc(a(2, 2)), text)
    call expect(text == "5.5", "an element's text")

    call expect_failure(gpucl_file_load(gpu, "both.npy", loaded), GPUCL_ERROR_ARGUMENT, "both.npy")
    call expect_failure(gpucl_file_save(saved(1), "absent/a.npy"), GPUCL_ERROR_ARGUMENT, "absent/a.npy")
    call expect_failure(gpucl_file_save_all(saved, ["one"], "a.npy"), GPUCL_ERROR_ARGUMENT, "one key")
    call gpucl_context_destroy(gpu)

contains

    ! So that the next run cannot pass on this one's files.
    subroutine remove(path)
        character(*), intent(in) :: path
        integer :: unit

        open (newunit=unit, file=path, status="old")
        close (unit, status="delete")
    end subroutine

end program
