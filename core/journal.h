/* The journal: what each operation did to each node of a row.
 * Each operation makes one entry. A row holds only the number of its latest entry, and each entry that of the one
 * before. So a copy of a row has the same past at no cost, and no row leads to the entries of a discarded copy. */
#ifndef ROOST_JOURNAL_H
#define ROOST_JOURNAL_H

#include "space.h"

typedef struct {
    RoostNode node;
    RoostNode from; /* in a blend, the node of the source row that was taken */
    bool replaces;  /* the amount took the place of the score, and was not added to it */
    RoostScore amount;
    RoostScore result;
} RoostChange;

typedef struct {
    uint32_t previous; /* entries count from 1; 0 is none */
    uint32_t source;   /* in a blend, the latest entry of the source row */
    uint32_t first_change;
    uint32_t change_count;
} RoostJournalEntry;

/* Before each operation, the owner makes room for one more entry and for one more change on every node. */
struct RoostJournal {
    RoostJournalEntry *entries;
    RoostChange *changes;
    uint32_t entry_count, entry_room;
    uint32_t change_count, change_room;
    uint32_t unclaimed; /* changes of the operation under way */
};

static inline void roost_journal_note(RoostJournal *journal, RoostChange change) {
    journal->changes[journal->change_count + journal->unclaimed++] = change;
}

/* Makes an entry of the changes noted since the last one, if there are any, and moves `latest` on to it. */
void roost_journal_commit(RoostJournal *journal, uint32_t *latest, uint32_t source);

/* What an entry did to a node, or NULL. */
const RoostChange *roost_journal_find(const RoostJournal *journal, uint32_t entry, RoostNode node);

#endif
