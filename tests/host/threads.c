/* Meant for ThreadSanitizer. The threads are the first to use the library, so its start-up is raced too. */
#include "fleet.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 20 };

/* GLib guards its cache of time zones with futexes, which the sanitizer cannot see. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer looks for this name
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void) {
    return "called_from_lib:libglib-2.0.so.0";
}

static void *use_an_engine(void *with_policy) {
    RoostEngine *engine = roost_engine_new();
    if (with_policy)
        assert_ok(engine, add_policy_text(engine, AVOID_N1));
    for (int round = 0; round < ROUNDS; round++) {
        const char *json;
        assert_ok(engine, roost_engine_load_file(engine, "examples/on_fail_demote2.lua"));
        g_assert_cmpint(roost_engine_load(engine, "<cib><", 6, "broken"), ==, ROOST_ERROR_INPUT);
        assert_ok(engine, load_cluster(engine));
        g_assert_cmpstr(plan_web(engine), ==, with_policy ? "n2" : "n1");
        assert_ok(engine, roost_engine_json(engine, "scores", &json));
    }
    roost_engine_free(engine);
    return NULL;
}

static void *use_a_warm_engine(void *unused) {
    RoostEngine *engine = roost_engine_new();
    warm_up(engine);
    for (int round = 0; round < ROUNDS; round++) {
        assert_ok(engine, update_fleet(engine));
        assert_ok(engine, roost_engine_plan(engine));
        g_assert_cmpstr(document(engine, "changes"), ==, CHANGES);
        assert_ok(engine, round < ROUNDS - 1 ? roost_engine_discard(engine) : roost_engine_commit(engine));
    }
    roost_engine_free(engine);
    return unused;
}

static void on_eight_threads(void *(*work)(void *)) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        g_assert_cmpint(pthread_create(&threads[i], NULL, work, GINT_TO_POINTER(i % 2)), ==, 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void eight_engines_are_independent(void) {
    on_eight_threads(use_an_engine);
}

static void eight_warm_engines_are_independent(void) {
    on_eight_threads(use_a_warm_engine);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/threads/eight_engines_are_independent", eight_engines_are_independent);
    g_test_add_func("/threads/eight_warm_engines_are_independent", eight_warm_engines_are_independent);
    return g_test_run();
}
