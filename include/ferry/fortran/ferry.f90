! Ferry for Fortran programs whose kernels are in C. Compile this file with your own sources, because
! each Fortran compiler has its own format for modules. The C headers document the functions.
module ferry
    use, intrinsic :: iso_c_binding
    implicit none
    private

    public :: ferry_init, ferry_finalize, ferry_last_error, ferry_fence
    public :: ferry_default_space, ferry_host_space, ferry_space_find, ferry_space_name

    integer(c_int), parameter, public :: &
        FERRY_OK = 0, FERRY_ERR_ARGUMENT = 1, FERRY_ERR_STATE = 2, FERRY_ERR_SPACE = 3, &
        FERRY_ERR_SHAPE = 4, FERRY_ERR_NOMEM = 5, FERRY_ERR_LIMIT = 6, FERRY_ERR_DEVICE = 7, &
        FERRY_ERR_IO = 8, FERRY_ERR_FORMAT = 9, FERRY_ERR_COMPILE = 10, FERRY_ERR_CHECK = 11

    integer, parameter :: max_rank = 7

    ! An array on its way to FERRY_VIEW_FROM_FORTRAN. lib/view/fortran.c has the same struct.
    type, bind(c), public :: ferry_array
        private
        type(c_ptr) :: data = c_null_ptr, space = c_null_ptr
        integer(c_int64_t) :: kind = 0, size = 0, rank = -1
        integer(c_int64_t), dimension(max_rank) :: lower = 1, extent = 0, byte_stride = 0
    end type

    ! ferry_array(x [, space]) describes a target or a pointer, which is on the host unless `space` is
    ! given. The dummy is a pointer because that keeps the lower bounds, and refuses a temporary.
    interface ferry_array
        module procedure array_of_logical, array_of_int8, array_of_int16, array_of_int32
        module procedure array_of_int64, array_of_float, array_of_double
        module procedure array_of_float_complex, array_of_double_complex
    end interface

    type, bind(c) :: ferry_config
        type(c_ptr) :: space = c_null_ptr
        integer(c_int) :: threads = 0, local_rank = 0, local_ranks = 0
        type(c_ptr) :: local_affinities = c_null_ptr
        logical(c_bool) :: no_bind = .false., no_spin = .false.
    end type

    interface
        integer(c_int) function ferry_finalize() bind(c)
            import
        end function

        type(c_ptr) function ferry_default_space() bind(c)
            import
        end function

        type(c_ptr) function ferry_host_space() bind(c)
            import
        end function

        integer(c_int) function ferry_fence(space) bind(c)
            import
            type(c_ptr), value :: space
        end function

        integer(c_int) function c_init(config) bind(c, name='ferry_init')
            import
            type(ferry_config), intent(in) :: config
        end function

        integer(c_int) function c_space_find(name, space) bind(c, name='ferry_space_find')
            import
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr), intent(inout) :: space
        end function

        type(c_ptr) function c_space_name(space) bind(c, name='ferry_space_name')
            import
            type(c_ptr), value :: space
        end function

        type(c_ptr) function c_last_error() bind(c, name='ferry_last_error')
            import
        end function

        integer(c_size_t) function c_length(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    integer(c_int) function ferry_init(space, threads)
        character(*), intent(in), optional :: space
        integer, intent(in), optional :: threads
        character(:, c_char), allocatable, target :: name
        type(ferry_config) :: config
        if (present(space)) then
            name = trim(space) // c_null_char
            config%space = c_loc(name)
        end if
        if (present(threads)) config%threads = threads
        ferry_init = c_init(config)
    end function

    integer(c_int) function ferry_space_find(name, space)
        character(*), intent(in) :: name
        type(c_ptr), intent(inout) :: space
        ferry_space_find = c_space_find(trim(name) // c_null_char, space)
    end function

    function ferry_space_name(space) result(name)
        type(c_ptr), intent(in) :: space
        character(:), allocatable :: name
        name = fortran_string(c_space_name(space))
    end function

    function ferry_last_error() result(message)
        character(:), allocatable :: message
        message = fortran_string(c_last_error())
    end function

    function fortran_string(c_string) result(string)
        type(c_ptr), intent(in) :: c_string
        character(:), allocatable :: string
        character(kind=c_char), pointer :: characters(:)
        call c_f_pointer(c_string, characters, [c_length(c_string)])
        allocate(character(size(characters)) :: string)
        string = transfer(characters, string)
    end function

    function array_of_logical(x, space) result(array)
        logical(c_bool), pointer, intent(in) :: x(..)
        character, parameter :: element_kind = 'b'
        include 'describe_array.fi'
    end function

    function array_of_int8(x, space) result(array)
        integer(c_int8_t), pointer, intent(in) :: x(..)
        character, parameter :: element_kind = 'i'
        include 'describe_array.fi'
    end function

    function array_of_int16(x, space) result(array)
        integer(c_int16_t), pointer, intent(in) :: x(..)
        character, parameter :: element_kind = 'i'
        include 'describe_array.fi'
    end function

    function array_of_int32(x, space) result(array)
        integer(c_int32_t), pointer, intent(in) :: x(..)
        character, parameter :: element_kind = 'i'
        include 'describe_array.fi'
    end function

    function array_of_int64(x, space) result(array)
        integer(c_int64_t), pointer, intent(in) :: x(..)
        character, parameter :: element_kind = 'i'
        include 'describe_array.fi'
    end function

    function array_of_float(x, space) result(array)
        real(c_float), pointer, intent(in) :: x(..)
        character, parameter :: element_kind = 'f'
        include 'describe_array.fi'
    end function

    function array_of_double(x, space) result(array)
        real(c_double), pointer, intent(in) :: x(..)
        character, parameter :: element_kind = 'f'
        include 'describe_array.fi'
    end function

    function array_of_float_complex(x, space) result(array)
        complex(c_float_complex), pointer, intent(in) :: x(..)
        character, parameter :: element_kind = 'c'
        include 'describe_array.fi'
    end function

    function array_of_double_complex(x, space) result(array)
        complex(c_double_complex), pointer, intent(in) :: x(..)
        character, parameter :: element_kind = 'c'
        include 'describe_array.fi'
    end function
end module
