#include "roost.h"
#include "scripts.h"

#include <lauxlib.h>

int luaopen_roost_core(lua_State *L);

static int load_script(lua_State *L) {
    const RoostScript *script = &roost_scripts[lua_tointeger(L, lua_upvalueindex(1))];
    if (luaL_loadbufferx(L, script->bytecode, script->size, script->name, "b") != LUA_OK)
        return lua_error(L);
    lua_pushstring(L, script->name);
    lua_call(L, 1, 1);
    return 1;
}

int roost_preload(lua_State *L) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, luaopen_roost_core);
    lua_setfield(L, -2, "roost.core");
    for (int i = 0; roost_scripts[i].name != NULL; i++) {
        lua_pushinteger(L, i);
        lua_pushcclosure(L, load_script, 1);
        lua_setfield(L, -2, roost_scripts[i].name);
    }
    lua_pop(L, 1);
    return 0;
}
