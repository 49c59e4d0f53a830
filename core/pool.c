#include "pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
enum { LARGEST = 0 }; /* every block is left to the sanitizer */
#else
enum { LARGEST = ROOST_POOL_LARGEST };
#endif
enum { GRAIN = ROOST_POOL_GRAIN, SLAB = 2 << 20 }; /* the size of a huge page */

static size_t grains(size_t size) {
    return (size + GRAIN - 1) / GRAIN;
}

/* A large plan touches its memory all over, and huge pages save it a tenth of its time. A small one would only pay for
 * clearing them, so the first slab has none. */
static void **new_slab(const RoostPool *pool) {
    void **slab = aligned_alloc(SLAB, SLAB);
#ifdef MADV_HUGEPAGE
    if (slab != NULL && pool->slabs != NULL)
        madvise(slab, SLAB, MADV_HUGEPAGE);
#endif
    return slab;
}

static void *obtain(RoostPool *pool, size_t size) {
    if (size > LARGEST)
        return malloc(size);
    void **block = pool->free_lists[grains(size)];
    if (block != NULL) {
        pool->free_lists[grains(size)] = *block;
        return block;
    }
    size = grains(size) * GRAIN;
    if (pool->left_in_slab < size) {
        void **slab = new_slab(pool);
        if (slab == NULL)
            return NULL;
        *slab = pool->slabs;
        pool->slabs = slab;
        pool->unused = (char *)(slab + 1);
        pool->left_in_slab = SLAB - sizeof *slab;
    }
    pool->left_in_slab -= size;
    pool->unused += size;
    return pool->unused - size;
}

static void release(RoostPool *pool, void *block, size_t size) {
    if (size > LARGEST) {
        free(block);
    } else {
        *(void **)block = pool->free_lists[grains(size)];
        pool->free_lists[grains(size)] = block;
    }
}

void *roost_pool(void *data, void *block, size_t old_size, size_t new_size) {
    RoostPool *pool = data;
    if (block == NULL)
        return new_size != 0 ? obtain(pool, new_size) : NULL;
    if (old_size > LARGEST && new_size > LARGEST)
        return realloc(block, new_size);
    void *moved = NULL;
    if (new_size != 0) {
        moved = obtain(pool, new_size);
        if (moved == NULL)
            return NULL;
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
    }
    release(pool, block, old_size);
    return moved;
}

void roost_pool_clear(RoostPool *pool) {
    while (pool->slabs != NULL) {
        void **slab = pool->slabs;
        pool->slabs = *slab;
        free(slab);
    }
    *pool = (RoostPool){0};
}
