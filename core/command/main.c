/* The roost command: starts Lua and steps aside for scripts/cli/init.lua. */
#include "command.h"
#include "pool.h"
#include "roost.h"

#include <errno.h>
#include <lauxlib.h>
#include <lualib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_OUTPUT = 3, STATUS_INTERNAL = 70 };

/* The collector waits until the heap has doubled. With this much in it that is never touched, and so never resident,
 * most runs end before the first collection. */
enum { BALLAST = 24 << 20 };

static int run(lua_State *L) {
    char **argv = lua_touserdata(L, 1);
    lua_newuserdatauv(L, BALLAST, 0);
    lua_gc(L, LUA_GCCOLLECT);
    luaL_openlibs(L);
    roost_preload(L);
    luaL_requiref(L, "roost.cli.system", roost_open_system, 0);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "roost.cli");
    lua_call(L, 1, 1);
    lua_getfield(L, -1, "main");
    lua_newtable(L);
    for (int i = 1; argv[i] != NULL; i++) {
        lua_pushstring(L, argv[i]);
        lua_rawseti(L, -2, i);
    }
    lua_call(L, 1, 1);
    return 1;
}

static int fail(int status, const char *what, const char *why) {
    fprintf(stderr, "roost: %s: %s\n", what, why);
    return status;
}

/* The state is never closed: the system takes the memory back faster. */
int main(int argc, char **argv) {
    (void)argc;
    signal(SIGPIPE, SIG_DFL); /* a closed pipe ends the run quietly, whatever the parent had set */
    signal(SIGXFSZ, SIG_IGN); /* a file past its size limit is an error like a full disk */

    static char buffer[1 << 16];
    if (!isatty(STDOUT_FILENO))
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);

    static lua_State *L;
    static RoostPool pool;
    L = lua_newstate(roost_pool, &pool);
    if (L == NULL)
        return fail(STATUS_INTERNAL, "cannot start", strerror(ENOMEM));
    lua_pushcfunction(L, run);
    lua_pushlightuserdata(L, argv);
    if (lua_pcall(L, 1, 1, 0) != LUA_OK)
        return fail(STATUS_INTERNAL, "cannot go on", lua_tostring(L, -1));

    int flushed = fflush(stdout) == 0;
    if (!flushed || ferror(stdout))
        return fail(STATUS_OUTPUT, "standard output", flushed ? "not all could be written" : strerror(errno));
    return (int)lua_tointeger(L, -1);
}
