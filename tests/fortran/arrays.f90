! Tests the Fortran module, on the space that its argument names.
program arrays
    use, intrinsic :: iso_c_binding
    use ferry
    implicit none

    interface
        integer(c_int) function number_elements(space, array) bind(c)
            import
            type(c_ptr), value :: space
            type(ferry_array), intent(in) :: array
        end function
        real(c_double) function second_element(array) bind(c)
            import
            type(ferry_array), intent(in) :: array
        end function
        real(c_double) function corner_of_rank_7(array) bind(c)
            import
            type(ferry_array), intent(in) :: array
        end function
        type(c_ptr) function space_of_array(array) bind(c)
            import
            type(ferry_array), intent(in) :: array
        end function
    end interface

    character(32) :: name
    type(c_ptr) :: space

    call get_command_argument(1, name)
    call spaces_and_errors
    call bounds_are_kept
    call sections_keep_their_strides
    call each_type_and_the_highest_rank_arrive
    call misfits_are_refused
    call expect(ferry_fence(space) == FERRY_OK, 'a fence')
    call expect(ferry_finalize() == FERRY_OK, 'the end')

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (.not. holds) error stop 'FAILED: ' // what // '; the last error is: ' // ferry_last_error()
    end subroutine

    subroutine expect_refusal(array, words)
        type(ferry_array), intent(in) :: array
        character(*), intent(in) :: words
        call expect(number_elements(space, array) == FERRY_ERR_ARGUMENT, words)
        call expect(index(ferry_last_error(), words) > 0, words)
    end subroutine

    logical function is_numbered(x, lower)
        integer, intent(in) :: lower(3)
        integer(c_int32_t), intent(in) :: x(lower(1):, lower(2):, lower(3):)
        integer :: i, j, k
        is_numbered = all(x == reshape([(((10000 * i + 100 * j + k, i = lower(1), ubound(x, 1)), &
                                          j = lower(2), ubound(x, 2)), k = lower(3), ubound(x, 3))], shape(x)))
    end function

    subroutine spaces_and_errors
        call expect(ferry_last_error() == '', 'no error at first')
        call expect(ferry_init('nowhere') /= FERRY_OK, 'an unknown space')
        call expect(index(ferry_last_error(), 'nowhere') > 0, 'its message')
        call expect(ferry_init(name, threads=2) == FERRY_OK, 'the start')
        call expect(index(ferry_space_name(ferry_default_space()), trim(name)) == 1, 'the default space')
        call expect(ferry_space_find('host  ', space) == FERRY_OK, 'finding the host')
        call expect(c_associated(space, ferry_host_space()), 'the host')
        space = ferry_default_space()
    end subroutine

    subroutine number_assumed_shape(x)
        integer(c_int32_t), target, intent(inout) :: x(0:, -1:, :)
        call expect(number_elements(space, ferry_array(x)) == FERRY_OK, 'an assumed shape')
    end subroutine

    subroutine bounds_are_kept
        integer(c_int32_t), target :: fixed(-2:3, 0:4, 7:9)
        integer(c_int32_t), allocatable, target :: grown(:, :, :)
        call expect(number_elements(space, ferry_array(fixed)) == FERRY_OK, 'an explicit shape')
        call expect(is_numbered(fixed, [-2, 0, 7]), 'its bounds')
        call number_assumed_shape(fixed)
        call expect(is_numbered(fixed, [0, -1, 1]), 'the bounds of the dummy')
        allocate(grown(5:5, 2:4, -3:0))
        call expect(number_elements(space, ferry_array(grown)) == FERRY_OK, 'an allocatable')
        call expect(is_numbered(grown, [5, 2, -3]), 'its bounds')
        call expect(number_elements(space, ferry_array(grown(:, 3:2, :))) == FERRY_OK, 'an empty array')
    end subroutine

    subroutine sections_keep_their_strides
        integer(c_int32_t), target :: x(9, 8, 7)
        x = 0
        call expect(number_elements(space, ferry_array(x(2:8:3, 8:1:-2, 3:5))) == FERRY_OK, 'a section')
        call expect(is_numbered(x(2:8:3, 8:1:-2, 3:5), [1, 1, 1]), 'its elements')
        call expect(count(x /= 0) == 3 * 4 * 3, 'the others')
        x = 0
        call number_assumed_shape(x(9:1:-4, 2:3, ::2))
        call expect(is_numbered(x(9:1:-4, 2:3, ::2), [0, -1, 1]), 'a section behind a dummy')
        call expect(count(x /= 0) == 3 * 2 * 4, 'the others')
    end subroutine

    subroutine each_type_and_the_highest_rank_arrive
        logical(c_bool), target :: flags(2) = [.false., .true.]
        integer(c_int8_t), target :: bytes(2) = int([1, -2], c_int8_t)
        integer(c_int16_t), target :: shorts(2) = int([1, 3], c_int16_t)
        integer(c_int32_t), target :: ints(2) = [1, 4]
        integer(c_int64_t), target :: longs(2) = [1, 5]
        real(c_float), target :: floats(2) = [1, 6]
        real(c_double), target :: doubles(2) = [1, 7], cube(2, 2, 2, 2, 2, 2, 2)
        complex(c_float_complex), target :: pairs(2) = [(1, 1), (8, 1)]
        complex(c_double_complex), target :: wide_pairs(2) = [(1, 1), (9, 1)]
        call expect(all([second_element(ferry_array(flags)), second_element(ferry_array(bytes)), &
                         second_element(ferry_array(shorts)), second_element(ferry_array(ints)), &
                         second_element(ferry_array(longs)), second_element(ferry_array(floats)), &
                         second_element(ferry_array(doubles)), second_element(ferry_array(pairs)), &
                         second_element(ferry_array(wide_pairs))] == [1, -2, 3, 4, 5, 6, 7, 8, 9]), 'the types')
        cube = 0
        cube(2, 1, 2, 1, 2, 1, 2) = 42
        call expect(corner_of_rank_7(ferry_array(cube)) == 42, 'rank 7')
        call expect(c_associated(space_of_array(ferry_array(doubles)), ferry_host_space()), 'the host')
        call expect(c_associated(space_of_array(ferry_array(doubles, space)), space), 'a given space')
    end subroutine

    subroutine misfits_are_refused
        real(c_float), target :: reals(2, 2, 2)
        integer(c_int64_t), target :: longs(2, 2, 2)
        integer(c_int32_t), target :: plane(2, 2)
        integer(c_int32_t), pointer :: nothing(:, :, :) => null()
        call expect_refusal(ferry_array(reals), 'real elements of 4 bytes')
        call expect_refusal(ferry_array(longs), 'integer elements of 8 bytes')
        call expect_refusal(ferry_array(plane), 'has rank 2')
        call expect_refusal(ferry_array(nothing), 'not allocated')
    end subroutine
end program
