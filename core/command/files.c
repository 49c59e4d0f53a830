/* What the command does with files, and Lua's own libraries cannot. */
#include "command.h"

#include <lauxlib.h>
#include <sys/stat.h>

static const char *kind_of(mode_t mode) {
    if (S_ISREG(mode))
        return "file";
    return S_ISDIR(mode) ? "directory" : "other";
}

static int system_stat(lua_State *L) {
    struct stat status;
    if (stat(luaL_checkstring(L, 1), &status) != 0)
        return luaL_fileresult(L, 0, NULL);
    lua_createtable(L, 0, 2);
    lua_pushstring(L, kind_of(status.st_mode));
    lua_setfield(L, -2, "kind");
    lua_pushfstring(L, "%I:%I", (lua_Integer)status.st_dev, (lua_Integer)status.st_ino);
    lua_setfield(L, -2, "identity");
    return 1;
}

void roost_open_files(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"stat", system_stat},
        {"write_file", roost_write_file},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
