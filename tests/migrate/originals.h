// Makes a structure's originals unreadable while kernels run. Without this, a pointer that was not
// rewritten would still work on the spaces that share the host's memory.
#ifndef FERRY_TESTS_MIGRATE_ORIGINALS_H
#define FERRY_TESTS_MIGRATE_ORIGINALS_H

#include <stdlib.h>

#include <ferry/migrate.h>

// Returns what `build` does. It runs on a thread that stays alive, so that its allocations share no
// page with any other thread's.
void *build_originals(void *(*build)(void));

// Lists a block that `build` allocated, and returns it.
void *original(void *block);

// Takes a block off that list, and frees it.
void discard_original(void *block);

// Macros, so that the call of the allocator is on the user's line.
#define NEW_BYTES(bytes) original(calloc(1, bytes))
#define NEW(type, count) NEW_BYTES((count) * sizeof(type))

void hide_originals(void);
void show_originals(void);
void free_originals(void);

// Runs the block with the originals hidden.
#define WHILE_HIDDEN \
    for (bool hidden = (hide_originals(), true); hidden; show_originals(), hidden = false)

// Runs the block as a kernel of one thread.
#define IN_KERNEL FERRY_PARALLEL_FOR(space, FERRY_RANGE(only, 0, 1))

#endif
