/* Slot order: the order in which a GLib hash table (2.60 and later) would hold a row's nodes.
 * Pacemaker keeps a resource's nodes in such a table, and that order decides some of its ties. It is worked out here,
 * and not by a real table, so that it is the same whichever GLib is installed. Only a hashed space has it.
 *
 * Where hashes collide, the order depends on which node was inserted first. To rehash a row is to insert its nodes, in
 * slot order, into a new table, as Pacemaker does whenever it copies one. That is frequent and seldom matters, so a row
 * only counts its rehashes until the order is needed.
 */
#ifndef ROOST_SLOTS_H
#define ROOST_SLOTS_H

#include "../row.h"

/* Carries out the rehashes that are owed, and returns the order of insertion. For a hashed space only. */
RoostNode *roost_slots_settle(RoostRow *row);

/* Lists the row's nodes: in slot order, or in the space's order if it is not hashed. */
void roost_slots_order(RoostRow *row, RoostNode *nodes);

#endif
