#include "../journal.h"
#include "module.h"
#include "object.h"

enum { NODES = 1, OPTIONS, SPACE, DIRECTORY };

/* Enters node `index` in the directory, which also keeps its name alive. Of two equal names, the first is found. */
static RoostText enter_node(lua_State *L, int index) {
    int type = lua_geti(L, NODES, index + 1);
    if (type == LUA_TTABLE)
        lua_getfield(L, -1, "name");
    else
        lua_pushvalue(L, -1);
    luaL_argcheck(L, lua_type(L, -1) == LUA_TSTRING, NODES, "a node is a string, or a table with a name");
    lua_pushvalue(L, -1);
    lua_rawseti(L, DIRECTORY, -(ROOST_MOST_NODES + index));
    RoostText name = {0};
    name.text = lua_tolstring(L, -1, &name.size);
    lua_pushvalue(L, -1);
    if (lua_rawget(L, DIRECTORY) == LUA_TNIL) {
        lua_pushvalue(L, -2);
        lua_pushinteger(L, index);
        lua_rawset(L, DIRECTORY);
    }
    lua_pop(L, 2);
    lua_pushvalue(L, -1);
    lua_rawseti(L, DIRECTORY, index + 1);
    lua_pushinteger(L, index);
    lua_rawset(L, DIRECTORY);
    return name;
}

/* The name of node `index` without control characters. The directory keeps that alive too, if it is another. */
static RoostText enter_label(lua_State *L, int index, RoostText name) {
    int top = lua_gettop(L);
    lua_rawgeti(L, DIRECTORY, -(ROOST_MOST_NODES + index));
    roost_push_printable(L, -1);
    RoostText label = {0};
    label.text = lua_tolstring(L, -1, &label.size);
    if (label.text != name.text)
        lua_rawseti(L, DIRECTORY, -(2 * ROOST_MOST_NODES + index));
    lua_settop(L, top);
    return label;
}

static void read_options(lua_State *L, RoostSpace *space) {
    space->hashed = lua_getfield(L, OPTIONS, "hashes") != LUA_TNIL && lua_toboolean(L, -1);
    for (int i = 0; space->hashed && i < space->count; i++) {
        lua_geti(L, -1, i + 1);
        luaL_argcheck(L, lua_isinteger(L, -1), OPTIONS, "each node needs an integer in hashes");
        space->hashes[i] = (uint32_t)lua_tointeger(L, -1);
        lua_pop(L, 1);
    }
    lua_getfield(L, OPTIONS, "journal");
    if (lua_toboolean(L, -1)) {
        space->journal = lua_newuserdatauv(L, sizeof(RoostJournal), 0);
        *space->journal = (RoostJournal){0};
        lua_rawseti(L, DIRECTORY, ROOST_KEPT_JOURNAL);
        lua_newtable(L);
        lua_rawseti(L, DIRECTORY, ROOST_KEPT_CAUSES);
    }
}

/* core.space(nodes, options?) -> space */
static int space_new(lua_State *L) {
    luaL_checktype(L, NODES, LUA_TTABLE);
    lua_settop(L, OPTIONS);
    lua_Integer count = roost_check_list(L, NODES, "a list of nodes is wanted");
    luaL_argcheck(L, count >= 0 && count <= ROOST_MOST_NODES, NODES, "too many nodes");
    void *memory = roost_new_object(L, &roost_space_type, roost_space_size((int)count), 0, 0);
    RoostSpace *space = roost_space_init(memory, (int)count);
    lua_createtable(L, space->count, 3 * space->count + 4);
    lua_pushvalue(L, DIRECTORY);
    lua_setiuservalue(L, SPACE, 1);
    lua_pushvalue(L, SPACE);
    lua_rawseti(L, DIRECTORY, ROOST_KEPT_SPACE);
    for (int i = 0; i < space->count; i++) {
        space->names[i] = enter_node(L, i);
        space->labels[i] = enter_label(L, i, space->names[i]);
    }
    if (!lua_isnil(L, OPTIONS)) {
        luaL_checktype(L, OPTIONS, LUA_TTABLE);
        read_options(L, space);
    }
    lua_settop(L, SPACE);
    return 1;
}

static const luaL_Reg methods[] = {
    {"row", roost_new_row},
    {"set", roost_new_set},
    {"partition", roost_new_partition},
    {"capacity", roost_new_capacity},
    {"chooser", roost_new_chooser},
    {"causes", roost_space_causes},
    {NULL, NULL},
};

const RoostType roost_space_type = {"roost.Space", methods};

void roost_open_space(lua_State *L) {
    roost_register_type(L, &roost_space_type);
    roost_register_type(L, &roost_row_type);
    roost_register_type(L, &roost_set_type);
    roost_register_type(L, &roost_partition_type);
    roost_register_type(L, &roost_capacity_type);
    roost_register_type(L, &roost_chooser_type);
    lua_pushcfunction(L, space_new);
    lua_setfield(L, -2, "space");
}
