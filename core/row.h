/* A row: one resource's score on each node. A node can be absent, which is not the same as -INFINITY. */
#ifndef ROOST_ROW_H
#define ROOST_ROW_H

#include "space.h"

/* Below every score, and far enough from the end of the type that adding a score cannot overflow. */
enum {
    ROOST_ABSENT = -(1 << 30),
    ROOST_HELD, /* see pacemaker/blend.h */
};

typedef struct {
    RoostSpace *space;
    uint32_t latest_entry; /* see journal.h */
    uint32_t rehashes;     /* see pacemaker/slots.h */
    int count;             /* of the nodes that are present */
    RoostScore scores[];   /* followed, in a hashed space, by the nodes in the order of their insertion */
} RoostRow;

/* Hot loops are compiled twice, and the loader picks the version that the processor can run. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define ROOST_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define ROOST_VECTORIZED
#endif

static inline RoostNode *roost_row_insertions(const RoostRow *row) {
    return (RoostNode *)(row->scores + row->space->count);
}

size_t roost_row_size(const RoostSpace *space);
RoostRow *roost_row_init(void *memory, RoostSpace *space);
void roost_row_assign(RoostRow *row, const RoostRow *other);

/* These insert the nodes that are absent. */
void roost_row_put(RoostRow *row, RoostNode node, RoostScore score);
void roost_row_add_row(RoostRow *row, RoostRow *other);
/* Gives each absent node of `where` its score in `initial`. */
void roost_row_extend(RoostRow *row, const RoostSet *where, const RoostRow *initial);

/* These pass over the nodes that are absent. */
void roost_row_add(RoostRow *row, RoostNode node, RoostScore score);
void roost_row_add_on(RoostRow *row, const RoostSet *where, RoostScore score);
/* Sets the nodes that are inside the set, or else those that are outside. */
void roost_row_set_on(RoostRow *row, const RoostSet *where, bool inside, RoostScore score);

/* Whether one of these nodes has a score of 0 or more. */
bool roost_row_viable(const RoostRow *row, const RoostSet *usable);
void roost_row_at_least(const RoostRow *row, RoostScore least, RoostSet *nodes);

/* The text around the two values of each line: before NAME between SCORE after. */
typedef struct {
    RoostText before, between, after;
} RoostTemplate;

/* Room enough for any row of the space. */
size_t roost_row_print_size(const RoostSpace *space, const RoostTemplate *line);
/* Prints one line for each node that is present. Returns the end. */
char *roost_row_print(char *out, const RoostRow *row, const RoostTemplate *line);

#endif
