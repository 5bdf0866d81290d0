! Heat spreads over an insulated plate. Every step stays on the device, and a sum reports on the way.
program heat_fortran
    use gpucl
    implicit none

    integer, parameter :: nx = 96, ny = 64, steps = 300
    real(c_double), parameter :: alpha = 0.2d0, pi = acos(-1d0)
    ! plate(i, j) is u[j - 1][i - 1], so x runs along the first dimension.
    character(*), parameter :: step_source = "function (u, alpha) { &
        &const { x, y } = this.thread; &
        &return u[y][x] + alpha * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x]); }"
    character(*), parameter :: spread_source = "function (u) { &
        &return (u[this.thread.y][this.thread.x] - 0.5) ** 2; }"

    real(c_double) :: plate(nx, ny), squares
    type(gpucl_context) :: gpu
    type(gpucl_kernel) :: step, spread
    type(gpucl_array) :: u(0:1), total
    integer :: n

    call gpucl_check(gpucl_context_create_with(GPUCL_MODE_AUTO, GPUCL_ANY_DEVICE, 0, GPUCL_FUSE, gpu))
    call gpucl_check(gpucl_kernel_create(gpu, step_source, "step", 1, step))
    call gpucl_check(gpucl_kernel_set_output(step, shape(plate)))
    call gpucl_check(gpucl_kernel_set_bounds(step, GPUCL_BOUNDS_CLAMP)) ! so no heat crosses an edge
    call gpucl_check(gpucl_kernel_create(gpu, spread_source, "spread", 1, spread))
    call gpucl_check(gpucl_kernel_set_output(spread, shape(plate)))
    call gpucl_check(gpucl_kernel_set_reduction(spread, "result", GPUCL_REDUCE_SUM))

    call gpucl_check(gpucl_upload(gpu, exact(0), u(0)))
    call gpucl_check(gpucl_zeros(gpu, GPUCL_FLOAT64, shape(plate), u(1)))
    call gpucl_check(gpucl_zeros(gpu, GPUCL_FLOAT64, shape(squares), total))
    do n = 1, steps
        associate (old => u(mod(n - 1, 2)), new => u(mod(n, 2)))
            call gpucl_check(gpucl_kernel_enqueue(step, [gpucl_arg(old), gpucl_arg(alpha)], [new]))
            if (mod(n, 100) /= 0) cycle
            call gpucl_check(gpucl_kernel_enqueue(spread, [gpucl_arg(new)], [total]))
        end associate
        call gpucl_check(gpucl_read(total, squares))
        print '(a, i0, a, f8.6)', "step ", n, ": deviation ", sqrt(squares / size(plate))
    end do
    call gpucl_check(gpucl_read(u(mod(steps, 2)), plate))
    call gpucl_context_destroy(gpu)

    print '(a, es8.1)', "largest error against the exact solution:", maxval(abs(plate - exact(steps)))
    if (.not. all(abs(plate - exact(steps)) < 1d-12)) error stop "WRONG"
    if (.not. abs(squares - sum((plate - 0.5d0)**2)) < 1d-9) error stop "WRONG"

contains

    ! A standing wave keeps its shape, and each step scales it by a known factor.
    pure function exact(time) result(field)
        integer, intent(in) :: time
        real(c_double) :: field(nx, ny)
        real(c_double), parameter :: kx = 3 * pi / nx, ky = pi / ny
        real(c_double), parameter :: factor = 1 - alpha * (4 - 2 * cos(kx) - 2 * cos(ky))
        integer :: i, j

        do concurrent (i = 1:nx, j = 1:ny)
            field(i, j) = 0.5d0 + 0.5d0 * factor**time * cos(kx * (i - 0.5d0)) * cos(ky * (j - 0.5d0))
        end do
    end function

end program
