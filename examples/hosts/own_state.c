/* A host that has a Lua state already, and opens Roost's modules in it.
 *
 *     cc own_state.c $(pkg-config --cflags --libs roost lua5.4) -o own_state
 */
#include <lauxlib.h>
#include <lualib.h>
#include <roost.h>

static const char SCRIPT[] = "local cluster = require('roost').cluster({ nodes = { 'n1' }, resources = { 'web' } })\n"
                             "print('web runs on ' .. cluster:plan():node_of('web').name)";

int main(void) {
    lua_State *L = luaL_newstate();
    if (L == NULL)
        return 1;
    luaL_openlibs(L);
    roost_preload(L);
    int failed = luaL_dostring(L, SCRIPT);
    if (failed)
        fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failed;
}
