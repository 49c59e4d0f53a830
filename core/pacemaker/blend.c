#include "blend.h"

#include <string.h>

#include "../journal.h"

enum { RELEASED = 1 };

static inline RoostScore offer(const RoostBlend *blend, int node) {
    RoostScore score = blend->source->scores[node];
    return roost_select(blend->usable->has[node] & (score > -ROOST_INFINITY), score, -ROOST_INFINITY);
}

/* For each node, the best that the source offers in its class. */
static inline void find_offers(const RoostBlend *blend, RoostScore *restrict offers, int count) {
    if (blend->from->identity && blend->to->identity) {
        for (int i = 0; i < count; i++)
            offers[i] = offer(blend, i);
        return;
    }
    RoostScore *best = blend->source->space->scratch[2];
    for (int class = 0; class <= count; class ++)
        best[class] = -ROOST_INFINITY;
    for (int i = 0; i < count; i++)
        if (offer(blend, i) > best[blend->from->class_of[i]])
            best[blend->from->class_of[i]] = offer(blend, i);
    for (int i = 0; i < count; i++)
        offers[i] = best[blend->to->class_of[i]];
}

static inline RoostScore share(RoostScore offered, float factor, RoostScore least_turned) {
    RoostScore scaled = roost_score_scale(offered, factor);
    return roost_select((factor < 0) & (offered < 0) & (-offered < least_turned), 0, scaled);
}

ROOST_VECTORIZED static bool work_out(const RoostRow *row, const RoostBlend *blend, RoostScore *restrict offers,
                                      RoostScore *restrict results) {
    const RoostBlend how = *blend;
    int count = row->space->count;
    int gentle = how.gentle;
    int open = 0;
    find_offers(&how, offers, count);
    for (int i = 0; i < count; i++) {
        RoostScore old = row->scores[i];
        RoostScore sum = roost_score_add(old, share(offers[i], how.factor, how.least_turned));
        sum = roost_select(gentle & (sum < 0) & (old >= 0), roost_select(old > 0, ROOST_HELD, 0), sum);
        results[i] = roost_select(old < -ROOST_INFINITY, old, sum);
        open |= how.usable->has[i] & (results[i] >= 0);
    }
    return open != 0;
}

static RoostNode offering_node(const RoostBlend *blend, int node, RoostScore offered) {
    int count = blend->source->space->count;
    for (int offset = 0; offset < count; offset++) {
        int i = (node + offset) % count; /* the node itself first: it is usually the answer */
        if (blend->from->class_of[i] == blend->to->class_of[node] && offer(blend, i) == offered)
            return (RoostNode)i;
    }
    return ROOST_NO_NODE;
}

/* A held node is recorded with the score that it will be given, so releasing needs no record. */
static void record(RoostRow *row, const RoostBlend *blend, const RoostScore *offers, const RoostScore *results) {
    for (int i = 0; i < row->space->count; i++) {
        RoostScore amount = share(offers[i], blend->factor, blend->least_turned);
        if (amount == 0 || row->scores[i] < -ROOST_INFINITY)
            continue;
        bool spared = results[i] != roost_score_add(row->scores[i], amount);
        RoostScore result = results[i] == ROOST_HELD ? RELEASED : results[i];
        RoostNode from = offering_node(blend, i, offers[i]);
        roost_journal_note(row->space->journal,
                           (RoostChange){(RoostNode)i, from, spared, spared ? result : amount, result});
    }
    roost_journal_commit(row->space->journal, &row->latest_entry, blend->source->latest_entry);
}

bool roost_blend(RoostRow *row, const RoostBlend *blend) {
    RoostScore *offers = row->space->scratch[0];
    RoostScore *results = row->space->scratch[1];
    bool viable = work_out(row, blend, offers, results);
    if (viable || !blend->tentative) {
        if (row->space->journal != NULL)
            record(row, blend, offers, results);
        memcpy(row->scores, results, (size_t)row->space->count * sizeof *results);
        row->rehashes++;
    }
    return viable;
}

bool roost_blend_apart(RoostRow *row, const RoostBlend *blend, const RoostSet *nodes, RoostSet *viable) {
    RoostScore *results = row->space->scratch[1];
    int open = 0;
    work_out(row, blend, row->space->scratch[0], results);
    for (int i = 0, count = row->space->count; i < count; i++) {
        viable->has[i] = nodes->has[i] & blend->usable->has[i] & (results[i] >= 0);
        if (viable->has[i] || (nodes->has[i] && !blend->tentative))
            row->scores[i] = results[i];
        open |= viable->has[i];
    }
    return open != 0;
}

void roost_blend_release(RoostRow *row) {
    RoostScore *restrict scores = row->scores;
    for (int i = 0, count = row->space->count; i < count; i++)
        scores[i] = scores[i] == ROOST_HELD ? RELEASED : scores[i];
}
