#include "journal.h"

void roost_journal_commit(RoostJournal *journal, uint32_t *latest, uint32_t source) {
    if (journal->unclaimed == 0)
        return;
    journal->entries[journal->entry_count++] =
        (RoostJournalEntry){*latest, source, journal->change_count, journal->unclaimed};
    journal->change_count += journal->unclaimed;
    journal->unclaimed = 0;
    *latest = journal->entry_count;
}

const RoostChange *roost_journal_find(const RoostJournal *journal, uint32_t entry, RoostNode node) {
    const RoostJournalEntry *found = &journal->entries[entry - 1];
    const RoostChange *changes = &journal->changes[found->first_change];
    for (uint32_t i = 0; i < found->change_count; i++)
        if (changes[i].node == node)
            return &changes[i];
    return NULL;
}
