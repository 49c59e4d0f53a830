/* The CPU time of a warm engine's decisions: each is an update, a plan, its changes as JSON, and a commit or a discard.
 *
 *   decisions NODES MACHINES            times each kind of decision
 *   decisions NODES MACHINES UPDATES    shows the memory over so many updates */
#include <glib.h>
#include <roost.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 1000, NODE_ROUNDS = 10, SAMPLES = 4 };

static RoostEngine *engine;
static size_t held, most_held;

static void *allocate(void *data, void *block, size_t old_size, size_t new_size) {
    (void)data;
    held += new_size - (block != NULL ? old_size : 0);
    most_held = MAX(most_held, held);
    if (new_size != 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static void check(RoostStatus status) {
    if (status != ROOST_OK)
        g_error("%s", roost_engine_error(engine));
}

/* Machines of four sizes, which fill three fifths of the nodes. */
static GString *fleet(int nodes, int machines) {
    GString *text = g_string_new("{\"nodes\": [");
    int cpu = machines / nodes * 25 / 6;
    for (int i = 0; i < nodes; i++)
        g_string_append_printf(text, "%s{\"name\": \"n%d\", \"capacity\": {\"cpu\": %d, \"memory\": %d}}", i ? "," : "",
                               i, cpu, cpu * 2048);
    g_string_append(text, "], \"resources\": [");
    for (int i = 0; i < machines; i++) {
        int size = i / nodes % 4 + 1;
        g_string_append_printf(text,
                               "%s{\"id\": \"vm%d\", \"needs\": {\"cpu\": %d, \"memory\": %d}, \"running\": \"n%d\"}",
                               i ? "," : "", i, size, size * 2048, i % nodes);
    }
    return g_string_append(text, "]}");
}

/* The update has the number in place of its first "#". */
static void decide(const char *update, int number, RoostStatus (*ending)(RoostEngine *)) {
    char text[256];
    const char *changes = NULL;
    int before = (int)strcspn(update, "#");
    int size = snprintf(text, sizeof text, "%.*s%d%s", before, update, number, update + before + 1);
    check(roost_engine_update(engine, text, (size_t)size));
    check(roost_engine_plan(engine));
    check(roost_engine_json(engine, "changes", &changes));
    g_assert(strstr(changes, "\"waiting\":[]") != NULL);
    check(ending(engine));
}

static void report(const char *what, clock_t start, int rounds) {
    printf("  %-22s %9.3f ms\n", what, (double)(clock() - start) * 1000 / CLOCKS_PER_SEC / rounds);
}

static void measure(const char *what, const char *update, int rounds, RoostStatus (*ending)(RoostEngine *)) {
    clock_t start = clock();
    for (int i = 0; i < rounds; i++)
        decide(update, i, ending);
    report(what, start, rounds);
}

static const char ADD[] = "{\"resources\": [{\"id\": \"new#\", \"needs\": {\"cpu\": 1, \"memory\": 2048}}]}";
static const char REMOVE[] = "{\"remove\": {\"resources\": [\"new#\"]}}";

static void show_memory(int updates) {
    for (int sample = 1, number = 0; sample <= SAMPLES; sample++) {
        most_held = held;
        for (; number < updates / 2 / SAMPLES * sample; number++) {
            decide(ADD, number, roost_engine_commit);
            decide(REMOVE, number, roost_engine_commit);
        }
        printf("  up to update %-9d %9.1f MiB at most\n", number * 2, (double)most_held / (1 << 20));
        (void)fflush(stdout);
    }
}

static int number_at(char **argv, int position) {
    return (int)strtol(argv[position], NULL, 10);
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    g_autoptr(GString) text = fleet(number_at(argv, 1), number_at(argv, 2));
    printf("a warm engine, %s nodes and %s machines\n", argv[1], argv[2]);
    clock_t start = clock();
    engine = argc > 3 ? roost_engine_new_with(allocate, NULL) : roost_engine_new();
    check(roost_engine_set(engine, "profile", "simple"));
    check(roost_engine_load(engine, text->str, text->len, "fleet.json"));
    check(roost_engine_plan(engine));
    report("load and plan", start, 1);
    if (argc > 3) {
        show_memory(number_at(argv, 3));
    } else {
        measure("would one fit?", ADD, ROUNDS, roost_engine_discard);
        measure("add a machine", ADD, ROUNDS, roost_engine_commit);
        measure("remove a machine", REMOVE, ROUNDS, roost_engine_commit);
        measure("lose a node", "{\"nodes\": [{\"name\": \"n#\", \"state\": \"lost\"}]}", NODE_ROUNDS,
                roost_engine_commit);
        measure("add a node", "{\"nodes\": [{\"name\": \"more#\"}]}", 2, roost_engine_commit);
    }
    roost_engine_free(engine);
    return 0;
}
