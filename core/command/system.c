/* The module `roost.cli.system`. Its contract is in lua/types/system.lua. */
#include "command.h"

#include <glib.h>
#include <lauxlib.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int check_descriptor(lua_State *L, int index) {
    luaL_Stream *stream = luaL_checkudata(L, index, LUA_FILEHANDLE);
    luaL_argcheck(L, stream->closef != NULL, index, "closed file");
    return fileno(stream->f);
}

static int system_isatty(lua_State *L) {
    lua_pushboolean(L, isatty(check_descriptor(L, 1)));
    return 1;
}

static int system_has_input(lua_State *L) {
    struct pollfd watched = {.fd = check_descriptor(L, 1), .events = POLLIN};
    lua_pushboolean(L, poll(&watched, 1, 0) > 0);
    return 1;
}

static int system_terminal_width(lua_State *L) {
    struct winsize size;
    if (ioctl(check_descriptor(L, 1), TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        luaL_pushfail(L);
    else
        lua_pushinteger(L, size.ws_col);
    return 1;
}

static int system_cpu_count(lua_State *L) {
    lua_pushinteger(L, g_get_num_processors());
    return 1;
}

int roost_open_system(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"isatty", system_isatty},       {"terminal_width", system_terminal_width},
        {"cpu_count", system_cpu_count}, {"fork", roost_fork},
        {"counter", roost_counter},      {"has_input", system_has_input},
        {"getopt", roost_getopt},        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    roost_open_files(L);
    return 1;
}
