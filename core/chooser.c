#include "chooser.h"

#include <string.h>

#include "pacemaker/slots.h"

typedef struct {
    const RoostChooser *chooser;
    const RoostRow *row;
    RoostNode favourite;
} Contest;

static inline RoostScore worth(const Contest *contest, RoostNode node) {
    return contest->chooser->usable->has[node] ? contest->row->scores[node] : -ROOST_INFINITY;
}

/* Whether `a` ranks before `b`, and by which rule. */
static inline bool beats_by(const Contest *contest, RoostNode a, RoostNode b, RoostRule *rule) {
    const RoostChooser *chooser = contest->chooser;
    int64_t lead = (int64_t)worth(contest, a) - worth(contest, b);
    *rule = ROOST_BY_SCORE;
    if (lead == 0 && chooser->by_room) {
        lead = roost_capacity_compare(chooser->capacity, a, b);
        *rule = ROOST_BY_ROOM;
    }
    if (lead == 0 && chooser->by_load) {
        lead = *roost_capacity_load(chooser->capacity, b) - *roost_capacity_load(chooser->capacity, a);
        *rule = ROOST_BY_LOAD;
    }
    if (lead == 0 && chooser->by_favourite) {
        lead = (a == contest->favourite) - (b == contest->favourite);
        *rule = ROOST_BY_FAVOURITE;
    }
    if (lead == 0) {
        lead = strcmp(chooser->space->names[b].text, chooser->space->names[a].text);
        *rule = ROOST_BY_NAME;
    }
    return lead > 0;
}

static inline bool beats(const Contest *contest, RoostNode a, RoostNode b) {
    RoostRule unused;
    return beats_by(contest, a, b, &unused);
}

RoostRule roost_chooser_rule(const RoostChooser *chooser, const RoostRow *row, RoostNode favourite, RoostNode winner,
                             RoostNode loser) {
    RoostRule rule;
    bool wins = beats_by(&(Contest){chooser, row, favourite}, winner, loser, &rule);
    return wins || rule == ROOST_BY_SCORE ? rule : ROOST_BY_CIRCLE;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the number of nodes
static void merge_sort(const Contest *contest, RoostNode *nodes, int count, RoostNode *spare) {
    if (count < 2)
        return;
    int half = count / 2;
    merge_sort(contest, nodes, half, spare);
    merge_sort(contest, nodes + half, count - half, spare);
    memcpy(spare, nodes, (size_t)half * sizeof *nodes);
    for (int left = 0, right = half, out = 0; left < half; out++)
        nodes[out] = right < count && beats(contest, nodes[right], spare[left]) ? nodes[right++] : spare[left++];
}

const RoostNode *roost_chooser_rank(const RoostChooser *chooser, RoostRow *row, RoostNode favourite, bool from_list) {
    RoostNode *nodes = chooser->space->ranking[0];
    RoostNode *spare = chooser->space->ranking[1];
    if (from_list) {
        for (int i = 0, filled = 0; i < chooser->space->count; i++)
            if (row->scores[i] != ROOST_ABSENT)
                nodes[filled++] = (RoostNode)i;
    } else {
        roost_slots_order(row, spare);
        for (int i = 0; i < row->count; i++)
            nodes[i] = spare[row->count - 1 - i];
    }
    merge_sort(&(Contest){chooser, row, favourite}, nodes, row->count, spare);
    return nodes;
}

RoostNode roost_chooser_best(const RoostChooser *chooser, RoostRow *row, RoostNode favourite, const RoostSet *among) {
    Contest contest = {chooser, row, favourite};
    RoostNode best = ROOST_NO_NODE;
    bool tied = false;
    for (int i = 0; i < chooser->space->count; i++) {
        RoostNode node = (RoostNode)i;
        if (row->scores[i] == ROOST_ABSENT || (among != NULL && !among->has[i]))
            continue;
        if (best == ROOST_NO_NODE || worth(&contest, node) >= worth(&contest, best)) {
            tied = best != ROOST_NO_NODE && worth(&contest, node) == worth(&contest, best);
            best = !tied || beats(&contest, node, best) ? node : best;
        }
    }
    if (!tied || !chooser->by_room)
        return best;
    const RoostNode *ranking = roost_chooser_rank(chooser, row, favourite, false);
    while (among != NULL && !among->has[*ranking])
        ranking++;
    return *ranking;
}

RoostNode roost_chooser_roomiest(const RoostChooser *chooser, RoostRow *row) {
    RoostNode *nodes = chooser->space->ranking[0];
    RoostNode kept = ROOST_NO_NODE;
    roost_slots_order(row, nodes);
    for (int i = 0; i < row->count; i++)
        if (chooser->usable->has[nodes[i]] && row->scores[nodes[i]] >= 0 &&
            (kept == ROOST_NO_NODE || roost_capacity_compare(chooser->capacity, nodes[i], kept) > 0))
            kept = nodes[i];
    return kept;
}
