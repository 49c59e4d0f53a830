/* Says where the resources of a cluster run once a node has failed.
 *
 *     cc place.c $(pkg-config --cflags --libs roost) -o place
 *     ./place FILE NODE
 */
#include <roost.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: place FILE NODE\n", stderr);
        return 2;
    }
    const RoostPlacement *placements = NULL;
    size_t count = 0;

    RoostEngine *engine = roost_engine_new();
    int failed = roost_engine_load_file(engine, argv[1]) || roost_engine_add_event(engine, "node-fail", argv[2]) ||
                 roost_engine_plan(engine) || roost_engine_placements(engine, &placements, &count);
    if (failed)
        fprintf(stderr, "%s\n", roost_engine_error(engine));
    for (size_t i = 0; i < count; i++)
        printf("%s %s\n", placements[i].resource, placements[i].node ? placements[i].node : "stopped");
    roost_engine_free(engine);
    return failed;
}
