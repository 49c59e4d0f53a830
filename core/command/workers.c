/* Worker processes, for a command that has many plans to make. */
#include "command.h"

#include <lauxlib.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* One of Lua's own files, which also owns the process at the other end. */
typedef struct {
    luaL_Stream stream;
    pid_t pid;
} Worker;

static int worker_close(lua_State *L) {
    Worker *worker = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    if (worker->pid > 0) {
        kill(worker->pid, SIGKILL);
        waitpid(worker->pid, NULL, 0);
    }
    return luaL_fileresult(L, fclose(worker->stream.f) == 0, NULL);
}

#define COUNTER_TYPE "roost.Counter"

static atomic_llong *check_counter(lua_State *L) {
    return *(atomic_llong **)luaL_checkudata(L, 1, COUNTER_TYPE);
}

static int counter_next(lua_State *L) {
    lua_pushinteger(L, atomic_fetch_add(check_counter(L), 1) + 1);
    return 1;
}

static int counter_release(lua_State *L) {
    munmap(check_counter(L), sizeof(atomic_llong));
    return 0;
}

int roost_counter(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"__call", counter_next}, {"__gc", counter_release}, {NULL, NULL}};
    void **shared = lua_newuserdatauv(L, sizeof *shared, 0);
    luaL_newmetatable(L, COUNTER_TYPE);
    luaL_setfuncs(L, METHODS, 0);
    *shared = mmap(NULL, sizeof(atomic_llong), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (*shared == MAP_FAILED)
        return luaL_error(L, "not enough memory");
    lua_setmetatable(L, -2);
    return 1;
}

int roost_fork(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_settop(L, 1);
    Worker *worker = lua_newuserdatauv(L, sizeof *worker, 0);
    *worker = (Worker){0};
    luaL_setmetatable(L, LUA_FILEHANDLE);
    int ends[2];
    if (pipe(ends) != 0)
        return luaL_fileresult(L, 0, NULL);

    worker->pid = fork();
    int is_child = worker->pid == 0;
    close(ends[!is_child]);
    worker->stream.f = fdopen(ends[is_child], is_child ? "wb" : "rb");
    if (worker->stream.f != NULL)
        worker->stream.closef = worker_close;
    else
        close(ends[is_child]);
    if (is_child) /* it must not return into its parent's program, nor flush its parent's buffers */
        _exit(worker->stream.f == NULL || lua_pcall(L, 1, 0, 0) != LUA_OK);
    return worker->pid > 0 && worker->stream.f != NULL ? 1 : luaL_fileresult(L, 0, NULL);
}
