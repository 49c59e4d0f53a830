#include "score.h"

#include <stdlib.h>
#include <string.h>

static const char MINUS_INFINITY[] = "-INFINITY";

bool roost_score_parse(const char *text, RoostScore *score) {
    bool has_sign = *text == '+' || *text == '-';
    if (strcmp(text + has_sign, MINUS_INFINITY + 1) == 0) {
        *score = *text == '-' ? -ROOST_INFINITY : ROOST_INFINITY;
        return true;
    }
    char *end = NULL;
    *score = roost_score_clamp(strtoll(text, &end, 10));
    return end != text;
}

char *roost_score_print(char *out, RoostScore score) {
    if (score < 0) {
        *out++ = '-';
        score = -score;
    }
    if (score >= ROOST_INFINITY) {
        memcpy(out, MINUS_INFINITY + 1, ROOST_SCORE_TEXT_MAX - 1);
        return out + ROOST_SCORE_TEXT_MAX - 1;
    }
    char *end = out + 1;
    for (RoostScore rest = score; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > out; score /= 10)
        *--digit = (char)('0' + score % 10);
    return end;
}
