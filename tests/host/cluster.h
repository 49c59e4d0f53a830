/* The cluster of the C library's tests: db prefers n1, and web must run with it. */
#include <glib.h>
#include <roost.h>
#include <string.h>

static const char CLUSTER[] =
    "<cib validate-with='pacemaker-3.5' have-quorum='1'><configuration>"
    "<crm_config><cluster_property_set id='o'>"
    "<nvpair id='s' name='stonith-enabled' value='false'/></cluster_property_set></crm_config>"
    "<nodes><node id='1' uname='n1'/><node id='2' uname='n2'/></nodes><resources>"
    "<primitive id='db' class='ocf' provider='heartbeat' type='Dummy'/>"
    "<primitive id='web' class='ocf' provider='heartbeat' type='Dummy'/></resources>"
    "<constraints><rsc_location id='l' rsc='db' node='n1' score='50'/>"
    "<rsc_colocation id='c' rsc='web' with-rsc='db' score='INFINITY'/>"
    "</constraints></configuration></cib>";

static const char AVOID_N1[] = "return { filter = function(plan, resource, scores)"
                               "  scores:add(plan:node('n1'), -require('roost').INFINITY)"
                               "end }";

#define assert_ok(engine, call)                                                                                        \
    do {                                                                                                               \
        RoostStatus status_ = (call);                                                                                  \
        g_assert_cmpstr(roost_engine_error(engine), ==, "");                                                           \
        g_assert_cmpint(status_, ==, ROOST_OK);                                                                        \
    } while (0)

static inline RoostStatus load_cluster(RoostEngine *engine) {
    return roost_engine_load(engine, CLUSTER, strlen(CLUSTER), "cib.xml");
}

static inline RoostStatus add_policy_text(RoostEngine *engine, const char *text) {
    return roost_engine_add_policy_text(engine, text, strlen(text), "policy.lua");
}

/* Plans, and gives the node of web. */
static inline const char *plan_web(RoostEngine *engine) {
    const RoostPlacement *placements;
    size_t count;
    assert_ok(engine, roost_engine_plan(engine));
    assert_ok(engine, roost_engine_placements(engine, &placements, &count));
    g_assert_cmpuint(count, ==, 2);
    return placements[strcmp(placements[0].resource, "web") == 0 ? 0 : 1].node;
}
