#include "slots.h"

#include <string.h>

typedef struct {
    RoostSpace *space;
    unsigned bits; /* it has 2^bits slots */
} Table;

enum { FIRST_BITS = 3 };
static const uint32_t PRIME_BELOW[] = {1, 2, 3, 7, 13, 31, 61, 127, 251, 509, 1021, 2039, 4093, 8191, 16381, 32749};

/* The first slot on the node's way that is not taken. */
static unsigned probe(Table table, RoostNode node) {
    uint32_t hash = table.space->hashes[node];
    unsigned slot = (hash < 2 ? 2 : hash) * 11 % PRIME_BELOW[table.bits];
    for (unsigned step = 1; table.space->moved[slot]; step++)
        slot = (slot + step) & ((1U << table.bits) - 1);
    return slot;
}

/* Puts a node in its slot, and returns the one that was there but had not been moved yet. */
static RoostNode seat(Table table, RoostNode node) {
    unsigned slot = probe(table, node);
    RoostNode evicted = table.space->slots[slot];
    table.space->slots[slot] = node;
    table.space->moved[slot] = true;
    return evicted;
}

static Table grow(Table old, unsigned bits) {
    RoostSpace *space = old.space;
    unsigned old_size = old.bits == 0 ? 0 : 1U << old.bits;
    Table table = {space, bits};
    memset(space->moved, 0, 1U << bits);
    for (unsigned slot = old_size; slot < 1U << bits; slot++)
        space->slots[slot] = ROOST_NO_NODE;
    for (unsigned slot = 0; slot < old_size; slot++) {
        if (space->moved[slot])
            continue;
        RoostNode node = space->slots[slot];
        space->slots[slot] = ROOST_NO_NODE;
        while (node != ROOST_NO_NODE)
            node = seat(table, node);
    }
    return table;
}

/* `inserted` and `ordered` may be the same. Returns whether the two orders differ. */
static bool hash_all(RoostSpace *space, const RoostNode *inserted, int count, RoostNode *ordered) {
    Table table = grow((Table){space, 0}, FIRST_BITS);
    for (unsigned filled = 1; filled <= (unsigned)count; filled++) {
        seat(table, inserted[filled - 1]);
        if (filled + filled / 16 >= 1U << table.bits)
            table = grow(table, table.bits + 1);
    }
    bool differs = false;
    for (unsigned slot = 0; slot < 1U << table.bits; slot++) {
        if (space->moved[slot]) {
            differs |= *inserted++ != space->slots[slot];
            *ordered++ = space->slots[slot];
        }
    }
    return differs;
}

RoostNode *roost_slots_settle(RoostRow *row) {
    RoostNode *order = roost_row_insertions(row);
    while (row->rehashes > 0)
        row->rehashes = hash_all(row->space, order, row->count, order) ? row->rehashes - 1 : 0;
    return order;
}

void roost_slots_order(RoostRow *row, RoostNode *nodes) {
    if (row->space->hashed) {
        hash_all(row->space, roost_slots_settle(row), row->count, nodes);
        return;
    }
    for (int i = 0; i < row->space->count; i++)
        if (row->scores[i] != ROOST_ABSENT)
            *nodes++ = (RoostNode)i;
}
