#include "row.h"

#include <string.h>

#include "journal.h"
#include "pacemaker/slots.h"

size_t roost_row_size(const RoostSpace *space) {
    return sizeof(RoostRow) + (size_t)space->count * (sizeof(RoostScore) + (space->hashed ? sizeof(RoostNode) : 0));
}

RoostRow *roost_row_init(void *memory, RoostSpace *space) {
    RoostRow *row = memory;
    *row = (RoostRow){.space = space};
    for (int i = 0, count = space->count; i < count; i++)
        row->scores[i] = ROOST_ABSENT;
    return row;
}

void roost_row_assign(RoostRow *row, const RoostRow *other) {
    memmove(row, other, roost_row_size(other->space));
}

static void note(const RoostRow *row, int node, bool replaces, RoostScore amount) {
    if (row->space->journal != NULL && (replaces || amount != 0))
        roost_journal_note(row->space->journal,
                           (RoostChange){(RoostNode)node, ROOST_NO_NODE, replaces, amount, row->scores[node]});
}

static void commit(RoostRow *row) {
    if (row->space->journal != NULL)
        roost_journal_commit(row->space->journal, &row->latest_entry, 0);
}

static void put(RoostRow *row, int node, RoostScore score) {
    if (row->scores[node] == ROOST_ABSENT) {
        if (row->space->hashed)
            roost_slots_settle(row)[row->count] = (RoostNode)node;
        row->count++;
    }
    row->scores[node] = score;
    note(row, node, true, score);
}

static void add(RoostRow *row, int node, RoostScore score) {
    if (row->scores[node] >= -ROOST_INFINITY) {
        row->scores[node] = roost_score_add(row->scores[node], score);
        note(row, node, false, score);
    }
}

void roost_row_put(RoostRow *row, RoostNode node, RoostScore score) {
    put(row, node, score);
    commit(row);
}

void roost_row_add(RoostRow *row, RoostNode node, RoostScore score) {
    add(row, node, score);
    commit(row);
}

void roost_row_add_row(RoostRow *row, RoostRow *other) {
    const RoostNode *order = row->space->hashed ? roost_slots_settle(other) : NULL;
    for (int i = 0, count = order != NULL ? other->count : row->space->count; i < count; i++) {
        int node = order != NULL ? order[i] : i;
        if (other->scores[node] < -ROOST_INFINITY)
            continue;
        if (row->scores[node] == ROOST_ABSENT)
            put(row, node, other->scores[node]);
        else
            add(row, node, other->scores[node]);
    }
    commit(row);
}

void roost_row_extend(RoostRow *row, const RoostSet *where, const RoostRow *initial) {
    for (int i = 0; i < row->space->count && row->count < row->space->count; i++)
        if (where->has[i] && row->scores[i] == ROOST_ABSENT && initial->scores[i] >= -ROOST_INFINITY)
            put(row, i, initial->scores[i]);
    commit(row);
}

/* Noting is a second pass, which keeps the first free of branches. */
static void note_all(RoostRow *row, const RoostSet *where, bool inside, bool replaces, RoostScore amount) {
    if (row->space->journal == NULL)
        return;
    for (int i = 0; i < row->space->count; i++)
        if (where->has[i] == inside && row->scores[i] >= -ROOST_INFINITY)
            note(row, i, replaces, amount);
    commit(row);
}

void roost_row_add_on(RoostRow *row, const RoostSet *where, RoostScore score) {
    RoostScore *restrict scores = row->scores;
    for (int i = 0, count = row->space->count; i < count; i++) {
        RoostScore sum = roost_score_add(scores[i], score);
        scores[i] = roost_select(where->has[i] & (scores[i] >= -ROOST_INFINITY), sum, scores[i]);
    }
    note_all(row, where, true, false, score);
}

void roost_row_set_on(RoostRow *row, const RoostSet *where, bool inside, RoostScore score) {
    RoostScore *restrict scores = row->scores;
    for (int i = 0, count = row->space->count; i < count; i++)
        scores[i] = roost_select((where->has[i] == (uint8_t)inside) & (scores[i] != ROOST_ABSENT), score, scores[i]);
    note_all(row, where, inside, true, score);
}

bool roost_row_viable(const RoostRow *row, const RoostSet *usable) {
    int open = 0;
    for (int i = 0, count = row->space->count; i < count; i++)
        open |= usable->has[i] & (row->scores[i] >= 0);
    return open != 0;
}

void roost_row_at_least(const RoostRow *row, RoostScore least, RoostSet *nodes) {
    uint8_t *restrict has = nodes->has;
    for (int i = 0, count = row->space->count; i < count; i++)
        has[i] = row->scores[i] >= least;
}

size_t roost_row_print_size(const RoostSpace *space, const RoostTemplate *line) {
    size_t size =
        (size_t)space->count * (line->before.size + line->between.size + ROOST_SCORE_TEXT_MAX + line->after.size);
    for (int i = 0; i < space->count; i++)
        size += space->labels[i].size;
    return size;
}

static char *append(char *out, RoostText text) {
    return (char *)memcpy(out, text.text, text.size) + text.size;
}

char *roost_row_print(char *out, const RoostRow *row, const RoostTemplate *line) {
    for (int i = 0; i < row->space->count; i++) {
        if (row->scores[i] == ROOST_ABSENT)
            continue;
        out = append(append(append(out, line->before), row->space->labels[i]), line->between);
        out = append(roost_score_print(out, row->scores[i]), line->after);
    }
    return out;
}
