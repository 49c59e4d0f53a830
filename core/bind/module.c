#include "module.h"

#include <lauxlib.h>

int luaopen_roost_core(lua_State *L) {
    luaL_checkversion(L);
    lua_newtable(L);
    lua_pushliteral(L, ROOST_VERSION);
    lua_setfield(L, -2, "version");
    roost_open_score(L);
    roost_open_space(L);
    roost_open_text(L);
    roost_open_printable(L);
    roost_open_stream(L);
    roost_open_members(L);
    roost_open_xml(L);
    roost_open_json(L);
    roost_open_sandbox(L);
    return 1;
}
