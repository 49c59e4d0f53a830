/* Blending is how Pacemaker adds the scores of a colocation's dependent to those of its primary: each node of a row
 * gains a share of the best score that the source row has in the node's class.
 * The options `tentative`, `gentle` and `least_turned` exist only to give the same numbers as Pacemaker's releases. */
#ifndef ROOST_BLEND_H
#define ROOST_BLEND_H

#include "../row.h"

typedef struct {
    const RoostRow *source;
    float factor;               /* from -1 to 1 */
    const RoostSet *usable;     /* the source's other nodes do not count. A class with none is worth -INFINITY */
    const RoostPartition *from; /* the classes of the source's nodes */
    const RoostPartition *to;   /* those of the row's nodes, in the same numbering */
    bool tentative;             /* leave the row alone unless the result is viable */
    bool gentle;                /* a score of 0 does not fall, and a higher one that would is held */
    RoostScore least_turned;    /* with a negative factor, a negative score counts only from this size up */
} RoostBlend;

/* Returns whether the result is viable. A result that is kept counts as a rehash.
 * A held node is not open, and is passed over by later blends until it is released. */
bool roost_blend(RoostRow *row, const RoostBlend *blend);

/* Blends each of `nodes` as if the row had no other node, and puts those whose result is viable into `viable`.
 * Returns whether there are any. The journal is not told. */
bool roost_blend_apart(RoostRow *row, const RoostBlend *blend, const RoostSet *nodes, RoostSet *viable);

/* Gives each held node the score 1. */
void roost_blend_release(RoostRow *row);

#endif
