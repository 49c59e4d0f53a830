#include <string.h>

#include "object.h"

static RoostSet *self(lua_State *L) {
    return roost_check_object(L, 1, &roost_set_type);
}

RoostSet *roost_push_set(lua_State *L, RoostSpace *space) {
    return roost_set_init(roost_new_object(L, &roost_set_type, roost_set_size(space), 1, 0), space);
}

/* space:set(nodes?) -> set */
int roost_new_set(lua_State *L) {
    RoostSpace *space = roost_check_object(L, 1, &roost_space_type);
    lua_settop(L, 2);
    luaL_argexpected(L, lua_isnil(L, 2) || lua_istable(L, 2), 2, "table");
    lua_Integer count = lua_isnil(L, 2) ? 0 : roost_check_list(L, 2, "a list of nodes is wanted, as in { node }");
    RoostSet *set = roost_push_set(L, space);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(L, 2, i);
        set->has[roost_check_node(L, -1)] = 1;
        lua_pop(L, 1);
    }
    return 1;
}

static int set_has(lua_State *L) {
    const RoostSet *set = self(L);
    lua_pushboolean(L, set->has[roost_check_node(L, 2)]);
    return 1;
}

static int set_add(lua_State *L) {
    RoostSet *set = self(L);
    set->has[roost_check_node(L, 2)] = 1;
    return 0;
}

static int set_remove(lua_State *L) {
    RoostSet *set = self(L);
    set->has[roost_check_node(L, 2)] = 0;
    return 0;
}

static int set_count(lua_State *L) {
    lua_pushinteger(L, roost_set_count(self(L)));
    return 1;
}

static int set_nodes(lua_State *L) {
    const RoostSet *set = self(L);
    lua_createtable(L, roost_set_count(set), 0);
    for (int i = 0, listed = 0; i < set->space->count; i++) {
        if (set->has[i]) {
            roost_push_node(L, (RoostNode)i);
            lua_rawseti(L, -2, ++listed);
        }
    }
    return 1;
}

static int set_copy(lua_State *L) {
    const RoostSet *set = self(L);
    memcpy(roost_push_set(L, set->space), set, roost_set_size(set->space));
    return 1;
}

/* The three arguments say what becomes of a node that is in the first set only, in both, and in the second only. */
static inline int combine(lua_State *L, uint8_t first, uint8_t both, uint8_t second) {
    const RoostSet *a = self(L);
    const RoostSet *b = roost_check_member(L, 2, &roost_set_type, a->space);
    uint8_t *restrict has = roost_push_set(L, a->space)->has;
    for (int i = 0, count = a->space->count; i < count; i++)
        has[i] = (first & a->has[i] & ~b->has[i]) | (both & a->has[i] & b->has[i]) | (second & ~a->has[i] & b->has[i]);
    return 1;
}

static int set_intersection(lua_State *L) {
    return combine(L, 0, 1, 0);
}
static int set_union(lua_State *L) {
    return combine(L, 1, 1, 1);
}
static int set_difference(lua_State *L) {
    return combine(L, 1, 0, 0);
}

static const luaL_Reg methods[] = {
    {"has", set_has},          {"add", set_add},   {"remove", set_remove}, {"count", set_count},
    {"nodes", set_nodes},      {"copy", set_copy}, {"__bor", set_union},   {"__band", set_intersection},
    {"__sub", set_difference}, {NULL, NULL},
};

const RoostType roost_set_type = {"roost.Set", methods};
