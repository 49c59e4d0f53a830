#include "object.h"

#include <string.h>

void roost_register_type(lua_State *L, const RoostType *type) {
    lua_newtable(L);
    lua_newtable(L);
    for (const luaL_Reg *method = type->methods; method->name != NULL; method++) {
        lua_pushcfunction(L, method->func);
        lua_setfield(L, method->name[0] == '_' ? -3 : -2, method->name);
    }
    lua_setfield(L, -2, "__index");
    lua_pushstring(L, type->name);
    lua_setfield(L, -2, "__name");
    lua_pushstring(L, type->name);
    lua_setfield(L, -2, "__metatable");
    lua_rawsetp(L, LUA_REGISTRYINDEX, type);
}

void *roost_new_object(lua_State *L, const RoostType *type, size_t size, int sibling, int kept) {
    const RoostType **header = lua_newuserdatauv(L, sizeof(void *) + size, 1 + kept);
    *header = type;
    lua_rawgetp(L, LUA_REGISTRYINDEX, type);
    lua_setmetatable(L, -2);
    if (sibling != 0) {
        lua_getiuservalue(L, sibling, 1);
        lua_setiuservalue(L, -2, 1);
    }
    return header + 1;
}

RoostNode roost_check_node(lua_State *L, int arg) {
    int top = lua_gettop(L);
    arg = arg < 0 ? top + 1 + arg : arg;
    luaL_argcheck(L, arg <= top, arg, "node expected");
    lua_getiuservalue(L, 1, 1);
    lua_pushvalue(L, arg);
    luaL_argcheck(L, lua_rawget(L, -2) == LUA_TNUMBER, arg, "not a node of this space");
    RoostNode node = (RoostNode)lua_tointeger(L, -1);
    lua_settop(L, top);
    return node;
}

RoostNode roost_opt_node(lua_State *L, int arg) {
    return lua_toboolean(L, arg) ? roost_check_node(L, arg) : ROOST_NO_NODE;
}

int roost_push_node(lua_State *L, RoostNode node) {
    lua_getiuservalue(L, 1, 1);
    lua_rawgeti(L, -1, node + 1);
    lua_remove(L, -2);
    return 1;
}

void *roost_reserve(lua_State *L, int key, size_t size) {
    lua_getiuservalue(L, 1, 1);
    lua_rawgeti(L, -1, key);
    void *buffer = lua_touserdata(L, -1);
    size_t room = lua_rawlen(L, -1);
    if (buffer == NULL || room < size) {
        void *larger = lua_newuserdatauv(L, size, 0);
        buffer = buffer == NULL ? larger : memcpy(larger, buffer, room);
        lua_rawseti(L, -3, key);
    }
    lua_pop(L, 2);
    return buffer;
}

lua_Integer roost_check_list(lua_State *L, int arg, const char *complaint) {
    luaL_checktype(L, arg, LUA_TTABLE);
    lua_Integer count = luaL_len(L, arg);
    if (count == 0) {
        lua_pushnil(L);
        luaL_argcheck(L, !lua_next(L, arg), arg, complaint);
    }
    return count;
}

RoostScore roost_check_score(lua_State *L, int arg) {
    return roost_score_clamp(luaL_checkinteger(L, arg));
}

float roost_check_factor(lua_State *L, int arg) {
    lua_Number factor = luaL_checknumber(L, arg);
    luaL_argcheck(L, factor >= -1 && factor <= 1, arg, "a factor lies between -1 and 1");
    return (float)factor;
}
