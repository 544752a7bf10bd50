! The program of docs/languages.md: a Fortran main whose sweeps run in kernels.c.
program main
    use, intrinsic :: iso_c_binding
    use ferry
    implicit none

    interface
        integer(c_int) function relax(space, u, sweeps) bind(c)
            import
            type(c_ptr), value :: space
            type(ferry_array), intent(in) :: u
            integer(c_int), value :: sweeps
        end function
    end interface

    integer, parameter :: n = 40, sweeps = 10
    real(c_double), target :: u(0:n + 1, 0:n + 1)
    real(c_double) :: expected(0:n + 1, 0:n + 1)
    integer :: sweep

    u = 0
    u(0, :) = 1
    expected = u
    do sweep = 1, sweeps
        expected(1:n, 1:n) = 0.25 * (expected(:n - 1, 1:n) + expected(2:, 1:n) + &
                                     expected(1:n, :n - 1) + expected(1:n, 2:))
    end do

    if (ferry_init() /= FERRY_OK) error stop ferry_last_error()
    if (relax(ferry_default_space(), ferry_array(u), sweeps) /= FERRY_OK) error stop ferry_last_error()
    if (maxval(abs(u - expected)) > 1e-14) error stop 'the sweeps are wrong'
    print '(2a)', 'relaxed on ', ferry_space_name(ferry_default_space())
    if (ferry_finalize() /= FERRY_OK) error stop ferry_last_error()
end program
