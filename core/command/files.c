/* What the command does with files and folders, and Lua's own libraries cannot. */
#include "command.h"

#include <dirent.h>
#include <lauxlib.h>
#include <sys/stat.h>

#define FOLDER_TYPE "roost.Folder"

static int system_stat(lua_State *L) {
    struct stat status;
    if (stat(luaL_checkstring(L, 1), &status) != 0)
        return luaL_fileresult(L, 0, NULL);
    lua_createtable(L, 0, 2);
    lua_pushstring(L, S_ISREG(status.st_mode) ? "file" : S_ISDIR(status.st_mode) ? "directory" : "other");
    lua_setfield(L, -2, "kind");
    lua_pushfstring(L, "%I:%I", (lua_Integer)status.st_dev, (lua_Integer)status.st_ino);
    lua_setfield(L, -2, "identity");
    return 1;
}

static int folder_release(lua_State *L) {
    DIR **folder = luaL_checkudata(L, 1, FOLDER_TYPE);
    if (*folder != NULL)
        closedir(*folder);
    *folder = NULL;
    return 0;
}

static int system_list_directory(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    DIR **folder = lua_newuserdatauv(L, sizeof(DIR *), 0);
    *folder = NULL;
    luaL_setmetatable(L, FOLDER_TYPE);
    lua_toclose(L, -1);
    *folder = opendir(path);
    if (*folder == NULL)
        return luaL_fileresult(L, 0, NULL);
    lua_newtable(L);
    lua_Integer count = 0;
    for (const struct dirent *entry; (entry = readdir(*folder)) != NULL;) {
        if (entry->d_name[0] == '.')
            continue;
        lua_pushstring(L, entry->d_name);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

void roost_open_files(lua_State *L) {
    static const luaL_Reg folder_methods[] = {{"__gc", folder_release}, {"__close", folder_release}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"stat", system_stat},
        {"list_directory", system_list_directory},
        {"write_file", roost_write_file},
        {NULL, NULL},
    };
    luaL_newmetatable(L, FOLDER_TYPE);
    luaL_setfuncs(L, folder_methods, 0);
    lua_pop(L, 1);
    luaL_setfuncs(L, functions, 0);
}
