/* Meant for AddressSanitizer: fails each allocation in turn, and expects an error, no leak, and a working engine. */
#include "cluster.h"
#include "ration.h"

static void starve(RoostEngine *engine, Ration *ration, RoostStatus (*work)(RoostEngine *)) {
    assert_ok(engine, work(engine)); /* loads the modules */
    long failures = 0;
    for (;; failures++) {
        *ration = (Ration){.allowed = failures};
        RoostStatus status = work(engine);
        ration->allowed = -1;
        if (!ration->refused) {
            assert_ok(engine, status);
            break;
        }
        if (status != ROOST_OK) /* Lua can do without some, such as a smaller copy of its stack */
            g_assert_nonnull(strstr(roost_engine_error(engine), "not enough memory"));
    }
    g_test_message("%ld allocations failed in turn", failures);
    g_assert_cmpint(failures, >, 20);
}

static RoostStatus plan_and_read(RoostEngine *engine) {
    const RoostPlacement *placements;
    size_t count;
    RoostStatus status = roost_engine_plan(engine);
    return status != ROOST_OK ? status : roost_engine_placements(engine, &placements, &count);
}

static void each_allocation_of_a_plan_can_fail(void) {
    Ration ration = {.allowed = -1};
    RoostEngine *engine = roost_engine_new_with(allocate, &ration);
    assert_ok(engine, load_cluster(engine));
    assert_ok(engine, add_policy_text(engine, AVOID_N1));
    assert_ok(engine, roost_engine_add_event(engine, "move", "db@n2"));
    starve(engine, &ration, plan_and_read);
    g_assert_cmpstr(plan_web(engine), ==, "n2");
    roost_engine_free(engine);
}

static void each_allocation_of_a_load_can_fail(void) {
    Ration ration = {.allowed = -1};
    RoostEngine *engine = roost_engine_new_with(allocate, &ration);
    starve(engine, &ration, load_cluster);
    g_assert_cmpstr(plan_web(engine), ==, "n1");
    roost_engine_free(engine);
}

static void each_allocation_of_a_new_engine_can_fail(void) {
    for (long allowed = 0;; allowed++) {
        Ration ration = {.allowed = allowed};
        RoostEngine *engine = roost_engine_new_with(allocate, &ration);
        ration.allowed = -1;
        if (engine == NULL) {
            g_assert_true(ration.refused);
        } else { /* Lua can do without some allocations, and then the engine must be whole */
            assert_ok(engine, load_cluster(engine));
            g_assert_cmpstr(plan_web(engine), ==, "n1");
        }
        roost_engine_free(engine);
        if (!ration.refused)
            break;
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/allocation/each_allocation_of_a_plan_can_fail", each_allocation_of_a_plan_can_fail);
    g_test_add_func("/allocation/each_allocation_of_a_load_can_fail", each_allocation_of_a_load_can_fail);
    g_test_add_func("/allocation/each_allocation_of_a_new_engine_can_fail", each_allocation_of_a_new_engine_can_fail);
    return g_test_run();
}
