#include "../capacity.h"

#include <string.h>

#include "object.h"

enum { NAMES = 2 }; /* the user value that lists the dimensions */

static RoostCapacity *self(lua_State *L) {
    return roost_check_object(L, 1, &roost_capacity_type);
}

/* space:capacity(dimensions) -> capacity */
int roost_new_capacity(lua_State *L) {
    RoostSpace *space = roost_check_object(L, 1, &roost_space_type);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_Integer count = luaL_len(L, 2);
    luaL_argcheck(L, count >= 0 && count <= ROOST_MOST_DIMENSIONS, 2, "too many dimensions");
    size_t size = roost_capacity_size(space, (int)count);
    roost_capacity_init(roost_new_object(L, &roost_capacity_type, size, 1, 1), space, (int)count);
    lua_createtable(L, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        luaL_argcheck(L, lua_geti(L, 2, i) == LUA_TSTRING, 2, "a dimension is named by a string");
        lua_rawseti(L, -2, i);
    }
    lua_setiuservalue(L, -2, NAMES);
    return 1;
}

/* Reads one dimension from the table of amounts at `arg`. Returns whether it is there. */
static bool read_amount(lua_State *L, int arg, int dimension, int64_t *amount) {
    lua_getiuservalue(L, 1, NAMES);
    lua_rawgeti(L, -1, dimension + 1);
    bool present = lua_gettable(L, arg) != LUA_TNIL;
    luaL_argcheck(L, !present || lua_isinteger(L, -1), arg, "an amount is an integer");
    *amount = lua_tointeger(L, -1);
    lua_pop(L, 2);
    return present;
}

/* A sum stops at the least or the greatest integer. */
static int change(lua_State *L, int64_t sign, int load) {
    RoostCapacity *capacity = self(L);
    RoostNode node = roost_check_node(L, 2);
    luaL_checktype(L, 3, LUA_TTABLE);
    int64_t *left = roost_capacity_left(capacity, node);
    for (int i = 0; i < capacity->dimensions; i++) {
        int64_t amount = 0;
        read_amount(L, 3, i, &amount);
        if (sign > 0 ? __builtin_add_overflow(left[i], amount, &left[i])
                     : __builtin_sub_overflow(left[i], amount, &left[i]))
            left[i] = (sign > 0) == (amount > 0) ? INT64_MAX : INT64_MIN;
    }
    *roost_capacity_load(capacity, node) += load;
    return 0;
}

static int capacity_grow(lua_State *L) {
    return change(L, 1, 0);
}
static int capacity_take(lua_State *L) {
    return change(L, -1, 1);
}
static int capacity_give(lua_State *L) {
    return change(L, 1, -1);
}

static int capacity_load(lua_State *L) {
    const RoostCapacity *capacity = self(L);
    lua_pushinteger(L, *roost_capacity_load(capacity, roost_check_node(L, 2)));
    return 1;
}

static int capacity_left(lua_State *L) {
    const RoostCapacity *capacity = self(L);
    const int64_t *left = roost_capacity_left(capacity, roost_check_node(L, 2));
    lua_getiuservalue(L, 1, NAMES);
    lua_createtable(L, 0, capacity->dimensions);
    for (int i = 0; i < capacity->dimensions; i++) {
        lua_rawgeti(L, -2, i + 1);
        lua_pushinteger(L, left[i]);
        lua_rawset(L, -3);
    }
    return 1;
}

static int capacity_fitting(lua_State *L) {
    const RoostCapacity *capacity = self(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    RoostSet *nodes = roost_push_set(L, capacity->space);
    memset(nodes->has, 1, (size_t)capacity->space->count);
    for (int i = 0; i < capacity->dimensions; i++) {
        int64_t needed = 0;
        if (read_amount(L, 2, i, &needed))
            roost_capacity_keep_fitting(capacity, i, needed, nodes);
    }
    return 1;
}

static int capacity_fits(lua_State *L) {
    const RoostCapacity *capacity = self(L);
    const int64_t *left = roost_capacity_left(capacity, roost_check_node(L, 2));
    luaL_checktype(L, 3, LUA_TTABLE);
    bool fits = true;
    for (int i = 0; fits && i < capacity->dimensions; i++) {
        int64_t needed = 0;
        fits = !read_amount(L, 3, i, &needed) || left[i] >= needed;
    }
    lua_pushboolean(L, fits);
    return 1;
}

static const luaL_Reg methods[] = {
    {"grow", capacity_grow}, {"take", capacity_take}, {"give", capacity_give},       {"load", capacity_load},
    {"left", capacity_left}, {"fits", capacity_fits}, {"fitting", capacity_fitting}, {NULL, NULL},
};

const RoostType roost_capacity_type = {"roost.Capacity", methods};
