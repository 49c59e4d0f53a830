/* What the command does with files and folders, and Lua's own libraries cannot. */
#include "command.h"

#include <dirent.h>
#include <glib.h>
#include <lauxlib.h>
#include <stdlib.h>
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

static int write_in_place(lua_State *L, const char *path, const char *text, size_t size) {
    FILE *file = fopen(path, "wb");
    gboolean written = file != NULL && fwrite(text, 1, size, file) == size;
    return luaL_fileresult(L, file != NULL && fclose(file) == 0 && written, NULL);
}

static int write_and_rename(lua_State *L, const char *path, const char *text, size_t size, int mode) {
    GError *error = NULL;
    if (g_file_set_contents_full(path, text, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, mode, &error))
        return luaL_fileresult(L, 1, NULL);
    char message[256];
    const char *reason = g_strrstr(error->message, ": "); /* what comes before it names the temporary file */
    g_strlcpy(message, reason ? reason + 2 : error->message, sizeof message);
    g_error_free(error);
    luaL_pushfail(L);
    lua_pushstring(L, message);
    return 2;
}

/* Only a plain file is ever replaced: never a link to it, a device or a pipe. */
static int system_write_file(lua_State *L) {
    size_t size;
    const char *path = luaL_checkstring(L, 1), *text = luaL_checklstring(L, 2, &size);
    struct stat status;
    if (lstat(path, &status) != 0)
        return write_and_rename(L, path, text, size, 0666);
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_in_place(L, path, text, size);
    char resolved[PATH_MAX];
    if (realpath(path, resolved) == NULL)
        return luaL_fileresult(L, 0, NULL);
    return write_and_rename(L, resolved, text, size, (int)(status.st_mode & 0777));
}

void roost_open_files(lua_State *L) {
    static const luaL_Reg folder_methods[] = {{"__gc", folder_release}, {"__close", folder_release}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"stat", system_stat},
        {"list_directory", system_list_directory},
        {"write_file", system_write_file},
        {NULL, NULL},
    };
    luaL_newmetatable(L, FOLDER_TYPE);
    luaL_setfuncs(L, folder_methods, 0);
    lua_pop(L, 1);
    luaL_setfuncs(L, functions, 0);
}
