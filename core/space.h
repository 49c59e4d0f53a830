/* A space is a fixed list of nodes, which rows, sets and partitions are indexed by.
 * The core allocates nothing: each type tells its size and is laid out in memory that the caller provides. */
#ifndef ROOST_SPACE_H
#define ROOST_SPACE_H

#include <stddef.h>

#include "score.h"

typedef uint16_t RoostNode;

enum {
    ROOST_MOST_NODES = 16384,
    ROOST_NO_NODE = UINT16_MAX,
};

typedef struct {
    const char *text;
    size_t size;
} RoostText;

typedef struct RoostJournal RoostJournal;

typedef struct {
    int count;
    bool hashed;           /* whether `hashes` is filled, and rows keep their slot order */
    RoostJournal *journal; /* NULL when changes are not recorded */
    RoostText *names;      /* owned by the caller */
    RoostText *labels;     /* likewise: the names as they are printed */
    uint32_t *hashes;

    /* Working room, so that no operation leaves garbage. */
    RoostScore *scratch[3]; /* count + 1 each */
    RoostNode *ranking[2];  /* count each */
    RoostNode *slots;       /* the largest hash table of these nodes */
    bool *moved;            /* the same */
} RoostSpace;

/* Some of a space's nodes. */
typedef struct {
    RoostSpace *space;
    uint8_t has[]; /* 0 or 1 */
} RoostSet;

/* A space's nodes in classes, numbered from 0 to the count of nodes. */
typedef struct {
    RoostSpace *space;
    bool identity; /* node i is alone in class i + 1 */
    RoostNode class_of[];
} RoostPartition;

size_t roost_space_size(int count);
RoostSpace *roost_space_init(void *memory, int count);

size_t roost_set_size(const RoostSpace *space);
RoostSet *roost_set_init(void *memory, RoostSpace *space);
int roost_set_count(const RoostSet *set);

size_t roost_partition_size(const RoostSpace *space);
/* The caller fills `class_of`, and then seals the partition. */
RoostPartition *roost_partition_init(void *memory, RoostSpace *space);
void roost_partition_seal(RoostPartition *partition);
void roost_partition_members(const RoostPartition *partition, RoostNode class, RoostSet *members);

#endif
