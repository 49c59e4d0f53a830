/* A small manager of virtual machines. It keeps its fleet in a file, and takes one request a line:
 *
 *   add ID CPU    fits ID CPU    remove ID    lose NODE    why ID    break NODE (nothing will start there)
 *
 *   cc fleet.c $(pkg-config --cflags --libs roost jansson) -o fleet && ./fleet fleet.json */
#include <jansson.h>
#include <roost.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static RoostEngine *engine;
static char broken_node[64];

static void check(RoostStatus status) {
    if (status != ROOST_OK) {
        (void)fprintf(stderr, "fleet: %s\n", roost_engine_error(engine));
        exit(1);
    }
}

static const char *field(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* Uses up the update. One that is refused leaves the engine as it was. */
static bool update(json_t *change) {
    char *text = json_dumps(change, 0);
    RoostStatus status = roost_engine_update(engine, text, text != NULL ? strlen(text) : 0);
    if (status != ROOST_OK)
        printf("refused: %s\n", roost_engine_error(engine));
    free(text);
    json_decref(change);
    return status == ROOST_OK;
}

static json_t *plan(void) {
    const char *text = NULL;
    check(roost_engine_plan(engine));
    check(roost_engine_json(engine, "changes", &text));
    return json_loads(text, 0, NULL);
}

/* Stands for the hypervisor. Returns whether the machine is now where it should be. */
static bool carry_out(const json_t *change) {
    const char *to = field(change, "to");
    bool fails = to != NULL && strcmp(to, broken_node) == 0;
    printf("%s %s on %s: %s\n", field(change, "change"), field(change, "id"), to != NULL ? to : field(change, "from"),
           fails ? "FAILED" : field(change, "reason"));
    return !fails;
}

/* Carries out a plan in its order. What fails is reported as not running, its node is closed to newcomers, and then
 * there is another plan. */
static void settle(void) {
    bool has_failed = true;
    while (has_failed) {
        json_t *answer = plan();
        json_t *entry = NULL;
        size_t i = 0;
        check(roost_engine_commit(engine));
        has_failed = false;
        json_array_foreach(json_object_get(answer, "changes"), i, entry) {
            if (!carry_out(entry))
                has_failed |=
                    update(json_pack("{s:[{s:s, s:n}], s:[{s:s, s:b}]}", "resources", "id", field(entry, "id"),
                                     "running", "nodes", "name", field(entry, "to"), "maintenance", true));
        }
        if (!has_failed) {
            json_array_foreach(json_object_get(answer, "waiting"), i, entry) {
                printf("%s waits: %s\n", field(entry, "id"), field(entry, "reason"));
            }
        }
        json_decref(answer);
    }
}

static json_t *machine(const char *id, const char *cpu) {
    return json_pack("{s:[{s:s, s:{s:s}}]}", "resources", "id", id, "needs", "cpu", cpu);
}

static void say_whether_it_fits(const char *id, const char *cpu) {
    if (!update(machine(id, cpu)))
        return;
    json_t *answer = plan();
    json_t *entry = NULL;
    size_t i = 0;
    const char *obstacle = NULL;
    json_array_foreach(json_object_get(answer, "waiting"), i, entry) {
        if (strcmp(field(entry, "id"), id) == 0)
            obstacle = field(entry, "reason");
    }
    if (obstacle != NULL)
        printf("%s would not fit: %s\n", id, obstacle);
    else
        printf("%s would fit\n", id);
    json_decref(answer);
    check(roost_engine_discard(engine));
}

static void say_why(const char *id) {
    const char *text = NULL;
    check(roost_engine_plan(engine));
    if (roost_engine_explain(engine, id, NULL, &text) != ROOST_OK) {
        printf("refused: %s\n", roost_engine_error(engine));
        return;
    }
    json_t *explanation = json_loads(text, 0, NULL);
    json_t *line = NULL;
    size_t i = 0;
    json_array_foreach(json_object_get(explanation, "answer"), i, line) {
        puts(json_string_value(line));
    }
    json_decref(explanation);
}

static void serve(const char *line) {
    char verb[16] = "";
    char name[sizeof broken_node] = "";
    char cpu[16] = "";
    int words = sscanf(line, "%15s %63s %15s", verb, name, cpu);
    json_t *change = NULL;
    if (words == 3 && strcmp(verb, "add") == 0)
        change = machine(name, cpu);
    else if (words == 2 && strcmp(verb, "remove") == 0)
        change = json_pack("{s:{s:[s]}}", "remove", "resources", name);
    else if (words == 2 && strcmp(verb, "lose") == 0)
        change = json_pack("{s:[{s:s, s:s}]}", "nodes", "name", name, "state", "lost");
    else if (words == 3 && strcmp(verb, "fits") == 0)
        say_whether_it_fits(name, cpu);
    else if (words == 2 && strcmp(verb, "why") == 0)
        say_why(name);
    else if (words == 2 && strcmp(verb, "break") == 0)
        memcpy(broken_node, name, sizeof broken_node);
    else
        puts("refused: no such request");
    if (change != NULL && update(change))
        settle();
}

/* The file is replaced only once the new one is whole. */
static bool save(const char *path) {
    const char *state = NULL;
    char draft[FILENAME_MAX];
    check(roost_engine_json(engine, "state", &state));
    FILE *file = snprintf(draft, sizeof draft, "%s.new", path) < FILENAME_MAX ? fopen(draft, "w") : NULL;
    if (file == NULL)
        return false;
    bool is_written = fputs(state, file) >= 0;
    return fclose(file) == 0 && is_written && rename(draft, path) == 0;
}

int main(int argc, char **argv) {
    engine = roost_engine_new();
    check(roost_engine_set(engine, "profile", "simple"));
    check(roost_engine_load_file(engine, argc > 1 ? argv[1] : NULL));
    settle();
    char line[256];
    while (fgets(line, sizeof line, stdin) != NULL)
        serve(line);
    bool is_saved = save(argv[1]);
    if (!is_saved)
        perror(argv[1]);
    roost_engine_free(engine);
    return !is_saved;
}
