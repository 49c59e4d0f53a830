#include "space.h"

#include <string.h>

/* A hash table of nodes is never larger than this. */
static size_t most_slots(size_t count) {
    return 8 + 3 * count;
}

size_t roost_space_size(int count) {
    size_t n = (size_t)count;
    return sizeof(RoostSpace) + n * (2 * sizeof(RoostText) + sizeof(uint32_t) + 2 * sizeof(RoostNode)) +
           3 * (n + 1) * sizeof(RoostScore) + most_slots(n) * (sizeof(RoostNode) + sizeof(bool));
}

RoostSpace *roost_space_init(void *memory, int count) {
    RoostSpace *space = memset(memory, 0, roost_space_size(count));
    space->count = count;
    space->names = (RoostText *)(space + 1);
    space->labels = space->names + count;
    space->hashes = (uint32_t *)(space->labels + count);
    space->scratch[0] = (RoostScore *)(space->hashes + count);
    space->scratch[1] = space->scratch[0] + count + 1;
    space->scratch[2] = space->scratch[1] + count + 1;
    space->ranking[0] = (RoostNode *)(space->scratch[2] + count + 1);
    space->ranking[1] = space->ranking[0] + count;
    space->slots = space->ranking[1] + count;
    space->moved = (bool *)(space->slots + most_slots((size_t)count));
    return space;
}

size_t roost_set_size(const RoostSpace *space) {
    return sizeof(RoostSet) + (size_t)space->count;
}

RoostSet *roost_set_init(void *memory, RoostSpace *space) {
    RoostSet *set = memset(memory, 0, roost_set_size(space));
    set->space = space;
    return set;
}

int roost_set_count(const RoostSet *set) {
    int count = 0;
    for (int i = 0; i < set->space->count; i++)
        count += set->has[i];
    return count;
}

size_t roost_partition_size(const RoostSpace *space) {
    return sizeof(RoostPartition) + (size_t)space->count * sizeof(RoostNode);
}

RoostPartition *roost_partition_init(void *memory, RoostSpace *space) {
    RoostPartition *partition = memset(memory, 0, roost_partition_size(space));
    partition->space = space;
    return partition;
}

void roost_partition_seal(RoostPartition *partition) {
    partition->identity = true;
    for (int i = 0; i < partition->space->count; i++)
        partition->identity &= partition->class_of[i] == i + 1;
}

void roost_partition_members(const RoostPartition *partition, RoostNode class, RoostSet *members) {
    for (int i = 0, count = partition->space->count; i < count; i++)
        members->has[i] = partition->class_of[i] == class;
}
