# Doxygen reads ferry/cuda.h through this. The names that it borrows need no description of Ferry's,
# so each gets the same one.
/^#define hip/i /** As in HIP. */
/^(#define |typedef |enum )/{
    /^#define (hip|FERRY_)/!i /** As in CUDA. */
}
