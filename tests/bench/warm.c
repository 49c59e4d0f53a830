/* How many plans a second an engine makes once it has read a cluster. */
#include <roost.h>
#include <stdio.h>
#include <time.h>

enum { PLANS = 2000 };

int main(int argc, char **argv) {
    RoostEngine *engine = roost_engine_new();
    if (argc != 2 || engine == NULL)
        return 2;
    RoostStatus status = roost_engine_load_file(engine, argv[1]);
    const RoostPlacement *placements = NULL;
    size_t count = 0;
    clock_t start = clock();
    for (int i = 0; i < PLANS && status == ROOST_OK; i++) {
        status = roost_engine_plan(engine);
        if (status == ROOST_OK)
            status = roost_engine_placements(engine, &placements, &count);
    }
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (status == ROOST_OK)
        printf("libroost, warm, %zu resources: %.0f plans a second, with their outcomes\n", count, PLANS / seconds);
    else
        fprintf(stderr, "%s\n", roost_engine_error(engine));
    roost_engine_free(engine);
    return (int)status;
}
