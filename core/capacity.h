/* What each node has left, in several dimensions, and how many things it has been given. */
#ifndef ROOST_CAPACITY_H
#define ROOST_CAPACITY_H

#include "space.h"

enum { ROOST_MOST_DIMENSIONS = 1024 };

typedef struct {
    RoostSpace *space;
    int dimensions;
    int64_t cells[]; /* for each node: its load, then what is left in each dimension */
} RoostCapacity;

static inline int64_t *roost_capacity_load(const RoostCapacity *capacity, int node) {
    return (int64_t *)capacity->cells + (ptrdiff_t)node * (capacity->dimensions + 1);
}

static inline int64_t *roost_capacity_left(const RoostCapacity *capacity, int node) {
    return roost_capacity_load(capacity, node) + 1;
}

size_t roost_capacity_size(const RoostSpace *space, int dimensions);
RoostCapacity *roost_capacity_init(void *memory, RoostSpace *space, int dimensions);

/* The dimensions in which `a` has more left than `b`, less those in which it has less. Not transitive. */
int roost_capacity_compare(const RoostCapacity *capacity, RoostNode a, RoostNode b);

/* Takes out of the set the nodes that have less than `needed` left in one dimension. */
void roost_capacity_keep_fitting(const RoostCapacity *capacity, int dimension, int64_t needed, RoostSet *nodes);

#endif
