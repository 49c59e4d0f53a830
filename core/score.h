/* Scores: integers that saturate at both ends, where -INFINITY beats +INFINITY. */
#ifndef ROOST_SCORE_H
#define ROOST_SCORE_H

#include <stdbool.h>
#include <stdint.h>

typedef int32_t RoostScore;

enum {
    ROOST_INFINITY = 1000000,
    ROOST_SCORE_TEXT_MAX = sizeof "-INFINITY" - 1,
};

static inline RoostScore roost_score_clamp(int64_t value) {
    return (RoostScore)(value > ROOST_INFINITY ? ROOST_INFINITY : value < -ROOST_INFINITY ? -ROOST_INFINITY : value);
}

/* Written without branches or wide integers, so that loops over it become vector instructions. */
static inline RoostScore roost_score_add(RoostScore a, RoostScore b) {
    RoostScore low = a < b ? a : b;
    RoostScore high = a < b ? b : a;
    RoostScore sum = a + b;
    sum = (sum > ROOST_INFINITY) | (high >= ROOST_INFINITY) ? ROOST_INFINITY : sum;
    return (sum < -ROOST_INFINITY) | (low <= -ROOST_INFINITY) ? -ROOST_INFINITY : sum;
}

/* Rounds half away from zero. A score that is not 0 never vanishes: it becomes the sign of the factor. */
static inline RoostScore roost_score_scale(RoostScore score, float factor) {
    float product = factor * (float)score;
    RoostScore scaled = (RoostScore)((double)product + __builtin_copysign(0.5, product));
    return (scaled == 0) & (score != 0) ? (factor > 0) - (factor < 0) : scaled;
}

/* The part of `factor` that `score` is of INFINITY. Single precision is part of the result. */
static inline float roost_score_factor(RoostScore score, float factor) {
    float product = factor * (float)score;
    return product / (float)ROOST_INFINITY;
}

/* Reads INFINITY, +INFINITY, -INFINITY, or the integer that the text starts with. */
bool roost_score_parse(const char *text, RoostScore *score);

/* Writes at most ROOST_SCORE_TEXT_MAX bytes and no NUL. Returns the end. */
char *roost_score_print(char *out, RoostScore score);

#endif
