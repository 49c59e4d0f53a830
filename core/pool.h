/* An allocator for one Lua state. Most of Lua's objects are small, and it tells the size of each that it frees, so they
 * need no header: they are cut from large slabs, and reused through one free list for each size. */
#ifndef ROOST_POOL_H
#define ROOST_POOL_H

#include <stddef.h>

enum { ROOST_POOL_GRAIN = 8, ROOST_POOL_LARGEST = 1024 };

/* All zeros is an empty one. */
typedef struct {
    void *free_lists[ROOST_POOL_LARGEST / ROOST_POOL_GRAIN + 1];
    void **slabs; /* the latest. Each begins with a pointer to the one before */
    char *unused;
    size_t left_in_slab;
} RoostPool;

/* A lua_Alloc, whose data is a RoostPool. */
void *roost_pool(void *data, void *block, size_t old_size, size_t new_size);

/* Gives the slabs back, once the state is closed. */
void roost_pool_clear(RoostPool *pool);

#endif
