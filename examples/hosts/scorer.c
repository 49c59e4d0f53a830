/* A policy written in C: draws each resource to the coolest node, by readings that only the host has.
 *
 *     cc scorer.c $(pkg-config --cflags --libs roost) -o scorer
 */
#include <roost.h>
#include <stdio.h>
#include <string.h>

static const char CLUSTER[] = "return { nodes = { 'n1', 'n2', 'n3' }, resources = { { id = 'web' } } }";

typedef struct {
    const char *node;
    int celsius;
} Reading;

static int coolest(void *data, const char *resource, const char *node) {
    (void)resource;
    for (const Reading *reading = data; reading->node != NULL; reading++) {
        if (strcmp(reading->node, node) == 0)
            return reading->celsius > 90 ? -ROOST_SCORE_INFINITY : 100 - reading->celsius;
    }
    return 0;
}

int main(void) {
    Reading readings[] = {{"n1", 95}, {"n2", 70}, {"n3", 40}, {NULL, 0}};
    const RoostPlacement *web = NULL;
    size_t count = 0;
    int score = 0;

    RoostEngine *engine = roost_engine_new();
    int failed = roost_engine_load(engine, CLUSTER, strlen(CLUSTER), "cluster.lua") ||
                 roost_engine_add_scorer(engine, "coolest", coolest, readings) || roost_engine_plan(engine) ||
                 roost_engine_placements(engine, &web, &count) ||
                 roost_engine_score(engine, web->resource, web->node, &score);
    if (failed)
        fprintf(stderr, "%s\n", roost_engine_error(engine));
    else
        printf("%s runs on %s, with a score of %d\n", web->resource, web->node, score);
    roost_engine_free(engine);
    return failed;
}
