/* The warm engine through the C calls. Meant for AddressSanitizer. */
#include "fleet.h"
#include "ration.h"

#include <errno.h>
#include <jansson.h>
#include <locale.h>

typedef RoostStatus (*Step)(RoostEngine *);

static RoostStatus read_changes(RoostEngine *engine) {
    const char *json;
    return roost_engine_json(engine, "changes", &json);
}

static const Step STEPS[] = {update_fleet, roost_engine_plan, read_changes, roost_engine_commit};

static void take_steps(RoostEngine *engine, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        assert_ok(engine, STEPS[i](engine));
}

/* The step must leave the state as it was, and the decision must then go on to the same end. */
static void each_allocation_can_fail(const void *which) {
    size_t step = GPOINTER_TO_SIZE(which);
    Ration ration = {.allowed = -1};
    RoostEngine *engine = roost_engine_new_with(allocate, &ration);
    warm_up(engine);
    take_steps(engine, 0, step);
    g_autofree char *before = g_strdup(document(engine, "state"));
    take_steps(engine, step, G_N_ELEMENTS(STEPS));
    g_autofree char *after = g_strdup(document(engine, "state"));

    long failures = 0;
    do {
        warm_up(engine);
        take_steps(engine, 0, step);
        ration = (Ration){.allowed = failures++};
        RoostStatus status = STEPS[step](engine);
        ration.allowed = -1;
        if (status != ROOST_OK) {
            g_assert_nonnull(strstr(roost_engine_error(engine), "not enough memory"));
            g_assert_cmpstr(document(engine, "state"), ==, before);
        }
        take_steps(engine, status == ROOST_OK ? step + 1 : step, G_N_ELEMENTS(STEPS));
        g_assert_cmpstr(document(engine, "changes"), ==, CHANGES);
        g_assert_cmpstr(document(engine, "state"), ==, after);
    } while (ration.refused);
    g_test_message("%ld allocations failed in turn", failures - 1);
    g_assert_cmpint(failures, >, 20);
    roost_engine_free(engine);
}

static void bad_json_is_refused_and_leaks_nothing(void) {
    RoostEngine *engine = roost_engine_new();
    warm_up(engine);
    for (size_t size = 0; size < strlen(UPDATE); size++)
        g_assert_cmpint(roost_engine_update(engine, UPDATE, size), ==, ROOST_ERROR_INPUT);
    g_autofree char *opening = g_strnfill(200, '[');
    g_autofree char *closing = g_strnfill(200, ']');
    g_autofree char *deep = g_strconcat("{\"nodes\":", opening, closing, "}", NULL);
    g_assert_cmpint(roost_engine_update(engine, deep, strlen(deep)), ==, ROOST_ERROR_INPUT);
    g_assert_nonnull(strstr(roost_engine_error(engine), "nested more than 100 levels"));
    take_steps(engine, 0, 2);
    g_assert_cmpstr(document(engine, "changes"), ==, CHANGES);
    roost_engine_free(engine);
}

static void an_explanation_outlasts_the_update_after_it(void) {
    RoostEngine *engine = roost_engine_new();
    const char *json;
    warm_up(engine);
    assert_ok(engine, roost_engine_explain(engine, "low", NULL, &json));
    assert_ok(engine, update_fleet(engine));
    for (int i = 0; i < 200; i++)
        document(engine, "state"); /* makes garbage */
    g_assert_nonnull(strstr(json, "\"node\":null,\"resource\":\"low\""));
    g_assert_cmpint(roost_engine_explain(engine, "low", "n1", &json), ==, ROOST_ERROR_USAGE);
    roost_engine_free(engine);
}

/* Few machines have a locale with a decimal comma, so this makes one. */
static void a_decimal_comma_changes_nothing(void) {
    g_autofree char *folder = g_dir_make_tmp("roost-XXXXXX", NULL);
    g_setenv("LOCPATH", folder, TRUE);
    // NOLINTNEXTLINE(cert-env33-c): the status only tells that the other categories are missing
    g_assert_cmpint(
        system("localedef --quiet -c -f tests/host/comma.charmap -i tests/host/comma.locale \"$LOCPATH/comma\""), !=,
        -1);
    g_assert_nonnull(setlocale(LC_NUMERIC, "comma"));
    g_assert_cmpstr(localeconv()->decimal_point, ==, ",");

    RoostEngine *engine = roost_engine_new();
    warm_up(engine);
    take_steps(engine, 0, G_N_ELEMENTS(STEPS));
    g_assert_cmpstr(document(engine, "changes"), ==, CHANGES);
    g_assert_nonnull(strstr(document(engine, "state"), "\"weight\":1.5"));
    roost_engine_free(engine);

    g_assert_nonnull(setlocale(LC_NUMERIC, "C"));
    g_assert_cmpint(system("rm -r \"$LOCPATH\""), ==, 0); // NOLINT(cert-env33-c)
}

static Ration json_ration;

static void *allocate_json(size_t size) {
    void *block = allocate(&json_ration, NULL, 0, size);
    if (block == NULL)
        errno = ENOMEM;
    return block;
}

/* Jansson does not use the engine's allocator. */
static void good_json_is_not_called_bad_for_lack_of_memory(void) {
    static const char update[] = "{\"nodes\": [{\"name\": \"spare\"}]}";
    RoostEngine *engine = roost_engine_new();
    warm_up(engine);
    json_set_alloc_funcs(allocate_json, free);
    long allowed = 0;
    do {
        json_ration = (Ration){.allowed = allowed++};
        RoostStatus status = roost_engine_update(engine, update, sizeof update - 1);
        g_assert_cmpint(status, ==, json_ration.refused ? ROOST_ERROR_MEMORY : ROOST_OK);
    } while (json_ration.refused);
    g_assert_cmpint(allowed, >, 1);
    json_set_alloc_funcs(malloc, free);
    roost_engine_free(engine);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/warm/each_allocation_of_an_update_can_fail", GSIZE_TO_POINTER(0), each_allocation_can_fail);
    g_test_add_data_func("/warm/each_allocation_of_a_plan_can_fail", GSIZE_TO_POINTER(1), each_allocation_can_fail);
    g_test_add_data_func("/warm/each_allocation_of_a_commit_can_fail", GSIZE_TO_POINTER(3), each_allocation_can_fail);
    g_test_add_func("/warm/bad_json_is_refused_and_leaks_nothing", bad_json_is_refused_and_leaks_nothing);
    g_test_add_func("/warm/good_json_is_not_called_bad_for_lack_of_memory",
                    good_json_is_not_called_bad_for_lack_of_memory);
    g_test_add_func("/warm/an_explanation_outlasts_the_update_after_it", an_explanation_outlasts_the_update_after_it);
    g_test_add_func("/warm/a_decimal_comma_changes_nothing", a_decimal_comma_changes_nothing);
    return g_test_run();
}
