/* Lua's allocator in the command. Most of Lua's objects are small, and it tells the size of each that it frees, so
 * they need no header: they are cut from large slabs, and reused through one free list for each size. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
enum { LARGEST = 0 }; /* every block is left to the sanitizer */
#else
enum { LARGEST = 512 };
#endif
enum { GRAIN = 8, SLAB = 1 << 20 };

static void *free_lists[LARGEST / GRAIN + 1];
static char *slab;
static size_t left_in_slab;

static size_t grains(size_t size) {
    return (size + GRAIN - 1) / GRAIN;
}

static void *obtain(size_t size) {
    if (size > LARGEST)
        return malloc(size);
    void **block = free_lists[grains(size)];
    if (block != NULL) {
        free_lists[grains(size)] = *block;
        return block;
    }
    size = grains(size) * GRAIN;
    if (left_in_slab < size) {
        slab = malloc(SLAB);
        left_in_slab = slab != NULL ? SLAB : 0;
        if (slab == NULL)
            return NULL;
    }
    left_in_slab -= size;
    slab += size;
    return slab - size;
}

static void release(void *block, size_t size) {
    if (size > LARGEST) {
        free(block);
    } else {
        *(void **)block = free_lists[grains(size)];
        free_lists[grains(size)] = block;
    }
}

void *roost_pool(void *data, void *block, size_t old_size, size_t new_size) {
    (void)data;
    if (block == NULL)
        return new_size != 0 ? obtain(new_size) : NULL;
    if (old_size > LARGEST && new_size > LARGEST)
        return realloc(block, new_size);
    void *moved = NULL;
    if (new_size != 0) {
        moved = obtain(new_size);
        if (moved == NULL)
            return NULL;
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
    }
    release(block, old_size);
    return moved;
}
