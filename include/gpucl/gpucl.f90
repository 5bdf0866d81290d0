! gpucl for Fortran 2018. Compile this file with your program, and link with -lgpucl.
!
! Every function of gpucl.h, operations.h, fft.h and opencl.h is here under its C name, and those headers say
! what it does. Handles have their C names too. A string may be an ordinary one, less its trailing blanks.
! A list may come without its count, unless it is a shape. Leave out an optional argument to pass NULL.
!
! Subscripts are reversed and start at 0, and nothing is transposed: a(i, j) is a kernel's a[j - 1][i - 1].
! So this.thread.x runs along the first dimension, and a kernel's extent is the shape() of its output.
! The C functions take and give shapes in C's order, which is the reverse of shape().
module gpucl
    use, intrinsic :: iso_c_binding
    implicit none

    integer, parameter :: GPUCL_MAX_RANK = 8

    ! gpucl_status
    enum, bind(c)
        enumerator :: GPUCL_OK = 0
        enumerator :: GPUCL_ERROR_ARGUMENT = 1
        enumerator :: GPUCL_ERROR_KERNEL = 2
        enumerator :: GPUCL_ERROR_RUN = 3
        enumerator :: GPUCL_ERROR_NO_DEVICE = 4
        enumerator :: GPUCL_ERROR_UNSUPPORTED = 5
        enumerator :: GPUCL_ERROR_MEMORY = 6
        enumerator :: GPUCL_ERROR_DRIVER = 7
        enumerator :: GPUCL_ERROR_LOST = 8
        enumerator :: GPUCL_ERROR_INTERNAL = 9
    end enum

    ! gpucl_device_kind
    enum, bind(c)
        enumerator :: GPUCL_DEVICE_GPU = 0
        enumerator :: GPUCL_DEVICE_ACCELERATOR = 1
        enumerator :: GPUCL_DEVICE_CPU = 2
        enumerator :: GPUCL_DEVICE_C_LOOP = 3
    end enum

    ! gpucl_mode
    enum, bind(c)
        enumerator :: GPUCL_MODE_AUTO = 0
        enumerator :: GPUCL_MODE_GPU = 1
        enumerator :: GPUCL_MODE_CPU = 2
        enumerator :: GPUCL_MODE_FALLBACK = 3
    end enum

    ! The device and flags of gpucl_context_create_with()
    enum, bind(c)
        enumerator :: GPUCL_ANY_DEVICE = -1
        enumerator :: GPUCL_REQUIRE_OPENCL = 1
        enumerator :: GPUCL_DEVICE_IN_TURN = 2
        enumerator :: GPUCL_PROFILE = 4
        enumerator :: GPUCL_FUSE = 8
    end enum

    ! gpucl_type
    enum, bind(c)
        enumerator :: GPUCL_FLOAT32 = 0
        enumerator :: GPUCL_FLOAT64 = 1
        enumerator :: GPUCL_BOOL = 2
        enumerator :: GPUCL_INT8 = 3
        enumerator :: GPUCL_UINT8 = 4
        enumerator :: GPUCL_INT16 = 5
        enumerator :: GPUCL_UINT16 = 6
        enumerator :: GPUCL_INT32 = 7
        enumerator :: GPUCL_UINT32 = 8
        enumerator :: GPUCL_INT64 = 9
        enumerator :: GPUCL_FLOAT16 = 10
        enumerator :: GPUCL_UINT64 = 11
        enumerator :: GPUCL_COMPLEX64 = 12
        enumerator :: GPUCL_COMPLEX128 = 13
    end enum

    ! gpucl_value_kind
    enum, bind(c)
        enumerator :: GPUCL_VALUE_NUMBER = 0
        enumerator :: GPUCL_VALUE_WHOLE = 1
        enumerator :: GPUCL_VALUE_BOOLEAN = 2
        enumerator :: GPUCL_VALUE_ARRAY = 3
        enumerator :: GPUCL_VALUE_HOST_ARRAY = 4
    end enum

    ! gpucl_precision
    enum, bind(c)
        enumerator :: GPUCL_PRECISION_AUTO = 0
        enumerator :: GPUCL_PRECISION_SINGLE = 1
        enumerator :: GPUCL_PRECISION_DOUBLE = 2
    end enum

    ! gpucl_math
    enum, bind(c)
        enumerator :: GPUCL_MATH_STANDARD = 0
        enumerator :: GPUCL_MATH_STRICT = 1
        enumerator :: GPUCL_MATH_FAST = 2
    end enum

    ! gpucl_bounds
    enum, bind(c)
        enumerator :: GPUCL_BOUNDS_ERROR = 0
        enumerator :: GPUCL_BOUNDS_ZERO = 1
        enumerator :: GPUCL_BOUNDS_CLAMP = 2
        enumerator :: GPUCL_BOUNDS_WRAP = 3
        enumerator :: GPUCL_BOUNDS_MIRROR = 4
    end enum

    ! gpucl_reduction
    enum, bind(c)
        enumerator :: GPUCL_REDUCE_NONE = 0
        enumerator :: GPUCL_REDUCE_SUM = 1
        enumerator :: GPUCL_REDUCE_MIN = 2
        enumerator :: GPUCL_REDUCE_MAX = 3
        enumerator :: GPUCL_REDUCE_ARGMIN = 4
        enumerator :: GPUCL_REDUCE_ARGMAX = 5
    end enum

    ! gpucl_statistic
    enum, bind(c)
        enumerator :: GPUCL_RUNS = 0
        enumerator :: GPUCL_LAUNCHES = 1
        enumerator :: GPUCL_DEVICE_SECONDS = 2
        enumerator :: GPUCL_BYTES_READ = 3
        enumerator :: GPUCL_BYTES_WRITTEN = 4
        enumerator :: GPUCL_BYTES_UPLOADED = 5
        enumerator :: GPUCL_BYTES_DOWNLOADED = 6
        enumerator :: GPUCL_TRANSLATIONS = 7
        enumerator :: GPUCL_TRANSLATE_SECONDS = 8
        enumerator :: GPUCL_PROGRAMS_BUILT = 9
        enumerator :: GPUCL_PROGRAMS_LOADED = 10
        enumerator :: GPUCL_BUILD_SECONDS = 11
        enumerator :: GPUCL_MEMORY_BYTES = 12
        enumerator :: GPUCL_PEAK_MEMORY_BYTES = 13
        enumerator :: GPUCL_BUILD_FAILURES = 14
    end enum

    ! A handle holds C's pointer and nothing else, so it is passed as one. A bare type(c_ptr) would be unsafe:
    ! gfortran 12 takes a single one where a list is due, and the reverse, and the call then crashes.
    type, bind(c) :: gpucl_device
        type(c_ptr) :: ptr = c_null_ptr
    end type

    type, bind(c) :: gpucl_context
        type(c_ptr) :: ptr = c_null_ptr
    end type

    type, bind(c) :: gpucl_kernel
        type(c_ptr) :: ptr = c_null_ptr
    end type

    type, bind(c) :: gpucl_array
        type(c_ptr) :: ptr = c_null_ptr
    end type

    type, bind(c) :: gpucl_future
        type(c_ptr) :: ptr = c_null_ptr
    end type

    type, bind(c) :: gpucl_plan
        type(c_ptr) :: ptr = c_null_ptr
    end type

    type, bind(c) :: gpucl_pipeline
        type(c_ptr) :: ptr = c_null_ptr
    end type

    type, bind(c) :: gpucl_value
        integer(c_int32_t) :: kind, flags, type, rank
        real(c_double) :: number
        type(c_ptr) :: data
        integer(c_int64_t) :: shape(GPUCL_MAX_RANK), strides(GPUCL_MAX_RANK), first_row, length
    end type

    type, bind(c) :: gpucl_box
        integer(c_int64_t) :: first(3), end(3)
    end type

    ! ---- Fortran's own numbers and arrays ----

    ! gpucl_arg(x) makes an argument or a constant of a real, an integer, a logical or a device array.
    interface gpucl_arg
        module procedure arg_float32, arg_float64, arg_int32, arg_int64, arg_logical, arg_array
    end interface
    private :: arg_float32, arg_float64, arg_int32, arg_int64, arg_logical, arg_array

    ! gpucl_host(a) makes one of a contiguous array, which stays where it is until the run has finished. The
    ! dummy is a pointer so that the compiler refuses a temporary, or a variable that is no target.
    interface gpucl_host
        module procedure host_float32, host_float64, host_complex64, host_complex128, host_int8, &
                host_int16, host_int32, host_int64, host_bool
    end interface
    private :: host_float32, host_float64, host_complex64, host_complex128, host_int8, host_int16, &
            host_int32, host_int64, host_bool

    ! gpucl_zeros(context, type, shape(a), array) makes a device array that a fits.
    interface gpucl_zeros
        module procedure zeros, zeros_int64
    end interface
    private :: zeros, zeros_int64

    ! gpucl_upload(context, a, array) makes a device array from any array or section.
    interface gpucl_upload
        module procedure upload_float32, upload_float64, upload_complex64, upload_complex128, upload_int8, &
                upload_int16, upload_int32, upload_int64, upload_bool
    end interface
    private :: upload_float32, upload_float64, upload_complex64, upload_complex128, upload_int8, &
            upload_int16, upload_int32, upload_int64, upload_bool

    ! gpucl_write(array, a) and gpucl_read(array, a) copy between arrays of one type and shape. An integer
    ! also holds the bits of an unsigned one of its size.
    interface gpucl_write
        module procedure write_float32, write_float64, write_complex64, write_complex128, write_int8, &
                write_int16, write_int32, write_int64, write_bool
    end interface
    private :: write_float32, write_float64, write_complex64, write_complex128, write_int8, write_int16, &
            write_int32, write_int64, write_bool

    interface gpucl_read
        module procedure read_float32, read_float64, read_complex64, read_complex128, read_int8, &
                read_int16, read_int32, read_int64, read_bool
    end interface
    private :: read_float32, read_float64, read_complex64, read_complex128, read_int8, read_int16, &
            read_int32, read_int64, read_bool

    ! ---- Callbacks: pass c_funloc() of a procedure with one of these interfaces ----

    abstract interface
        integer(c_int) function gpucl_log_callback(line, user_data) bind(c)
            import
            type(c_ptr), value :: line, user_data
        end function

        subroutine gpucl_progress_callback(done, user_data) bind(c)
            import
            real(c_double), value :: done
            type(c_ptr), value :: user_data
        end subroutine

        integer(c_int) function gpucl_save_callback(name, array, user_data) bind(c)
            import
            type(c_ptr), value :: name, user_data
            type(gpucl_array), value :: array
        end function

        integer(c_int) function gpucl_steps_callback(calls, done, user_data) bind(c)
            import
            integer(c_int64_t), value :: calls
            real(c_double), value :: done
            type(c_ptr), value :: user_data
        end function

        subroutine gpucl_future_callback(future, status, user_data) bind(c)
            import
            type(gpucl_future), value :: future
            integer(c_int), value :: status
            type(c_ptr), value :: user_data
        end subroutine

        subroutine gpucl_fusion_callback(description, source, user_data) bind(c)
            import
            type(c_ptr), value :: description, source, user_data
        end subroutine
    end interface

    ! ---- The version ----

    interface
        type(c_ptr) function gpucl_version() bind(c)
            import
        end function
    end interface

    ! ---- Errors ----

    interface
        type(c_ptr) function gpucl_last_error() bind(c)
            import
        end function
    end interface

    interface gpucl_error_place
        logical(c_bool) function gpucl_error_place(message, file, file_size, line, column) bind(c)
            import
            character(kind=c_char), intent(in) :: message(*)
            character(kind=c_char), intent(out), optional :: file(*)
            integer(c_size_t), value :: file_size
            integer(c_int), intent(out), optional :: line, column
        end function
        module procedure error_place
    end interface

    interface gpucl_error_cell
        logical(c_bool) function gpucl_error_cell(message, cell) bind(c)
            import
            character(kind=c_char), intent(in) :: message(*)
            integer(c_int64_t), intent(out) :: cell(3)
        end function
        module procedure error_cell
    end interface

    interface gpucl_set_last_error
        integer(c_int) function gpucl_set_last_error(status, message) bind(c)
            import
            integer(c_int), value :: status
            character(kind=c_char), intent(in) :: message(*)
        end function
        module procedure set_last_error
    end interface

    ! ---- Devices ----

    interface
        integer(c_int) function gpucl_device_count() bind(c)
            import
        end function

        type(gpucl_device) function gpucl_device_at(index) bind(c)
            import
            integer(c_int), value :: index
        end function

        integer(c_int) function gpucl_device_index(device) bind(c)
            import
            type(gpucl_device), value :: device
        end function

        integer(c_int) function gpucl_device_get_kind(device) bind(c)
            import
            type(gpucl_device), value :: device
        end function

        type(c_ptr) function gpucl_device_name(device) bind(c)
            import
            type(gpucl_device), value :: device
        end function

        type(c_ptr) function gpucl_device_platform(device) bind(c)
            import
            type(gpucl_device), value :: device
        end function

        type(c_ptr) function gpucl_device_driver(device) bind(c)
            import
            type(gpucl_device), value :: device
        end function

        integer(c_int) function gpucl_device_compute_units(device) bind(c)
            import
            type(gpucl_device), value :: device
        end function

        integer(c_int64_t) function gpucl_device_memory(device) bind(c)
            import
            type(gpucl_device), value :: device
        end function

        logical(c_bool) function gpucl_device_has_double(device) bind(c)
            import
            type(gpucl_device), value :: device
        end function
    end interface

    ! ---- Contexts ----

    interface
        integer(c_int) function gpucl_context_create(mode, context) bind(c)
            import
            integer(c_int), value :: mode
            type(gpucl_context), intent(out) :: context
        end function

        integer(c_int) function gpucl_context_create_with(mode, device, core_limit, flags, context) bind(c)
            import
            integer(c_int), value :: mode, device, core_limit, flags
            type(gpucl_context), intent(out) :: context
        end function

        subroutine gpucl_context_destroy(context) bind(c)
            import
            type(gpucl_context), value :: context
        end subroutine

        type(gpucl_device) function gpucl_context_device(context) bind(c)
            import
            type(gpucl_context), value :: context
        end function

        type(c_ptr) function gpucl_context_fallback_reason(context) bind(c)
            import
            type(gpucl_context), value :: context
        end function

        integer(c_int) function gpucl_context_wait(context) bind(c)
            import
            type(gpucl_context), value :: context
        end function

        subroutine gpucl_context_trim(context) bind(c)
            import
            type(gpucl_context), value :: context
        end subroutine

        integer(c_size_t) function gpucl_context_kernel_count(context) bind(c)
            import
            type(gpucl_context), value :: context
        end function

        type(gpucl_kernel) function gpucl_context_kernel_at(context, index) bind(c)
            import
            type(gpucl_context), value :: context
            integer(c_size_t), value :: index
        end function
    end interface

    interface gpucl_mode_from_name
        integer(c_int) function gpucl_mode_from_name(name, mode) bind(c)
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), intent(out) :: mode
        end function
        module procedure mode_from_name
    end interface

    interface gpucl_context_create_for_target
        integer(c_int) function gpucl_context_create_for_target(name, context) bind(c)
            import
            character(kind=c_char), intent(in) :: name(*)
            type(gpucl_context), intent(out) :: context
        end function
        module procedure context_create_for_target
    end interface

    interface gpucl_context_set_cache
        integer(c_int) function gpucl_context_set_cache(context, directory) bind(c)
            import
            type(gpucl_context), value :: context
            character(kind=c_char), intent(in), optional :: directory(*)
        end function
        module procedure context_set_cache
    end interface

    ! ---- Values: what arguments and constants are ----

    interface
        integer(c_size_t) function gpucl_type_size(type) bind(c)
            import
            integer(c_int), value :: type
        end function

        type(c_ptr) function gpucl_type_name(type) bind(c)
            import
            integer(c_int), value :: type
        end function

        type(gpucl_value) function gpucl_number(number) bind(c)
            import
            real(c_double), value :: number
        end function

        type(gpucl_value) function gpucl_whole(number) bind(c)
            import
            integer(c_int64_t), value :: number
        end function

        type(gpucl_value) function gpucl_boolean(truth) bind(c)
            import
            logical(c_bool), value :: truth
        end function

        type(gpucl_value) function gpucl_device_array(array) bind(c)
            import
            type(gpucl_array), value :: array
        end function

        type(gpucl_value) function gpucl_host_array(type, data, shape, rank, strides) bind(c)
            import
            integer(c_int), value :: type
            type(c_ptr), value :: data
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            integer(c_int64_t), intent(in), optional :: strides(*)
        end function

        type(gpucl_value) function gpucl_image(array) bind(c)
            import
            type(gpucl_value), value :: array
        end function

        type(gpucl_value) function gpucl_window(array, first_row, length) bind(c)
            import
            type(gpucl_value), value :: array
            integer(c_int64_t), value :: first_row, length
        end function

        type(gpucl_value) function gpucl_untyped(array) bind(c)
            import
            type(gpucl_value), value :: array
        end function
    end interface

    interface gpucl_type_from_name
        integer(c_int) function gpucl_type_from_name(name, type) bind(c)
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), intent(out) :: type
        end function
        module procedure type_from_name
    end interface

    ! ---- Arrays ----

    interface
        integer(c_int) function gpucl_array_create(context, type, shape, rank, array) bind(c)
            import
            type(gpucl_context), value :: context
            integer(c_int), value :: type
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            type(gpucl_array), intent(out) :: array
        end function

        integer(c_int) function gpucl_array_upload(context, host_array, array) bind(c)
            import
            type(gpucl_context), value :: context
            type(gpucl_value), value :: host_array
            type(gpucl_array), intent(out) :: array
        end function

        integer(c_int) function gpucl_array_view(array, offset, shape, rank, strides, view) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int64_t), value :: offset
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            integer(c_int64_t), intent(in), optional :: strides(*)
            type(gpucl_array), intent(out) :: view
        end function

        integer(c_int) function gpucl_array_discard(array) bind(c)
            import
            type(gpucl_array), value :: array
        end function

        subroutine gpucl_array_release(array) bind(c)
            import
            type(gpucl_array), value :: array
        end subroutine

        integer(c_int) function gpucl_array_type(array) bind(c)
            import
            type(gpucl_array), value :: array
        end function

        integer(c_size_t) function gpucl_array_rank(array) bind(c)
            import
            type(gpucl_array), value :: array
        end function

        type(c_ptr) function gpucl_array_shape(array) bind(c)
            import
            type(gpucl_array), value :: array
        end function

        type(c_ptr) function gpucl_array_strides(array) bind(c)
            import
            type(gpucl_array), value :: array
        end function

        integer(c_size_t) function gpucl_array_size(array) bind(c)
            import
            type(gpucl_array), value :: array
        end function

        integer(c_int) function gpucl_array_write(array, data, size) bind(c)
            import
            type(gpucl_array), value :: array
            type(c_ptr), value :: data
            integer(c_size_t), value :: size
        end function

        integer(c_int) function gpucl_array_read(array, out, size) bind(c)
            import
            type(gpucl_array), value :: array
            type(c_ptr), value :: out
            integer(c_size_t), value :: size
        end function

        integer(c_int) function gpucl_array_read_async(array, out, size, future) bind(c)
            import
            type(gpucl_array), value :: array
            type(c_ptr), value :: out
            integer(c_size_t), value :: size
            type(gpucl_future), intent(out) :: future
        end function

        integer(c_int) function gpucl_array_map(array, data) bind(c)
            import
            type(gpucl_array), value :: array
            type(c_ptr), intent(out) :: data
        end function

        integer(c_int) function gpucl_array_unmap(array) bind(c)
            import
            type(gpucl_array), value :: array
        end function
    end interface

    ! ---- Kernels ----

    interface
        subroutine gpucl_kernel_release(kernel) bind(c)
            import
            type(gpucl_kernel), value :: kernel
        end subroutine

        type(c_ptr) function gpucl_kernel_name(kernel) bind(c)
            import
            type(gpucl_kernel), value :: kernel
        end function

        type(gpucl_context) function gpucl_kernel_context(kernel) bind(c)
            import
            type(gpucl_kernel), value :: kernel
        end function

        integer(c_int64_t) function gpucl_kernel_revision(kernel) bind(c)
            import
            type(gpucl_kernel), value :: kernel
        end function

        integer(c_size_t) function gpucl_kernel_extent(kernel, extent) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_int64_t), intent(out) :: extent(3)
        end function

        integer(c_int) function gpucl_kernel_set_precision(kernel, precision) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_int), value :: precision
        end function

        integer(c_int) function gpucl_kernel_set_math(kernel, math) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_int), value :: math
        end function

        integer(c_int) function gpucl_kernel_set_bounds(kernel, bounds) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_int), value :: bounds
        end function

        integer(c_int) function gpucl_kernel_set_nan_trap(kernel, traps) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            logical(c_bool), value :: traps
        end function

        integer(c_int) function gpucl_kernel_set_log(kernel, callback, user_data) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(c_funptr), value :: callback
            type(c_ptr), value :: user_data
        end function

        integer(c_int) function gpucl_kernel_set_graphical(kernel, graphical) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            logical(c_bool), value :: graphical
        end function

        integer(c_int) function gpucl_kernel_set_max_iterations(kernel, iterations) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_int64_t), value :: iterations
        end function

        integer(c_int) function gpucl_kernel_set_seed(kernel, seed) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_int64_t), value :: seed
        end function

        integer(c_int) function gpucl_kernel_set_tuning(kernel, tune) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            logical(c_bool), value :: tune
        end function

        integer(c_int) function gpucl_kernel_set_progress(kernel, callback, user_data) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(c_funptr), value :: callback
            type(c_ptr), value :: user_data
        end function
    end interface

    interface gpucl_kernel_create
        integer(c_int) function gpucl_kernel_create(context, text, name, first_line, kernel) bind(c)
            import
            type(gpucl_context), value :: context
            character(kind=c_char), intent(in) :: text(*), name(*)
            integer(c_int), value :: first_line
            type(gpucl_kernel), intent(out) :: kernel
        end function
        module procedure kernel_create
    end interface

    interface gpucl_kernel_set_entry
        integer(c_int) function gpucl_kernel_set_entry(kernel, function) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in), optional :: function(*)
        end function
        module procedure kernel_set_entry
    end interface

    interface gpucl_kernel_set_output
        integer(c_int) function gpucl_kernel_set_output(kernel, extent, axis_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_int64_t), intent(in) :: extent(*)
            integer(c_size_t), value :: axis_count
        end function
        module procedure kernel_set_output, kernel_set_output_int64
    end interface

    interface gpucl_kernel_set_bounds_of
        integer(c_int) function gpucl_kernel_set_bounds_of(kernel, name, modes, mode_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in), optional :: name(*)
            integer(c_int), intent(in) :: modes(*)
            integer(c_size_t), value :: mode_count
        end function
        module procedure kernel_set_bounds_of
    end interface

    interface gpucl_kernel_set_constant
        integer(c_int) function gpucl_kernel_set_constant(kernel, name, value) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in) :: name(*)
            type(gpucl_value), value :: value
        end function
        module procedure kernel_set_constant
    end interface

    interface gpucl_kernel_add_helpers
        integer(c_int) function gpucl_kernel_add_helpers(kernel, text, name, first_line) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in) :: text(*), name(*)
            integer(c_int), value :: first_line
        end function
        module procedure kernel_add_helpers
    end interface

    interface gpucl_context_add_helpers
        integer(c_int) function gpucl_context_add_helpers(context, text, name, first_line) bind(c)
            import
            type(gpucl_context), value :: context
            character(kind=c_char), intent(in) :: text(*), name(*)
            integer(c_int), value :: first_line
        end function
        module procedure context_add_helpers
    end interface

    interface gpucl_kernel_add_native
        integer(c_int) function gpucl_kernel_add_native(kernel, function, source, result, parameters, &
                parameter_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in) :: function(*), source(*)
            integer(c_int), value :: result
            integer(c_int), intent(in) :: parameters(*)
            integer(c_size_t), value :: parameter_count
        end function
        module procedure kernel_add_native
    end interface

    interface gpucl_context_add_native
        integer(c_int) function gpucl_context_add_native(context, function, source, result, parameters, &
                parameter_count) bind(c)
            import
            type(gpucl_context), value :: context
            character(kind=c_char), intent(in) :: function(*), source(*)
            integer(c_int), value :: result
            integer(c_int), intent(in) :: parameters(*)
            integer(c_size_t), value :: parameter_count
        end function
        module procedure context_add_native
    end interface

    interface gpucl_kernel_add_alias
        integer(c_int) function gpucl_kernel_add_alias(kernel, alias, function) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in) :: alias(*), function(*)
        end function
        module procedure kernel_add_alias
    end interface

    ! ---- A kernel's outputs ----

    interface
        integer(c_size_t) function gpucl_kernel_output_count(kernel) bind(c)
            import
            type(gpucl_kernel), value :: kernel
        end function

        type(c_ptr) function gpucl_kernel_output_key(kernel, index) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_size_t), value :: index
        end function

        integer(c_int) function gpucl_kernel_output_reduction(kernel, index) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_size_t), value :: index
        end function

        logical(c_bool) function gpucl_kernel_output_is_scatter(kernel, index) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_size_t), value :: index
        end function
    end interface

    interface gpucl_kernel_add_map
        integer(c_int) function gpucl_kernel_add_map(kernel, key, function) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in), optional :: key(*)
            character(kind=c_char), intent(in) :: function(*)
        end function
        module procedure kernel_add_map
    end interface

    interface gpucl_kernel_add_scatter
        integer(c_int) function gpucl_kernel_add_scatter(kernel, key, extent, axis_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in) :: key(*)
            integer(c_int64_t), intent(in) :: extent(*)
            integer(c_size_t), value :: axis_count
        end function
        module procedure kernel_add_scatter
    end interface

    interface gpucl_kernel_set_type
        integer(c_int) function gpucl_kernel_set_type(kernel, key, type) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in), optional :: key(*)
            integer(c_int), value :: type
        end function
        module procedure kernel_set_type
    end interface

    interface gpucl_kernel_set_reduction
        integer(c_int) function gpucl_kernel_set_reduction(kernel, key, reduction) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in), optional :: key(*)
            integer(c_int), value :: reduction
        end function
        module procedure kernel_set_reduction
    end interface

    interface gpucl_kernel_set_bins
        integer(c_int) function gpucl_kernel_set_bins(kernel, key, count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            character(kind=c_char), intent(in), optional :: key(*)
            integer(c_int64_t), value :: count
        end function
        module procedure kernel_set_bins
    end interface

    interface gpucl_kernel_find_outputs
        integer(c_int) function gpucl_kernel_find_outputs(kernel, arguments, argument_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count
        end function
        module procedure kernel_find_outputs
    end interface

    ! ---- Running ----

    interface
        integer(c_int32_t) function gpucl_kernel_next_run(kernel) bind(c)
            import
            type(gpucl_kernel), value :: kernel
        end function
    end interface

    interface gpucl_kernel_run
        integer(c_int) function gpucl_kernel_run(kernel, arguments, argument_count, outputs, &
                output_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count, output_count
            type(c_ptr), intent(in) :: outputs(*)
        end function
        module procedure kernel_run, kernel_run_one
    end interface

    interface gpucl_kernel_run_async
        integer(c_int) function gpucl_kernel_run_async(kernel, arguments, argument_count, outputs, &
                output_count, future) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count, output_count
            type(c_ptr), intent(in) :: outputs(*)
            type(gpucl_future), intent(out) :: future
        end function
        module procedure kernel_run_async
    end interface

    interface
        logical(c_bool) function gpucl_kernel_try_run(kernel, arguments, argument_count, outputs, &
                output_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count, output_count
            type(c_ptr), intent(in) :: outputs(*)
        end function
    end interface

    interface gpucl_kernel_enqueue
        integer(c_int) function gpucl_kernel_enqueue(kernel, arguments, argument_count, outputs, &
                output_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count, output_count
            type(gpucl_array), intent(in) :: outputs(*)
        end function
        module procedure kernel_enqueue
    end interface

    interface gpucl_kernel_build
        integer(c_int) function gpucl_kernel_build(kernel, arguments, argument_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count
        end function
        module procedure kernel_build
    end interface

    interface gpucl_kernel_enqueue_box
        integer(c_int) function gpucl_kernel_enqueue_box(kernel, box, run, arguments, argument_count, &
                outputs, output_count) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(gpucl_box), intent(in) :: box
            integer(c_int32_t), value :: run
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count, output_count
            type(gpucl_array), intent(in) :: outputs(*)
        end function
        module procedure kernel_enqueue_box
    end interface

    ! ---- Pipelines: whole programs, which run on the host and call kernels ----

    interface
        subroutine gpucl_pipeline_release(pipeline) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
        end subroutine

        integer(c_int) function gpucl_pipeline_set_precision(pipeline, precision) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            integer(c_int), value :: precision
        end function

        integer(c_int) function gpucl_pipeline_set_math(pipeline, math) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            integer(c_int), value :: math
        end function

        integer(c_int) function gpucl_pipeline_set_bounds(pipeline, bounds) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            integer(c_int), value :: bounds
        end function

        integer(c_int) function gpucl_pipeline_set_nan_trap(pipeline, traps) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            logical(c_bool), value :: traps
        end function

        integer(c_int) function gpucl_pipeline_set_max_iterations(pipeline, iterations) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            integer(c_int64_t), value :: iterations
        end function

        integer(c_int) function gpucl_pipeline_set_seed(pipeline, seed) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            integer(c_int64_t), value :: seed
        end function

        integer(c_int) function gpucl_pipeline_set_tuning(pipeline, tune) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            logical(c_bool), value :: tune
        end function

        integer(c_int) function gpucl_pipeline_set_log(pipeline, callback, user_data) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            type(c_funptr), value :: callback
            type(c_ptr), value :: user_data
        end function

        integer(c_int) function gpucl_pipeline_set_save(pipeline, callback, user_data) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            type(c_funptr), value :: callback
            type(c_ptr), value :: user_data
        end function

        integer(c_int) function gpucl_pipeline_set_progress(pipeline, callback, user_data) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            type(c_funptr), value :: callback
            type(c_ptr), value :: user_data
        end function

        integer(c_size_t) function gpucl_pipeline_output_count(pipeline) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
        end function

        type(c_ptr) function gpucl_pipeline_output_key(pipeline, index) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            integer(c_size_t), value :: index
        end function
    end interface

    interface gpucl_pipeline_create
        integer(c_int) function gpucl_pipeline_create(context, text, name, first_line, pipeline) bind(c)
            import
            type(gpucl_context), value :: context
            character(kind=c_char), intent(in) :: text(*), name(*)
            integer(c_int), value :: first_line
            type(gpucl_pipeline), intent(out) :: pipeline
        end function
        module procedure pipeline_create
    end interface

    interface gpucl_source_names_gpu
        logical(c_bool) function gpucl_source_names_gpu(text) bind(c)
            import
            character(kind=c_char), intent(in) :: text(*)
        end function
        module procedure source_names_gpu
    end interface

    interface gpucl_pipeline_set_entry
        integer(c_int) function gpucl_pipeline_set_entry(pipeline, function) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            character(kind=c_char), intent(in), optional :: function(*)
        end function
        module procedure pipeline_set_entry
    end interface

    interface gpucl_pipeline_set_constant
        integer(c_int) function gpucl_pipeline_set_constant(pipeline, name, value) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            character(kind=c_char), intent(in) :: name(*)
            type(gpucl_value), value :: value
        end function
        module procedure pipeline_set_constant
    end interface

    interface gpucl_pipeline_set_bounds_of
        integer(c_int) function gpucl_pipeline_set_bounds_of(pipeline, name, modes, mode_count) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            character(kind=c_char), intent(in), optional :: name(*)
            integer(c_int), intent(in) :: modes(*)
            integer(c_size_t), value :: mode_count
        end function
        module procedure pipeline_set_bounds_of
    end interface

    interface gpucl_pipeline_run
        integer(c_int) function gpucl_pipeline_run(pipeline, arguments, argument_count) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count
        end function
        module procedure pipeline_run
    end interface

    interface gpucl_pipeline_output
        integer(c_int) function gpucl_pipeline_output(pipeline, key, array) bind(c)
            import
            type(gpucl_pipeline), value :: pipeline
            character(kind=c_char), intent(in), optional :: key(*)
            type(gpucl_array), intent(out) :: array
        end function
        module procedure pipeline_output
    end interface

    ! ---- Futures ----

    interface
        integer(c_int) function gpucl_future_wait(future) bind(c)
            import
            type(gpucl_future), value :: future
        end function

        logical(c_bool) function gpucl_future_poll(future) bind(c)
            import
            type(gpucl_future), value :: future
        end function

        type(c_ptr) function gpucl_future_error(future) bind(c)
            import
            type(gpucl_future), value :: future
        end function

        integer(c_int) function gpucl_future_then(future, callback, user_data) bind(c)
            import
            type(gpucl_future), value :: future
            type(c_funptr), value :: callback
            type(c_ptr), value :: user_data
        end function

        subroutine gpucl_future_release(future) bind(c)
            import
            type(gpucl_future), value :: future
        end subroutine
    end interface

    ! ---- Plans: what a run would do ----

    interface
        subroutine gpucl_plan_release(plan) bind(c)
            import
            type(gpucl_plan), value :: plan
        end subroutine

        type(c_ptr) function gpucl_plan_source(plan) bind(c)
            import
            type(gpucl_plan), value :: plan
        end function

        type(c_ptr) function gpucl_plan_schedule(plan) bind(c)
            import
            type(gpucl_plan), value :: plan
        end function

        integer(c_int) function gpucl_kernel_set_ir_listing(kernel, keep) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            logical(c_bool), value :: keep
        end function

        type(c_ptr) function gpucl_plan_ir_listing(plan) bind(c)
            import
            type(gpucl_plan), value :: plan
        end function

        integer(c_int) function gpucl_plan_output(plan, index, type, shape, rank) bind(c)
            import
            type(gpucl_plan), value :: plan
            integer(c_size_t), value :: index
            integer(c_int), intent(out) :: type
            integer(c_int64_t), intent(out) :: shape(GPUCL_MAX_RANK)
            integer(c_size_t), intent(out) :: rank
        end function

        integer(c_int) function gpucl_plan_rows(plan, index, first_row, row_count) bind(c)
            import
            type(gpucl_plan), value :: plan
            integer(c_size_t), value :: index
            integer(c_int64_t), intent(out) :: first_row, row_count
        end function
    end interface

    interface gpucl_kernel_plan
        integer(c_int) function gpucl_kernel_plan(kernel, box, arguments, argument_count, plan) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            type(gpucl_box), intent(in), optional :: box
            type(gpucl_value), intent(in) :: arguments(*)
            integer(c_size_t), value :: argument_count
            type(gpucl_plan), intent(out) :: plan
        end function
        module procedure kernel_plan
    end interface

    ! ---- Where the time and memory go ----

    interface
        real(c_double) function gpucl_kernel_statistic(kernel, statistic) bind(c)
            import
            type(gpucl_kernel), value :: kernel
            integer(c_int), value :: statistic
        end function

        real(c_double) function gpucl_context_statistic(context, statistic) bind(c)
            import
            type(gpucl_context), value :: context
            integer(c_int), value :: statistic
        end function

        type(c_ptr) function gpucl_check_name(index) bind(c)
            import
            integer(c_size_t), value :: index
        end function

        integer(c_int) function gpucl_context_check(context, index, log, user_data, is_reached) bind(c)
            import
            type(gpucl_context), value :: context
            integer(c_size_t), value :: index
            type(c_funptr), value :: log
            type(c_ptr), value :: user_data
            logical(c_bool), intent(out), optional :: is_reached
        end function

        integer(c_int) function gpucl_context_profile(context, table) bind(c)
            import
            type(gpucl_context), value :: context
            type(c_ptr), intent(out) :: table
        end function

        integer(c_int) function gpucl_context_explain_fusion(context, callback, user_data) bind(c)
            import
            type(gpucl_context), value :: context
            type(c_funptr), value :: callback
            type(c_ptr), value :: user_data
        end function
    end interface

    ! ---- Array operations ----

    interface
        integer(c_int) function gpucl_array_cumsum(array, axis, result) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_array_cummin(array, axis, result) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_array_cummax(array, axis, result) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_array_sort(array, axis, result) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_array_argsort(array, axis, result) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int), value :: axis
            type(gpucl_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_array_compress(mask, array, result) bind(c)
            import
            type(gpucl_array), value :: mask, array
            type(gpucl_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_array_reshape(array, shape, rank, result) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            type(gpucl_array), intent(out) :: result
        end function

        integer(c_int) function gpucl_array_slice(array, axis, start, end, step, view) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int), value :: axis
            integer(c_int64_t), value :: start, end, step
            type(gpucl_array), intent(out) :: view
        end function

        integer(c_int) function gpucl_array_fill(array, value) bind(c)
            import
            type(gpucl_array), value :: array
            type(gpucl_value), value :: value
        end function

        integer(c_int) function gpucl_array_full(context, type, shape, rank, value, array) bind(c)
            import
            type(gpucl_context), value :: context
            integer(c_int), value :: type
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            type(gpucl_value), value :: value
            type(gpucl_array), intent(out) :: array
        end function

        integer(c_int) function gpucl_array_copy(to, from) bind(c)
            import
            type(gpucl_array), value :: to, from
        end function
    end interface

    interface gpucl_array_transpose
        integer(c_int) function gpucl_array_transpose(array, axes, axis_count, view) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int), intent(in) :: axes(*)
            integer(c_size_t), value :: axis_count
            type(gpucl_array), intent(out) :: view
        end function
        module procedure array_transpose
    end interface

    ! ---- Fourier transforms ----

    interface gpucl_array_fft
        integer(c_int) function gpucl_array_fft(array, axes, axis_count, result) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int), intent(in) :: axes(*)
            integer(c_size_t), value :: axis_count
            type(gpucl_array), intent(out) :: result
        end function
        module procedure array_fft
    end interface

    interface gpucl_array_ifft
        integer(c_int) function gpucl_array_ifft(array, axes, axis_count, result) bind(c)
            import
            type(gpucl_array), value :: array
            integer(c_int), intent(in) :: axes(*)
            integer(c_size_t), value :: axis_count
            type(gpucl_array), intent(out) :: result
        end function
        module procedure array_ifft
    end interface

    ! ---- Other OpenCL code ----

    interface
        integer(c_int) function gpucl_context_from_queue(queue, context) bind(c)
            import
            type(c_ptr), value :: queue
            type(gpucl_context), intent(out) :: context
        end function

        integer(c_int) function gpucl_context_queue(context, queue) bind(c)
            import
            type(gpucl_context), value :: context
            type(c_ptr), intent(out) :: queue
        end function

        integer(c_int) function gpucl_array_from_buffer(context, buffer, type, offset, shape, rank, &
                strides, array) bind(c)
            import
            type(gpucl_context), value :: context
            type(c_ptr), value :: buffer
            integer(c_int), value :: type
            integer(c_int64_t), value :: offset
            integer(c_int64_t), intent(in) :: shape(*)
            integer(c_size_t), value :: rank
            integer(c_int64_t), intent(in), optional :: strides(*)
            type(gpucl_array), intent(out) :: array
        end function

        integer(c_int) function gpucl_array_buffer(array, buffer, offset) bind(c)
            import
            type(gpucl_array), value :: array
            type(c_ptr), intent(out) :: buffer
            integer(c_int64_t), intent(out) :: offset
        end function
    end interface

    private :: error_place, error_cell, set_last_error, mode_from_name, context_set_cache, type_from_name, &
            kernel_create, kernel_set_entry, kernel_set_output, kernel_set_output_int64, &
            kernel_set_bounds_of, kernel_set_constant, kernel_add_helpers, context_add_helpers, &
            kernel_add_native, context_add_native, kernel_add_alias, kernel_add_map, kernel_add_scatter, &
            kernel_set_type, kernel_set_reduction, kernel_set_bins, kernel_find_outputs, kernel_run, &
            kernel_run_one, kernel_run_async, kernel_enqueue, kernel_build, kernel_enqueue_box, &
            pipeline_create, source_names_gpu, pipeline_set_entry, pipeline_set_constant, &
            pipeline_set_bounds_of, pipeline_run, pipeline_output, kernel_plan, array_transpose, &
            array_fft, array_ifft
    private :: string_length, shape_text, address, is_packed, in_place, check_fit, write_from, read_into

contains

    ! ---- Strings and errors ----

    pure integer function string_length(text)
        type(c_ptr), intent(in) :: text
        interface
            pure integer(c_size_t) function strlen(text) bind(c)
                import
                type(c_ptr), value :: text
            end function
        end interface

        string_length = 0
        if (c_associated(text)) string_length = int(strlen(text))
    end function

    ! A copy of text that gpucl gave, or "" for NULL. gfortran would share a deferred length between threads.
    function gpucl_string(text) result(string)
        type(c_ptr), intent(in) :: text
        character(string_length(text)) :: string
        character(kind=c_char), pointer :: letters(:)

        if (len(string) == 0) return
        call c_f_pointer(text, letters, [len(string)])
        string = transfer(letters, string)
    end function

    ! A string as C takes it: without its trailing blanks, and ended by a null character.
    pure function gpucl_c_string(string) result(letters)
        character(*), intent(in) :: string
        character(kind=c_char) :: letters(len_trim(string) + 1)

        letters = transfer(trim(string) // c_null_char, letters)
    end function

    ! Prints the last error and stops the program, unless `status` is GPUCL_OK.
    subroutine gpucl_check(status)
        use, intrinsic :: iso_fortran_env, only: error_unit
        integer(c_int), intent(in) :: status

        if (status == GPUCL_OK) return
        write (error_unit, '(2a)') "gpucl: error: ", gpucl_string(gpucl_last_error())
        flush (error_unit)
        error stop 1
    end subroutine

    ! ---- Numbers ----

    type(gpucl_value) function arg_float32(number) result(argument)
        real(c_float), intent(in) :: number

        argument = gpucl_number(real(number, c_double))
    end function

    type(gpucl_value) function arg_float64(number) result(argument)
        real(c_double), intent(in) :: number

        argument = gpucl_number(number)
    end function

    type(gpucl_value) function arg_int32(number) result(argument)
        integer(c_int32_t), intent(in) :: number

        argument = gpucl_whole(int(number, c_int64_t))
    end function

    type(gpucl_value) function arg_int64(number) result(argument)
        integer(c_int64_t), intent(in) :: number

        argument = gpucl_whole(number)
    end function

    type(gpucl_value) function arg_logical(truth) result(argument)
        logical, intent(in) :: truth

        argument = gpucl_boolean(logical(truth, c_bool))
    end function

    type(gpucl_value) function arg_array(array) result(argument)
        type(gpucl_array), intent(in) :: array

        argument = gpucl_device_array(array)
    end function

    ! ---- Arrays ----

    ! The shape() of a Fortran array that `array` fits.
    function gpucl_shape(array) result(lengths)
        type(gpucl_array), intent(in) :: array
        integer(c_int64_t), allocatable :: lengths(:)
        integer(c_int64_t), pointer :: outermost_first(:)

        allocate (lengths(gpucl_array_rank(array)))
        if (size(lengths) == 0) return
        call c_f_pointer(gpucl_array_shape(array), outermost_first, shape(lengths))
        lengths(:) = outermost_first(size(lengths):1:-1)
    end function

    integer(c_int) function zeros_int64(context, type, lengths, array) result(status)
        type(gpucl_context), intent(in) :: context
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: lengths(:)
        type(gpucl_array), intent(out) :: array
        integer(c_int64_t) :: outermost_first(size(lengths))

        outermost_first = lengths(size(lengths):1:-1)
        status = gpucl_array_create(context, type, outermost_first, size(lengths, kind=c_size_t), array)
    end function

    integer(c_int) function zeros(context, type, lengths, array) result(status)
        type(gpucl_context), intent(in) :: context
        integer(c_int), intent(in) :: type
        integer(c_int), intent(in) :: lengths(:)
        type(gpucl_array), intent(out) :: array

        status = zeros_int64(context, type, int(lengths, c_int64_t), array)
    end function

    ! c_loc() may not be given an empty array.
    type(c_ptr) function address(elements)
        type(*), target :: elements(..)

        address = c_null_ptr
        if (size(elements, kind=c_int64_t) > 0) address = c_loc(elements)
    end function

    ! gfortran's is_contiguous() can be true of a component such as points%x. Its C descriptor shows the gaps.
    logical(c_bool) function is_packed(elements, element_size) bind(c, name="")
        use, intrinsic :: iso_fortran_env, only: compiler_version
        type(*), target :: elements(..)
        integer(c_size_t), value :: element_size
        type, bind(c) :: axis
            integer(c_ptrdiff_t) :: lower_bound, length, step
        end type
        type, bind(c) :: gfortran_descriptor
            type(c_ptr) :: address
            integer(c_size_t) :: element_size
            integer(c_int) :: codes(2)
            type(axis) :: axes(15)
        end type
        interface
            type(c_ptr) function memcpy(to, descriptor, size) bind(c)
                import
                type(gfortran_descriptor), intent(out) :: to
                type(*), intent(in) :: descriptor(..)
                integer(c_size_t), value :: size
            end function
        end interface
        type(gfortran_descriptor) :: seen
        type(c_ptr) :: ignored
        integer :: i

        is_packed = is_contiguous(elements)
        if (index(compiler_version(), "GCC") /= 1) return
        ignored = memcpy(seen, elements, c_sizeof(seen) - (15 - rank(elements)) * c_sizeof(seen%axes(1)))
        is_packed = seen%element_size == element_size
        do i = 1, rank(elements)
            if (seen%axes(i)%length > 1 .and. seen%axes(i)%step /= element_size) is_packed = .false.
            element_size = element_size * seen%axes(i)%length
        end do
    end function

    ! A value cannot fail. A NULL array stands in for a bad one, and the call that takes it repeats the cause.
    type(gpucl_value) function in_place(type, elements) result(host)
        integer(c_int), intent(in) :: type
        type(*), target :: elements(..)
        integer(c_int64_t) :: lengths(rank(elements))
        integer(c_int) :: ignored

        lengths = shape(elements, c_int64_t)
        lengths = lengths(size(lengths):1:-1)
        if (is_packed(elements, gpucl_type_size(type)) .or. any(lengths == 0)) then
            host = gpucl_host_array(type, address(elements), lengths, size(lengths, kind=c_size_t))
        else
            ignored = gpucl_set_last_error(GPUCL_ERROR_ARGUMENT, &
                    "gpucl_host() needs a contiguous array; give a section with gaps to gpucl_upload()")
            host = gpucl_device_array(gpucl_array())
        end if
    end function

    ! Such as "float64(3, 5)", padded with blanks.
    function shape_text(type, lengths) result(text)
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: lengths(:)
        character(400) :: text

        write (text, '(*(i0, :, ", "))') lengths
        text = gpucl_string(gpucl_type_name(type)) // "(" // trim(text) // ")"
    end function

    ! C compares only sizes, which would let a transposed shape or another type scramble the elements.
    integer(c_int) function check_fit(array, type, lengths) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: lengths(:)
        integer(c_int) :: held

        status = GPUCL_OK
        if (.not. c_associated(array%ptr)) return ! The copy refuses it, and repeats the earlier failure.

        held = gpucl_array_type(array)
        if (held == GPUCL_UINT8) held = GPUCL_INT8
        if (held == GPUCL_UINT16) held = GPUCL_INT16
        if (held == GPUCL_UINT32) held = GPUCL_INT32
        if (held == GPUCL_UINT64) held = GPUCL_INT64
        if (gpucl_array_rank(array) == size(lengths, kind=c_size_t)) then
            if (all(gpucl_shape(array) == lengths) .and. held == type) return
        end if
        status = gpucl_set_last_error(GPUCL_ERROR_ARGUMENT, "the Fortran array is " // &
                trim(shape_text(type, lengths)) // ", but the device array needs " // &
                shape_text(gpucl_array_type(array), gpucl_shape(array)))
    end function

    integer(c_int) function write_from(array, type, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int), intent(in) :: type
        type(*), intent(in), target :: elements(..)

        status = check_fit(array, type, shape(elements, c_int64_t))
        if (status == GPUCL_OK) status = gpucl_array_write(array, address(elements), gpucl_array_size(array))
    end function

    integer(c_int) function read_into(array, type, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int), intent(in) :: type
        type(*), intent(inout), target :: elements(..)

        status = check_fit(array, type, shape(elements, c_int64_t))
        if (status == GPUCL_OK) status = gpucl_array_read(array, address(elements), gpucl_array_size(array))
    end function

    type(gpucl_value) function host_float32(elements) result(host)
        real(c_float), intent(in), pointer :: elements(..)

        host = in_place(GPUCL_FLOAT32, elements)
    end function

    type(gpucl_value) function host_float64(elements) result(host)
        real(c_double), intent(in), pointer :: elements(..)

        host = in_place(GPUCL_FLOAT64, elements)
    end function

    type(gpucl_value) function host_complex64(elements) result(host)
        complex(c_float_complex), intent(in), pointer :: elements(..)

        host = in_place(GPUCL_COMPLEX64, elements)
    end function

    type(gpucl_value) function host_complex128(elements) result(host)
        complex(c_double_complex), intent(in), pointer :: elements(..)

        host = in_place(GPUCL_COMPLEX128, elements)
    end function

    type(gpucl_value) function host_int8(elements) result(host)
        integer(c_int8_t), intent(in), pointer :: elements(..)

        host = in_place(GPUCL_INT8, elements)
    end function

    type(gpucl_value) function host_int16(elements) result(host)
        integer(c_int16_t), intent(in), pointer :: elements(..)

        host = in_place(GPUCL_INT16, elements)
    end function

    type(gpucl_value) function host_int32(elements) result(host)
        integer(c_int32_t), intent(in), pointer :: elements(..)

        host = in_place(GPUCL_INT32, elements)
    end function

    type(gpucl_value) function host_int64(elements) result(host)
        integer(c_int64_t), intent(in), pointer :: elements(..)

        host = in_place(GPUCL_INT64, elements)
    end function

    type(gpucl_value) function host_bool(elements) result(host)
        logical(c_bool), intent(in), pointer :: elements(..)

        host = in_place(GPUCL_BOOL, elements)
    end function

    integer(c_int) function upload_float32(context, elements, array) result(status)
        type(gpucl_context), intent(in) :: context
        real(c_float), intent(in), contiguous, target :: elements(..)
        type(gpucl_array), intent(out) :: array

        status = gpucl_array_upload(context, in_place(GPUCL_FLOAT32, elements), array)
    end function

    integer(c_int) function upload_float64(context, elements, array) result(status)
        type(gpucl_context), intent(in) :: context
        real(c_double), intent(in), contiguous, target :: elements(..)
        type(gpucl_array), intent(out) :: array

        status = gpucl_array_upload(context, in_place(GPUCL_FLOAT64, elements), array)
    end function

    integer(c_int) function upload_complex64(context, elements, array) result(status)
        type(gpucl_context), intent(in) :: context
        complex(c_float_complex), intent(in), contiguous, target :: elements(..)
        type(gpucl_array), intent(out) :: array

        status = gpucl_array_upload(context, in_place(GPUCL_COMPLEX64, elements), array)
    end function

    integer(c_int) function upload_complex128(context, elements, array) result(status)
        type(gpucl_context), intent(in) :: context
        complex(c_double_complex), intent(in), contiguous, target :: elements(..)
        type(gpucl_array), intent(out) :: array

        status = gpucl_array_upload(context, in_place(GPUCL_COMPLEX128, elements), array)
    end function

    integer(c_int) function upload_int8(context, elements, array) result(status)
        type(gpucl_context), intent(in) :: context
        integer(c_int8_t), intent(in), contiguous, target :: elements(..)
        type(gpucl_array), intent(out) :: array

        status = gpucl_array_upload(context, in_place(GPUCL_INT8, elements), array)
    end function

    integer(c_int) function upload_int16(context, elements, array) result(status)
        type(gpucl_context), intent(in) :: context
        integer(c_int16_t), intent(in), contiguous, target :: elements(..)
        type(gpucl_array), intent(out) :: array

        status = gpucl_array_upload(context, in_place(GPUCL_INT16, elements), array)
    end function

    integer(c_int) function upload_int32(context, elements, array) result(status)
        type(gpucl_context), intent(in) :: context
        integer(c_int32_t), intent(in), contiguous, target :: elements(..)
        type(gpucl_array), intent(out) :: array

        status = gpucl_array_upload(context, in_place(GPUCL_INT32, elements), array)
    end function

    integer(c_int) function upload_int64(context, elements, array) result(status)
        type(gpucl_context), intent(in) :: context
        integer(c_int64_t), intent(in), contiguous, target :: elements(..)
        type(gpucl_array), intent(out) :: array

        status = gpucl_array_upload(context, in_place(GPUCL_INT64, elements), array)
    end function

    integer(c_int) function upload_bool(context, elements, array) result(status)
        type(gpucl_context), intent(in) :: context
        logical(c_bool), intent(in), contiguous, target :: elements(..)
        type(gpucl_array), intent(out) :: array

        status = gpucl_array_upload(context, in_place(GPUCL_BOOL, elements), array)
    end function

    integer(c_int) function write_float32(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        real(c_float), intent(in), contiguous, target :: elements(..)

        status = write_from(array, GPUCL_FLOAT32, elements)
    end function

    integer(c_int) function write_float64(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        real(c_double), intent(in), contiguous, target :: elements(..)

        status = write_from(array, GPUCL_FLOAT64, elements)
    end function

    integer(c_int) function write_complex64(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        complex(c_float_complex), intent(in), contiguous, target :: elements(..)

        status = write_from(array, GPUCL_COMPLEX64, elements)
    end function

    integer(c_int) function write_complex128(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        complex(c_double_complex), intent(in), contiguous, target :: elements(..)

        status = write_from(array, GPUCL_COMPLEX128, elements)
    end function

    integer(c_int) function write_int8(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int8_t), intent(in), contiguous, target :: elements(..)

        status = write_from(array, GPUCL_INT8, elements)
    end function

    integer(c_int) function write_int16(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int16_t), intent(in), contiguous, target :: elements(..)

        status = write_from(array, GPUCL_INT16, elements)
    end function

    integer(c_int) function write_int32(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int32_t), intent(in), contiguous, target :: elements(..)

        status = write_from(array, GPUCL_INT32, elements)
    end function

    integer(c_int) function write_int64(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int64_t), intent(in), contiguous, target :: elements(..)

        status = write_from(array, GPUCL_INT64, elements)
    end function

    integer(c_int) function write_bool(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        logical(c_bool), intent(in), contiguous, target :: elements(..)

        status = write_from(array, GPUCL_BOOL, elements)
    end function

    integer(c_int) function read_float32(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        real(c_float), intent(inout), contiguous, target :: elements(..)

        status = read_into(array, GPUCL_FLOAT32, elements)
    end function

    integer(c_int) function read_float64(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        real(c_double), intent(inout), contiguous, target :: elements(..)

        status = read_into(array, GPUCL_FLOAT64, elements)
    end function

    integer(c_int) function read_complex64(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        complex(c_float_complex), intent(inout), contiguous, target :: elements(..)

        status = read_into(array, GPUCL_COMPLEX64, elements)
    end function

    integer(c_int) function read_complex128(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        complex(c_double_complex), intent(inout), contiguous, target :: elements(..)

        status = read_into(array, GPUCL_COMPLEX128, elements)
    end function

    integer(c_int) function read_int8(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int8_t), intent(inout), contiguous, target :: elements(..)

        status = read_into(array, GPUCL_INT8, elements)
    end function

    integer(c_int) function read_int16(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int16_t), intent(inout), contiguous, target :: elements(..)

        status = read_into(array, GPUCL_INT16, elements)
    end function

    integer(c_int) function read_int32(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int32_t), intent(inout), contiguous, target :: elements(..)

        status = read_into(array, GPUCL_INT32, elements)
    end function

    integer(c_int) function read_int64(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int64_t), intent(inout), contiguous, target :: elements(..)

        status = read_into(array, GPUCL_INT64, elements)
    end function

    integer(c_int) function read_bool(array, elements) result(status)
        type(gpucl_array), intent(in) :: array
        logical(c_bool), intent(inout), contiguous, target :: elements(..)

        status = read_into(array, GPUCL_BOOL, elements)
    end function

    ! ---- The C functions, with ordinary strings and with lists that know their size ----

    logical(c_bool) function error_place(message, file, line, column) result(has_place)
        character(*), intent(in) :: message
        character(*), intent(out) :: file
        integer(c_int), intent(out) :: line, column
        character(kind=c_char), target :: letters(len(file) + 1)

        has_place = gpucl_error_place(gpucl_c_string(message), letters, size(letters, kind=c_size_t), line, &
                column)
        file = ""
        if (has_place) file = gpucl_string(c_loc(letters))
    end function

    ! `outputs` gets the new arrays themselves, where C takes a list of their addresses.
    integer(c_int) function kernel_run(kernel, arguments, outputs) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_value), intent(in) :: arguments(:)
        type(gpucl_array), intent(out), target :: outputs(:)
        integer :: i

        status = gpucl_kernel_run(kernel, arguments, size(arguments, kind=c_size_t), &
                [(c_loc(outputs(i)), i = 1, size(outputs))], size(outputs, kind=c_size_t))
    end function

    integer(c_int) function kernel_run_one(kernel, arguments, output) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_value), intent(in) :: arguments(:)
        type(gpucl_array), intent(out) :: output
        type(gpucl_array) :: outputs(1)

        status = kernel_run(kernel, arguments, outputs)
        output = outputs(1)
    end function

    integer(c_int) function kernel_run_async(kernel, arguments, outputs, future) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_value), intent(in) :: arguments(:)
        type(gpucl_array), intent(out), target :: outputs(:)
        type(gpucl_future), intent(out) :: future
        integer :: i

        status = gpucl_kernel_run_async(kernel, arguments, size(arguments, kind=c_size_t), &
                [(c_loc(outputs(i)), i = 1, size(outputs))], size(outputs, kind=c_size_t), future)
    end function

    integer(c_int) function kernel_set_output_int64(kernel, extent) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        integer(c_int64_t), intent(in) :: extent(:)

        status = gpucl_kernel_set_output(kernel, extent, size(extent, kind=c_size_t))
    end function

    logical(c_bool) function error_cell(message, cell) result(answer)
        character(*), intent(in) :: message
        integer(c_int64_t), intent(out) :: cell(3)

        answer = gpucl_error_cell(gpucl_c_string(message), cell)
    end function

    integer(c_int) function set_last_error(status, message) result(answer)
        integer(c_int), intent(in) :: status
        character(*), intent(in) :: message

        answer = gpucl_set_last_error(status, gpucl_c_string(message))
    end function

    integer(c_int) function mode_from_name(name, mode) result(status)
        character(*), intent(in) :: name
        integer(c_int), intent(out) :: mode

        status = gpucl_mode_from_name(gpucl_c_string(name), mode)
    end function

    integer(c_int) function context_create_for_target(name, context) result(status)
        character(*), intent(in) :: name
        type(gpucl_context), intent(out) :: context

        status = gpucl_context_create_for_target(gpucl_c_string(name), context)
    end function

    integer(c_int) function context_set_cache(context, directory) result(status)
        type(gpucl_context), intent(in) :: context
        character(*), intent(in) :: directory

        status = gpucl_context_set_cache(context, gpucl_c_string(directory))
    end function

    integer(c_int) function type_from_name(name, type) result(status)
        character(*), intent(in) :: name
        integer(c_int), intent(out) :: type

        status = gpucl_type_from_name(gpucl_c_string(name), type)
    end function

    integer(c_int) function kernel_create(context, text, name, first_line, kernel) result(status)
        type(gpucl_context), intent(in) :: context
        character(*), intent(in) :: text, name
        integer(c_int), intent(in) :: first_line
        type(gpucl_kernel), intent(out) :: kernel

        status = gpucl_kernel_create(context, gpucl_c_string(text), gpucl_c_string(name), first_line, kernel)
    end function

    integer(c_int) function kernel_set_entry(kernel, function) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: function

        status = gpucl_kernel_set_entry(kernel, gpucl_c_string(function))
    end function

    integer(c_int) function kernel_set_output(kernel, extent) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        integer(c_int), intent(in) :: extent(:)

        status = gpucl_kernel_set_output(kernel, int(extent, c_int64_t), size(extent, kind=c_size_t))
    end function

    integer(c_int) function kernel_set_bounds_of(kernel, name, modes) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: modes(:)

        status = gpucl_kernel_set_bounds_of(kernel, gpucl_c_string(name), modes, size(modes, kind=c_size_t))
    end function

    integer(c_int) function kernel_set_constant(kernel, name, value) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: name
        type(gpucl_value), intent(in) :: value

        status = gpucl_kernel_set_constant(kernel, gpucl_c_string(name), value)
    end function

    integer(c_int) function kernel_add_helpers(kernel, text, name, first_line) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: text, name
        integer(c_int), intent(in) :: first_line

        status = gpucl_kernel_add_helpers(kernel, gpucl_c_string(text), gpucl_c_string(name), first_line)
    end function

    integer(c_int) function context_add_helpers(context, text, name, first_line) result(status)
        type(gpucl_context), intent(in) :: context
        character(*), intent(in) :: text, name
        integer(c_int), intent(in) :: first_line

        status = gpucl_context_add_helpers(context, gpucl_c_string(text), gpucl_c_string(name), first_line)
    end function

    integer(c_int) function kernel_add_native(kernel, function, source, result, parameters) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: function, source
        integer(c_int), intent(in) :: result, parameters(:)

        status = gpucl_kernel_add_native(kernel, gpucl_c_string(function), gpucl_c_string(source), result, &
                parameters, size(parameters, kind=c_size_t))
    end function

    integer(c_int) function context_add_native(context, function, source, result, parameters) result(status)
        type(gpucl_context), intent(in) :: context
        character(*), intent(in) :: function, source
        integer(c_int), intent(in) :: result, parameters(:)

        status = gpucl_context_add_native(context, gpucl_c_string(function), gpucl_c_string(source), &
                result, parameters, size(parameters, kind=c_size_t))
    end function

    integer(c_int) function kernel_add_alias(kernel, alias, function) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: alias, function

        status = gpucl_kernel_add_alias(kernel, gpucl_c_string(alias), gpucl_c_string(function))
    end function

    integer(c_int) function kernel_add_map(kernel, key, function) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: key, function

        status = gpucl_kernel_add_map(kernel, gpucl_c_string(key), gpucl_c_string(function))
    end function

    integer(c_int) function kernel_add_scatter(kernel, key, extent) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: key
        integer(c_int), intent(in) :: extent(:)

        status = gpucl_kernel_add_scatter(kernel, gpucl_c_string(key), int(extent, c_int64_t), &
                size(extent, kind=c_size_t))
    end function

    integer(c_int) function kernel_set_type(kernel, key, type) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: key
        integer(c_int), intent(in) :: type

        status = gpucl_kernel_set_type(kernel, gpucl_c_string(key), type)
    end function

    integer(c_int) function kernel_set_reduction(kernel, key, reduction) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: key
        integer(c_int), intent(in) :: reduction

        status = gpucl_kernel_set_reduction(kernel, gpucl_c_string(key), reduction)
    end function

    integer(c_int) function kernel_set_bins(kernel, key, count) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        character(*), intent(in) :: key
        integer(c_int64_t), intent(in) :: count

        status = gpucl_kernel_set_bins(kernel, gpucl_c_string(key), count)
    end function

    integer(c_int) function kernel_find_outputs(kernel, arguments) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_value), intent(in) :: arguments(:)

        status = gpucl_kernel_find_outputs(kernel, arguments, size(arguments, kind=c_size_t))
    end function

    integer(c_int) function kernel_enqueue(kernel, arguments, outputs) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_value), intent(in) :: arguments(:)
        type(gpucl_array), intent(in) :: outputs(:)

        status = gpucl_kernel_enqueue(kernel, arguments, size(arguments, kind=c_size_t), outputs, &
                size(outputs, kind=c_size_t))
    end function

    integer(c_int) function kernel_build(kernel, arguments) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_value), intent(in) :: arguments(:)

        status = gpucl_kernel_build(kernel, arguments, size(arguments, kind=c_size_t))
    end function

    integer(c_int) function kernel_enqueue_box(kernel, box, run, arguments, outputs) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_box), intent(in) :: box
        integer(c_int32_t), intent(in) :: run
        type(gpucl_value), intent(in) :: arguments(:)
        type(gpucl_array), intent(in) :: outputs(:)

        status = gpucl_kernel_enqueue_box(kernel, box, run, arguments, size(arguments, kind=c_size_t), &
                outputs, size(outputs, kind=c_size_t))
    end function

    integer(c_int) function pipeline_create(context, text, name, first_line, pipeline) result(status)
        type(gpucl_context), intent(in) :: context
        character(*), intent(in) :: text, name
        integer(c_int), intent(in) :: first_line
        type(gpucl_pipeline), intent(out) :: pipeline

        status = gpucl_pipeline_create(context, gpucl_c_string(text), gpucl_c_string(name), first_line, &
                pipeline)
    end function

    logical(c_bool) function source_names_gpu(text) result(answer)
        character(*), intent(in) :: text

        answer = gpucl_source_names_gpu(gpucl_c_string(text))
    end function

    integer(c_int) function pipeline_set_entry(pipeline, function) result(status)
        type(gpucl_pipeline), intent(in) :: pipeline
        character(*), intent(in) :: function

        status = gpucl_pipeline_set_entry(pipeline, gpucl_c_string(function))
    end function

    integer(c_int) function pipeline_set_constant(pipeline, name, value) result(status)
        type(gpucl_pipeline), intent(in) :: pipeline
        character(*), intent(in) :: name
        type(gpucl_value), intent(in) :: value

        status = gpucl_pipeline_set_constant(pipeline, gpucl_c_string(name), value)
    end function

    integer(c_int) function pipeline_set_bounds_of(pipeline, name, modes) result(status)
        type(gpucl_pipeline), intent(in) :: pipeline
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: modes(:)

        status = gpucl_pipeline_set_bounds_of(pipeline, gpucl_c_string(name), modes, size(modes, &
                kind=c_size_t))
    end function

    integer(c_int) function pipeline_run(pipeline, arguments) result(status)
        type(gpucl_pipeline), intent(in) :: pipeline
        type(gpucl_value), intent(in) :: arguments(:)

        status = gpucl_pipeline_run(pipeline, arguments, size(arguments, kind=c_size_t))
    end function

    integer(c_int) function pipeline_output(pipeline, key, array) result(status)
        type(gpucl_pipeline), intent(in) :: pipeline
        character(*), intent(in) :: key
        type(gpucl_array), intent(out) :: array

        status = gpucl_pipeline_output(pipeline, gpucl_c_string(key), array)
    end function

    integer(c_int) function kernel_plan(kernel, box, arguments, plan) result(status)
        type(gpucl_kernel), intent(in) :: kernel
        type(gpucl_box), intent(in), optional :: box
        type(gpucl_value), intent(in) :: arguments(:)
        type(gpucl_plan), intent(out) :: plan

        status = gpucl_kernel_plan(kernel, box, arguments, size(arguments, kind=c_size_t), plan)
    end function

    integer(c_int) function array_transpose(array, axes, view) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int), intent(in) :: axes(:)
        type(gpucl_array), intent(out) :: view

        status = gpucl_array_transpose(array, axes, size(axes, kind=c_size_t), view)
    end function

    integer(c_int) function array_fft(array, axes, result) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int), intent(in) :: axes(:)
        type(gpucl_array), intent(out) :: result

        status = gpucl_array_fft(array, axes, size(axes, kind=c_size_t), result)
    end function

    integer(c_int) function array_ifft(array, axes, result) result(status)
        type(gpucl_array), intent(in) :: array
        integer(c_int), intent(in) :: axes(:)
        type(gpucl_array), intent(out) :: result

        status = gpucl_array_ifft(array, axes, size(axes, kind=c_size_t), result)
    end function

end module
