! gpucl/files.h for Fortran. Compile this file after gpucl.f90, and link with -lgpucl_files -lgpucl.
!
! The rules at the head of gpucl.f90 hold. A file's axes are C's, so a table arrives as a(column, row).
module gpucl_files
    use gpucl
    implicit none

    integer, parameter :: GPUCL_ELEMENT_TEXT_SIZE = 64

    ! gpucl_file_format
    enum, bind(c)
        enumerator :: GPUCL_FILE_UNKNOWN = 0
        enumerator :: GPUCL_FILE_NPY = 1
        enumerator :: GPUCL_FILE_NPZ = 2
        enumerator :: GPUCL_FILE_JSON = 3
        enumerator :: GPUCL_FILE_TABLE = 4
        enumerator :: GPUCL_FILE_PNG = 5
        enumerator :: GPUCL_FILE_HDF5 = 6
    end enum

    interface
        subroutine gpucl_file_abandon_saves(end) bind(c)
            import
            type(c_funptr), value :: end
        end subroutine
    end interface

    interface gpucl_file_format_of
        integer(c_int) function gpucl_file_format_of(path) bind(c)
            import
            character(kind=c_char), intent(in) :: path(*)
        end function
        module procedure file_format_of
    end interface

    interface gpucl_file_load
        integer(c_int) function gpucl_file_load(context, path, array) bind(c)
            import
            type(gpucl_context), value :: context
            character(kind=c_char), intent(in) :: path(*)
            type(gpucl_array), intent(out) :: array
        end function
        module procedure file_load
    end interface

    interface gpucl_file_load_value
        integer(c_int) function gpucl_file_load_value(context, text, json_type, value) bind(c)
            import
            type(gpucl_context), value :: context
            character(kind=c_char), intent(in) :: text(*)
            integer(c_int), value :: json_type
            type(gpucl_value), intent(out) :: value
        end function
        module procedure file_load_value
    end interface

    interface gpucl_file_save
        integer(c_int) function gpucl_file_save(array, path) bind(c)
            import
            type(gpucl_array), value :: array
            character(kind=c_char), intent(in) :: path(*)
        end function
        module procedure file_save
    end interface

    interface gpucl_file_save_all
        integer(c_int) function gpucl_file_save_all(arrays, keys, count, path) bind(c)
            import
            type(gpucl_array), intent(in) :: arrays(*)
            type(c_ptr), intent(in) :: keys(*)
            integer(c_size_t), value :: count
            character(kind=c_char), intent(in) :: path(*)
        end function
        module procedure file_save_all
    end interface

    interface gpucl_file_check_path
        integer(c_int) function gpucl_file_check_path(path, key) bind(c)
            import
            character(kind=c_char), intent(in) :: path(*), key(*)
        end function
        module procedure file_check_path
    end interface

    interface gpucl_file_check_array
        integer(c_int) function gpucl_file_check_array(path, type, shape, rank) bind(c)
            import
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int), value :: type
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
        end function
        module procedure file_check_array
    end interface

    interface gpucl_file_element_text
        subroutine gpucl_file_element_text(type, element, text) bind(c)
            import
            integer(c_int), value :: type
            type(c_ptr), value :: element
            character(kind=c_char), intent(out) :: text(GPUCL_ELEMENT_TEXT_SIZE)
        end subroutine
        module procedure file_element_text
    end interface

    private :: file_format_of, file_load, file_load_value, file_save, file_save_all, file_check_path, &
            file_check_array, file_element_text

contains

    integer(c_int) function file_format_of(path) result(answer)
        character(*), intent(in) :: path

        answer = gpucl_file_format_of(gpucl_c_string(path))
    end function

    integer(c_int) function file_load(context, path, array) result(status)
        type(gpucl_context), intent(in) :: context
        character(*), intent(in) :: path
        type(gpucl_array), intent(out) :: array

        status = gpucl_file_load(context, gpucl_c_string(path), array)
    end function

    integer(c_int) function file_load_value(context, text, json_type, value) result(status)
        type(gpucl_context), intent(in) :: context
        character(*), intent(in) :: text
        integer(c_int), intent(in) :: json_type
        type(gpucl_value), intent(out) :: value

        status = gpucl_file_load_value(context, gpucl_c_string(text), json_type, value)
    end function

    integer(c_int) function file_save(array, path) result(status)
        type(gpucl_array), intent(in) :: array
        character(*), intent(in) :: path

        status = gpucl_file_save(array, gpucl_c_string(path))
    end function

    integer(c_int) function file_check_path(path, key) result(status)
        character(*), intent(in) :: path, key

        status = gpucl_file_check_path(gpucl_c_string(path), gpucl_c_string(key))
    end function

    integer(c_int) function file_check_array(path, type, shape, rank) result(status)
        character(*), intent(in) :: path
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: shape(*)
        integer(c_size_t), intent(in) :: rank

        status = gpucl_file_check_array(gpucl_c_string(path), type, shape, rank)
    end function

    integer(c_int) function file_save_all(arrays, keys, path) result(status)
        type(gpucl_array), intent(in) :: arrays(:)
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
        status = gpucl_file_save_all(arrays, [(c_loc(letters(1, i)), i = 1, size(keys))], &
                size(keys, kind=c_size_t), gpucl_c_string(path))
    end function

    subroutine file_element_text(type, element, text)
        integer(c_int), intent(in) :: type
        type(c_ptr), intent(in) :: element
        character(*), intent(out) :: text
        character(kind=c_char), target :: letters(GPUCL_ELEMENT_TEXT_SIZE)

        call gpucl_file_element_text(type, element, letters)
        text = gpucl_string(c_loc(letters))
    end subroutine

end module
