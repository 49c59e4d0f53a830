/* Ranks the nodes of a row: by score, then by the keys that are switched on, in this order, then by name. */
#ifndef ROOST_CHOOSER_H
#define ROOST_CHOOSER_H

#include "capacity.h"
#include "row.h"

typedef struct {
    RoostSpace *space;
    const RoostSet *usable; /* any other node counts as -INFINITY */
    const RoostCapacity *capacity;
    bool by_room;      /* more left, by roost_capacity_compare() */
    bool by_load;      /* given fewer things */
    bool by_favourite; /* the node that the caller names */
} RoostChooser;

typedef enum {
    ROOST_BY_SCORE,
    ROOST_BY_ROOM,
    ROOST_BY_LOAD,
    ROOST_BY_FAVOURITE,
    ROOST_BY_NAME,
    ROOST_BY_CIRCLE, /* the winner would lose a duel: comparing by room has gone round in a circle */
    ROOST_RULE_COUNT
} RoostRule;

/* Returns the row's nodes, best first, in the space's working room.
 * Comparing by room can go round in a circle, so the ranking depends on how it is sorted. To match Pacemaker it is a
 * merge sort, which starts from the reverse of the slot order or, if `from_list`, from the space's order. */
const RoostNode *roost_chooser_rank(const RoostChooser *chooser, RoostRow *row, RoostNode favourite, bool from_list);

/* The first of the ranking that is in `among` (NULL for all), or ROOST_NO_NODE. */
RoostNode roost_chooser_best(const RoostChooser *chooser, RoostRow *row, RoostNode favourite, const RoostSet *among);

/* The rule that puts the first of the ranking before another node of the row. */
RoostRule roost_chooser_rule(const RoostChooser *chooser, const RoostRow *row, RoostNode favourite, RoostNode winner,
                             RoostNode loser);

/* Goes through the usable nodes with a score of 0 or more in slot order, keeping one until another has more room. */
RoostNode roost_chooser_roomiest(const RoostChooser *chooser, RoostRow *row);

#endif
