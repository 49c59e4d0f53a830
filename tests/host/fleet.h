/* The fleet of the warm engine's tests. With the update, n1 is lost, and "high" puts out "low". */
#include "cluster.h"

static const char FLEET[] = "{\"nodes\": [{\"name\": \"n1\", \"capacity\": {\"cpu\": 2}, \"weight\": 0.5},"
                            "  {\"name\": \"n2\", \"capacity\": {\"cpu\": 2}}],"
                            "\"resources\": [{\"id\": \"low\", \"needs\": {\"cpu\": 2}, \"running\": \"n2\"},"
                            "  {\"group\": \"g\", \"members\": [\"a\"], \"running\": \"n1\"}]}";

static const char UPDATE[] = "{\"nodes\": [{\"name\": \"n1\", \"state\": \"lost\", \"weight\": 1.5}],"
                             "\"resources\": [{\"id\": \"high\", \"needs\": {\"cpu\": 1}, \"priority\": 1}],"
                             "\"constraints\": [{\"ban\": \"high\", \"node\": \"n1\"}]}";

static const char CHANGES[] =
    "{\"changes\":[{\"change\":\"stop\",\"from\":\"n2\",\"id\":\"low\","
    "\"reason\":\"it makes way for high, of higher priority, and no node that is open to it has room\"},"
    "{\"change\":\"move\",\"from\":\"n1\",\"id\":\"a\",\"reason\":\"n1 is lost\",\"to\":\"n2\"},"
    "{\"change\":\"start\",\"id\":\"high\",\"reason\":\"it takes the place of low, of lower priority\",\"to\":\"n2\"}],"
    "\"waiting\":[{\"id\":\"low\","
    "\"reason\":\"it makes way for high, of higher priority, and no node that is open to it has room\"}]}";

static inline void warm_up(RoostEngine *engine) {
    assert_ok(engine, roost_engine_set(engine, "profile", "simple"));
    assert_ok(engine, roost_engine_load(engine, FLEET, strlen(FLEET), "fleet.json"));
    assert_ok(engine, roost_engine_plan(engine));
}

static inline RoostStatus update_fleet(RoostEngine *engine) {
    return roost_engine_update(engine, UPDATE, strlen(UPDATE));
}

static inline const char *document(RoostEngine *engine, const char *what) {
    const char *json;
    assert_ok(engine, roost_engine_json(engine, what, &json));
    return json;
}
