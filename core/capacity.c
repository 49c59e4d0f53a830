#include "capacity.h"

#include <string.h>

size_t roost_capacity_size(const RoostSpace *space, int dimensions) {
    return sizeof(RoostCapacity) + (size_t)space->count * (size_t)(dimensions + 1) * sizeof(int64_t);
}

RoostCapacity *roost_capacity_init(void *memory, RoostSpace *space, int dimensions) {
    RoostCapacity *capacity = memset(memory, 0, roost_capacity_size(space, dimensions));
    capacity->space = space;
    capacity->dimensions = dimensions;
    return capacity;
}

int roost_capacity_compare(const RoostCapacity *capacity, RoostNode a, RoostNode b) {
    const int64_t *left_a = roost_capacity_left(capacity, a);
    const int64_t *left_b = roost_capacity_left(capacity, b);
    int lead = 0;
    for (int i = 0; i < capacity->dimensions; i++)
        lead += (left_a[i] > left_b[i]) - (left_a[i] < left_b[i]);
    return lead;
}

void roost_capacity_keep_fitting(const RoostCapacity *capacity, int dimension, int64_t needed, RoostSet *nodes) {
    for (int i = 0; i < capacity->space->count; i++)
        nodes->has[i] &= roost_capacity_left(capacity, i)[dimension] >= needed;
}
