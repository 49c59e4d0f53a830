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

/* A choice by masks. With `?:` the compiler finds branches to take, and then cannot use vector instructions. */
static inline RoostScore roost_select(int condition, RoostScore if_one, RoostScore if_zero) {
    return if_zero ^ ((if_one ^ if_zero) & -condition);
}

static inline RoostScore roost_score_add(RoostScore a, RoostScore b) {
    RoostScore sum = a + b;
    sum = roost_select((sum > ROOST_INFINITY) | (a >= ROOST_INFINITY) | (b >= ROOST_INFINITY), ROOST_INFINITY, sum);
    return roost_select((sum < -ROOST_INFINITY) | (a <= -ROOST_INFINITY) | (b <= -ROOST_INFINITY), -ROOST_INFINITY,
                        sum);
}

/* Rounds half away from zero. A score that is not 0 never vanishes: it becomes the sign of the factor. */
static inline RoostScore roost_score_scale(RoostScore score, float factor) {
    float product = factor * (float)score;
    RoostScore scaled = (RoostScore)((double)product + __builtin_copysign(0.5, product));
    return roost_select((scaled == 0) & (score != 0), (factor > 0) - (factor < 0), scaled);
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
