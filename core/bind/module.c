#include "module.h"

#include <lauxlib.h>

int luaopen_roost_core(lua_State *L) {
    luaL_checkversion(L);
    lua_newtable(L);
    roost_open_score(L);
    roost_open_space(L);
    roost_open_text(L);
    roost_open_stream(L);
    roost_open_xml(L);
    roost_open_system(L);
    roost_open_sandbox(L);
    roost_open_workers(L);
    return 1;
}
