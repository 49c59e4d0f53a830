#include "roost.h"
#include "scripts.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

int luaopen_roost_core(lua_State *L);

static int load_script(lua_State *L) {
    const RoostScript *script = &roost_scripts[lua_tointeger(L, lua_upvalueindex(1))];
    if (luaL_loadbufferx(L, script->bytecode, script->size, script->name, "b") != LUA_OK)
        return lua_error(L);
    lua_pushstring(L, script->name);
    lua_call(L, 1, 1);
    return 1;
}

static int compare_name(const void *name, const void *script) {
    return strcmp(name, ((const RoostScript *)script)->name);
}

/* The __index of package.preload. A run needs few of the scripts, so a loader is made only when it is asked for. */
static int find_script(lua_State *L) {
    if (lua_type(L, 2) != LUA_TSTRING)
        return 0;
    const RoostScript *script =
        bsearch(lua_tostring(L, 2), roost_scripts, roost_script_count, sizeof *script, compare_name);
    if (script == NULL)
        return 0;
    lua_pushinteger(L, script - roost_scripts);
    lua_pushcclosure(L, load_script, 1);
    return 1;
}

int roost_preload(lua_State *L) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, luaopen_roost_core);
    lua_setfield(L, -2, "roost.core");
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, find_script);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
    return 0;
}
