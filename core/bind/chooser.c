#include "../chooser.h"

#include "object.h"

static const RoostChooser *self(lua_State *L) {
    return roost_check_object(L, 1, &roost_chooser_type);
}

static bool has_key(lua_State *L, int arg, const char *key) {
    lua_getfield(L, arg, key);
    bool on = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return on;
}

/* space:chooser(usable, capacity, keys) -> chooser */
int roost_new_chooser(lua_State *L) {
    RoostSpace *space = roost_check_object(L, 1, &roost_space_type);
    luaL_checktype(L, 4, LUA_TTABLE);
    RoostChooser chooser = {
        .space = space,
        .usable = roost_check_member(L, 2, &roost_set_type, space),
        .capacity = roost_check_member(L, 3, &roost_capacity_type, space),
        .by_room = has_key(L, 4, "room"),
        .by_load = has_key(L, 4, "load"),
        .by_favourite = has_key(L, 4, "favourite"),
    };
    *(RoostChooser *)roost_new_object(L, &roost_chooser_type, sizeof chooser, 1, 2) = chooser;
    for (int kept = 2; kept <= 3; kept++) {
        lua_pushvalue(L, kept);
        lua_setiuservalue(L, -2, kept);
    }
    return 1;
}

/* chooser:best(row, favourite?, among?) -> node? */
static int chooser_best(lua_State *L) {
    const RoostChooser *chooser = self(L);
    RoostRow *row = roost_check_member(L, 2, &roost_row_type, chooser->space);
    const RoostSet *among = lua_isnoneornil(L, 4) ? NULL : roost_check_member(L, 4, &roost_set_type, chooser->space);
    return roost_push_node(L, roost_chooser_best(chooser, row, roost_opt_node(L, 3), among));
}

/* chooser:rank(row, favourite?, from_list?) -> nodes */
static int chooser_rank(lua_State *L) {
    const RoostChooser *chooser = self(L);
    RoostRow *row = roost_check_member(L, 2, &roost_row_type, chooser->space);
    lua_settop(L, 4);
    RoostNode favourite = roost_opt_node(L, 3);
    lua_createtable(L, chooser->space->count, 0); /* first, so that no finalizer runs while the ranking is read */
    const RoostNode *ranking = roost_chooser_rank(chooser, row, favourite, lua_toboolean(L, 4));
    for (int i = 0; i < row->count; i++) {
        roost_push_node(L, ranking[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

/* chooser:ties(row, winner, favourite?) -> { rule = set } */
static int chooser_ties(lua_State *L) {
    static const char *const names[ROOST_RULE_COUNT] = {
        [ROOST_BY_ROOM] = "room", [ROOST_BY_LOAD] = "load",     [ROOST_BY_FAVOURITE] = "favourite",
        [ROOST_BY_NAME] = "name", [ROOST_BY_CIRCLE] = "circle",
    };
    const RoostChooser *chooser = self(L);
    const RoostRow *row = roost_check_member(L, 2, &roost_row_type, chooser->space);
    RoostNode winner = roost_check_node(L, 3);
    RoostNode favourite = roost_opt_node(L, 4);
    RoostSet *losers[ROOST_RULE_COUNT] = {NULL};
    lua_newtable(L);
    for (int i = 0; i < chooser->space->count; i++) {
        if (i == winner || row->scores[i] == ROOST_ABSENT)
            continue;
        RoostRule rule = roost_chooser_rule(chooser, row, favourite, winner, (RoostNode)i);
        if (rule == ROOST_BY_SCORE)
            continue;
        if (losers[rule] == NULL) {
            losers[rule] = roost_push_set(L, chooser->space);
            lua_setfield(L, -2, names[rule]);
        }
        losers[rule]->has[i] = 1;
    }
    return 1;
}

/* chooser:roomiest(row) -> node? */
static int chooser_roomiest(lua_State *L) {
    const RoostChooser *chooser = self(L);
    return roost_push_node(L,
                           roost_chooser_roomiest(chooser, roost_check_member(L, 2, &roost_row_type, chooser->space)));
}

static const luaL_Reg methods[] = {
    {"best", chooser_best}, {"rank", chooser_rank}, {"roomiest", chooser_roomiest},
    {"ties", chooser_ties}, {NULL, NULL},
};

const RoostType roost_chooser_type = {"roost.Chooser", methods};
