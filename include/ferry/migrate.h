/** @file
 *  Migration: deep copies of pointer-based structures to a space and back, without mappers.
 *
 *  This is an optional component. Link `Ferry::migrate`, or use the pkg-config module
 *  `ferry-migrate`: either adds the debug information from which Ferry reads your types, and the
 *  allocation tracking from which it reads lengths.
 *
 *  A root is a pointer or an array. Everything that is reachable from the roots is copied: memory
 *  from malloc and related functions, global variables, string literals, and registered memory. A
 *  root may also point into a local variable of the calling thread. Anything else is an error,
 *  whose message gives the path from a root.
 *
 *  Only changes are transferred. A fetch keeps what the host has written meanwhile, and a push
 *  keeps what kernels have written. If both sides changed one field to different values, the call
 *  fails. A call that fails changes neither side. */
#ifndef FERRY_IMPL_PUBLIC_MIGRATE_H
#define FERRY_IMPL_PUBLIC_MIGRATE_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/migrate.h>

/** Copies everything reachable from the roots to @p space, and runs the following block with each
 *  root pointing into the copy.
 *
 *      FERRY_MIGRATE(space, tree, table) {
 *          FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) { ... tree->left->key ... }
 *      }
 *
 *  Roots are variable names. In the block they are constant pointers, which only kernels on
 *  @p space may dereference. Changes are copied back however the block is left, except by
 *  longjmp(). A `break` or `continue` in the block cannot reach a loop around it, and Clang refuses
 *  it there.
 *
 *  Failures go to the error handler and leave the originals as they were. If the copy cannot be
 *  made and the handler returns, the block is skipped. */
#define FERRY_MIGRATE(space, ...) FERRY_IMPL_MIGRATE(__COUNTER__, space, true, __VA_ARGS__)

/** Like FERRY_MIGRATE, but nothing is copied back: changes to the copy are discarded. */
#define FERRY_MIGRATE_READ_ONLY(space, ...) \
    FERRY_IMPL_MIGRATE(__COUNTER__, space, false, __VA_ARGS__)

/** A copy that stays in its space until it is destroyed. */
typedef struct ferry_impl_migration *ferry_migration;

/** Copies everything reachable from the roots to @p space, and sets `*migration`. Roots may be
 *  expressions.
 *  @return A ferry_status. The caller releases the copy with ferry_migration_destroy(). */
#define FERRY_MIGRATION_CREATE(migration, space, ...) \
    ferry_impl_migration_create(migration, space, FERRY_IMPL_ROOTS(__VA_ARGS__))

/** The copy of what the host's @p pointer points to, as a pointer of the same type, or NULL if
 *  that was not migrated. */
#define FERRY_MIGRATED(migration, pointer) \
    ((FERRY_IMPL_DECAYED(pointer))ferry_impl_migrated(migration, pointer))

/** Copies the changes that kernels have made back to the host. The copy stays usable.
 *  @retval FERRY_ERR_ARGUMENT Both sides changed a value, or a kernel changed a constant or stored
 *          a pointer to memory outside the copy, or the host freed an original and has not called
 *          ferry_migration_push() since. */
FERRY_IMPL_API ferry_status ferry_migration_fetch(ferry_migration migration);

/** Copies the host's changes to the space. Objects that have become reachable are added to the
 *  copy, and those that the host has freed are removed. Other objects keep their addresses in the
 *  space.
 *  @retval FERRY_ERR_ARGUMENT Both sides changed a value, or a pointer is refused, or the host
 *          freed or resized a root's allocation, or one with changes that were not fetched. */
FERRY_IMPL_API ferry_status ferry_migration_push(ferry_migration migration);

/** Like ferry_migration_fetch(), for the one allocation that the host's @p pointer points into.
 *  @return A ferry_status. */
#define FERRY_MIGRATION_FETCH(migration, pointer) \
    ferry_impl_migration_fetch_one(migration, pointer, #pointer)

/** Like ferry_migration_push(), for the one allocation that the host's @p pointer points into. That
 *  allocation, and everything that it points to, must be in the copy already.
 *  @return A ferry_status. */
#define FERRY_MIGRATION_PUSH(migration, pointer) \
    ferry_impl_migration_push_one(migration, pointer, #pointer)

/** The bytes that the copy occupies in its space. */
FERRY_IMPL_API size_t ferry_migration_bytes(ferry_migration migration);

/** Releases the copy without fetching it, and sets `*migration`, which may be NULL, to NULL. */
FERRY_IMPL_API ferry_status ferry_migration_destroy(ferry_migration *migration);

/** @name Marking fields
 *  A mark applies to every object of the struct @p type in all later migrations of the process.
 *  @p field is written as for `offsetof`. Each macro returns a ferry_status, may be repeated, and
 *  may be called before ferry_init().
 *  @{ */

/** Copies the field's bits unchanged, and not what it points to. Use it for callbacks, files, and
 *  pointers that are already valid in the space. */
#define FERRY_FIELD_SKIP(type, field) FERRY_IMPL_MARK(type, field, SKIP, .content = NULL)

/** States that the field has the type @p actual, or is an array of that type:
 *  `FERRY_FIELD_AS(node, data, struct person *)`. */
#define FERRY_FIELD_AS(type, field, actual) \
    FERRY_IMPL_MARK(type, field, AS, .content = FERRY_IMPL_WITNESS(actual))

/** The union member @p field is the active one when the integer field @p tag equals @p value. Mark
 *  each member that holds pointers; under any other tag the union is plain data. */
#define FERRY_FIELD_WHEN(type, field, tag, value)                                 \
    FERRY_IMPL_MARK(type, field, WHEN,                                            \
                    .content = FERRY_IMPL_WITNESS(FERRY_IMPL_FIELD(type, field)), \
                    FERRY_IMPL_MARK_INTEGER(type, tag), .tag_value = (int64_t)(value))

/** States that only the first elements of the array that @p field points to are initialised, and
 *  that the integer field @p length holds their number. The spare capacity is copied too, and
 *  kernels may fill it. */
#define FERRY_FIELD_LENGTH(type, field, length) \
    FERRY_IMPL_MARK(type, field, LENGTH, FERRY_IMPL_MARK_INTEGER(type, length))

/** @} */

/** Lets migrations copy memory that malloc did not provide, such as memory from mmap or a local
 *  array.
 *  @retval FERRY_ERR_ARGUMENT The range is empty, or overlaps tracked or registered memory. */
FERRY_IMPL_API ferry_status ferry_migrate_register(void *memory, size_t bytes);

/** Undoes ferry_migrate_register(). Call it before the memory goes away. */
FERRY_IMPL_API ferry_status ferry_migrate_unregister(void *memory);

#endif
