/* Runs the Lua module that $ROOST_FUZZ_TARGET names under libFuzzer. It returns a table with `run(input)`, whose
 * errors are findings, and perhaps `mutate(input, seed)`, which knows the input's structure. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "bind/module.h"

enum { TARGET = 1, TRACEBACK = 2, COUNTER_BITS = 16 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* The interpreter's branches say little about the scripts that it runs, so their lines are counted too. */
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t line_counters[1 << COUNTER_BITS];
static lua_State *lua;

static void count_line(lua_State *L, lua_Debug *event) {
    lua_getinfo(L, "S", event);
    uint32_t hash = (uint32_t)event->srclen;
    hash = hash * 1021 + (uint32_t)event->lastlinedefined;
    hash = hash * 1021 + (uint32_t)event->currentline;
    uint8_t *counter = &line_counters[hash * 2654435761U >> (32 - COUNTER_BITS)];
    *counter += *counter < UINT8_MAX;
}

static int add_traceback(lua_State *L) {
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

static void call(int arguments, int handler) {
    if (lua_pcall(lua, arguments, 1, handler) != LUA_OK) {
        (void)fprintf(stderr, "%s\n", lua_tostring(lua, -1));
        abort();
    }
}

static void close_lua(void) {
    lua_close(lua); /* so that what is left over is a leak */
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    lua = luaL_newstate();
    luaL_openlibs(lua);
    luaL_requiref(lua, "roost.core", luaopen_roost_core, 0);
    lua_settop(lua, 0);
    lua_getglobal(lua, "require");
    lua_pushstring(lua, getenv("ROOST_FUZZ_TARGET"));
    call(1, 0);
    lua_pushcfunction(lua, add_traceback);
    return atexit(close_lua);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    lua_getfield(lua, TARGET, "run");
    lua_pushlstring(lua, (const char *)data, size);
    lua_sethook(lua, count_line, LUA_MASKLINE, 0);
    call(1, TRACEBACK);
    lua_sethook(lua, NULL, 0, 0);
    lua_settop(lua, TRACEBACK);
    return 0;
}

/* Changes to single bytes mostly break the syntax, so they get only one turn in four. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    if (lua_getfield(lua, TARGET, "mutate") == LUA_TNIL || seed % 4 == 0) {
        size = LLVMFuzzerMutate(data, size, capacity);
    } else {
        lua_pushlstring(lua, (const char *)data, size);
        lua_pushinteger(lua, seed);
        call(2, TRACEBACK);
        const char *mutant = lua_tolstring(lua, -1, &size);
        size = size < capacity ? size : capacity;
        memcpy(data, mutant, size);
    }
    lua_settop(lua, TRACEBACK);
    return size;
}
