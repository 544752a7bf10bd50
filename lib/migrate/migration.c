// The public functions, and the lock that guards the component's tables.
#include <ferry/migrate.h>

#include <pthread.h>
#include <stdlib.h>

#include "base/space.h"
#include "memory/memory.h"
#include "migrate/heap.h"
#include "migrate/unpack.h"
#include "migrate/walk.h"
#include "profile/profile.h"
#include "stream/queue.h"

struct ferry_impl_migration {
    root_set set;
    size_t root_offsets[MAX_ROOTS];
    image packed; // Its bytes exist only during a transfer.
    void *allocation; // In the space; NULL if every root is.
    char *base; // The allocation, aligned.
};

static pthread_mutex_t migration_lock = PTHREAD_MUTEX_INITIALIZER;

// Even when it fails, the caller must unlock_tables().
static ferry_status lock_tables(void) {
    pthread_mutex_lock(&migration_lock);
    heap_pause();
    memory_ran_out = false;
    return debug_info_refresh();
}

static ferry_status unlock_tables(ferry_status status) {
    heap_resume();
    pthread_mutex_unlock(&migration_lock);
    return status;
}

static size_t allocation_size(ferry_migration migration) {
    return migration->packed.size + IMAGE_ALIGNMENT;
}

static ferry_impl_storage storage_of_copy(ferry_migration migration) {
    return (ferry_impl_storage){"(migrated)", migration->set.space, migration->base};
}

static ferry_status transfer_image(ferry_migration migration, bool is_outbound) {
    const ferry_impl_storage copy = storage_of_copy(migration);
    const ferry_impl_storage host = {copy.label, ferry_host_space(), migration->packed.bytes};
    const ferry_impl_storage to = is_outbound ? copy : host, from = is_outbound ? host : copy;
    ferry_impl_interval interval = ferry_impl_profile_copy(to, from, migration->packed.size);
    const ferry_status status = ferry_impl_transfer(to.space, (void *)to.memory, from.space,
                                                    from.memory, migration->packed.size);
    ferry_impl_interval_end(&interval);
    return status;
}

static void release(ferry_migration migration) {
    ferry_impl_queues_settle();
    ferry_impl_profile_release(storage_of_copy(migration), allocation_size(migration));
    ferry_impl_release(migration->set.space, FERRY_IMPL_RESIDENT, allocation_size(migration),
                       migration->allocation);
    image_destroy(&migration->packed);
    free(migration->set.locals.items);
    free(migration);
}

static ferry_status pack(ferry_migration migration) {
    ferry_status status = lock_tables();
    if (status == FERRY_OK) status = roots_resolve(&migration->set);
    if (status == FERRY_OK)
        status = walk_pack(&migration->set, &migration->packed, migration->root_offsets);
    return unlock_tables(memory_ran_out ? out_of_memory() : status);
}

static ferry_status send(ferry_migration migration) {
    image *packed = &migration->packed;
    if (packed->blocks.count == 0) return FERRY_OK;
    FERRY_TRY(ferry_impl_allocate(migration->set.space, FERRY_IMPL_RESIDENT,
                                  allocation_size(migration), &migration->allocation));
    migration->base =
        (char *)migration->allocation + -(uintptr_t)migration->allocation % IMAGE_ALIGNMENT;
    image_relocate(packed, (uintptr_t)migration->base);
    ferry_impl_profile_acquire(storage_of_copy(migration), allocation_size(migration));
    FERRY_TRY(transfer_image(migration, true));
    image_drop_bytes(packed);
    return FERRY_OK;
}

static ferry_status create(ferry_migration *result, ferry_space space, const ferry_impl_root *roots,
                           int count) {
    ferry_migration migration = calloc(1, sizeof *migration);
    if (!migration) return out_of_memory();
    migration->set.space = space;
    migration->set.count = count;
    memcpy(migration->set.roots, roots, count * sizeof *roots);
    ferry_status status = pack(migration);
    if (status == FERRY_OK) status = send(migration);
    if (status == FERRY_OK) return *result = migration, FERRY_OK;
    release(migration);
    return FERRY_FAIL(status, "cannot migrate to '%s': %s", space->name, ferry_last_error());
}

ferry_status ferry_impl_migration_create(ferry_migration *migration, ferry_space space,
                                         const ferry_impl_root *roots, int count) {
    FERRY_TRY(ferry_impl_space_check(space));
    if (!migration)
        return FERRY_FAIL(
            FERRY_ERR_ARGUMENT,
            "FERRY_MIGRATION_CREATE needs the address of a ferry_migration, not NULL");
    errno = 0;
    if (!heap_is_tracked())
        return FERRY_FAIL_UNLESS_NOMEM(
            errno, FERRY_ERR_STATE,
            "migration cannot track allocations, because another malloc comes before "
            "Ferry's; link the executable itself with Ferry::migrate or "
            "ferry-migrate, and use no replacement allocator, and no sanitizer's but "
            "AddressSanitizer's");
    heap_pause();
    const ferry_status status = create(migration, space, roots, count);
    heap_resume();
    return status;
}

static void *address_in_copy(ferry_migration migration, size_t offset) {
    return offset ? migration->base + offset : NULL;
}

void *ferry_impl_migrated_root(ferry_migration migration, int remaining) {
    return address_in_copy(migration, migration->root_offsets[migration->set.count - remaining]);
}

void *ferry_impl_migrated(ferry_migration migration, const void *pointer) {
    if (!migration || !pointer) return NULL;
    for (int r = 0; r < migration->set.count; r++)
        if (migration->set.roots[r].address == pointer)
            return address_in_copy(migration, migration->root_offsets[r]);
    const image *packed = &migration->packed;
    size_t offset = 0;
    for (size_t b = 0; b < packed->blocks.count; b++) {
        const size_t within = (uintptr_t)pointer - (uintptr_t)packed->blocks.items[b].host;
        if (within > image_block_size(packed, b)) continue;
        offset = block_offset_of(&packed->blocks.items[b], (uintptr_t)pointer);
        if (within < image_block_size(packed, b)) break; // Else another object may start here.
    }
    return address_in_copy(migration, offset);
}

// The lock also covers the transfer, so that threads may fetch one migration at the same time.
static ferry_status receive(ferry_migration migration) {
    ferry_impl_queues_settle();
    image *packed = &migration->packed;
    FERRY_TRY(image_restore_bytes(packed));
    ferry_status status = transfer_image(migration, false);
    if (status == FERRY_OK)
        status = unpack_image(&migration->set, packed, (uintptr_t)migration->base);
    image_drop_bytes(packed);
    return status;
}

ferry_status ferry_migration_fetch(ferry_migration migration) {
    if (!migration)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "the migration is NULL; create it with FERRY_MIGRATION_CREATE");
    FERRY_TRY(ferry_impl_space_check(migration->set.space));
    if (!migration->allocation) return FERRY_OK;
    ferry_status status = lock_tables();
    if (status == FERRY_OK) status = receive(migration);
    if (unlock_tables(status) == FERRY_OK) return FERRY_OK;
    return FERRY_FAIL(status, "no changes came back from '%s': %s", migration->set.space->name,
                      ferry_last_error());
}

size_t ferry_migration_bytes(ferry_migration migration) {
    return migration ? migration->packed.size : 0;
}

ferry_status ferry_migration_destroy(ferry_migration *migration) {
    if (!migration)
        return FERRY_FAIL(
            FERRY_ERR_ARGUMENT,
            "ferry_migration_destroy needs the address of a ferry_migration, not NULL");
    if (!*migration) return FERRY_OK;
    if (ferry_impl_space_check((*migration)->set.space) != FERRY_OK)
        return FERRY_FAIL(FERRY_ERR_STATE,
                          "the migration of '%s' outlived Ferry; destroy it before ferry_finalize",
                          (*migration)->set.roots[0].name);
    release(*migration);
    *migration = NULL;
    return FERRY_OK;
}

static void raise_in(const ferry_impl_migration_scope *scope, ferry_status status) {
    if (status == FERRY_OK) return;
    ferry_impl_raise(FERRY_FAIL(status, "%s:%d: %s", scope->file, scope->line, ferry_last_error()));
}

ferry_impl_migration_scope ferry_impl_migration_enter(ferry_space space,
                                                      const ferry_impl_root *roots, int count,
                                                      bool fetches, const char *file, int line) {
    ferry_impl_migration_scope scope = {.file = file, .line = line, .fetches = fetches};
    raise_in(&scope, ferry_impl_migration_create(&scope.migration, space, roots, count));
    scope.running = scope.migration != NULL;
    return scope;
}

void ferry_impl_migration_leave(ferry_impl_migration_scope *scope) {
    if (!scope->migration) return;
    const ferry_status fetched =
        scope->fetches ? ferry_migration_fetch(scope->migration) : FERRY_OK;
    const ferry_status destroyed = ferry_migration_destroy(&scope->migration);
    raise_in(scope, destroyed != FERRY_OK ? destroyed : fetched);
}

ferry_status ferry_impl_mark_field(const ferry_impl_mark *mark) {
    const ferry_status status = lock_tables();
    return unlock_tables(status == FERRY_OK ? layout_add_mark(mark) : status);
}

ferry_status ferry_migrate_register(void *memory, size_t bytes) {
    const ferry_status status = lock_tables();
    return unlock_tables(status == FERRY_OK ? region_register((uintptr_t)memory, bytes) : status);
}

ferry_status ferry_migrate_unregister(void *memory) {
    const ferry_status status = lock_tables();
    return unlock_tables(status == FERRY_OK ? region_unregister((uintptr_t)memory) : status);
}
