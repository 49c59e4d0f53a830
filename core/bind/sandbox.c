/* Calls a Lua function with limits on its time and memory. */
#include <glib.h>
#include <lauxlib.h>

/* The hook looks at the clock this often, and at every call, since one instruction can be slow. */
enum { INSTRUCTIONS_BETWEEN_LOOKS = 100 };

/* Stands in for the state's allocator during the call, which is also how the hook finds it. */
typedef struct {
    lua_Alloc allocate;
    void *allocator;
    lua_Integer spare_bytes;
    gint64 deadline;
    gboolean late, refused;
} Limits;

static void *allocate_within(void *data, void *block, size_t old_size, size_t new_size) {
    Limits *limits = data;
    lua_Integer growth = (lua_Integer)new_size - (block ? (lua_Integer)old_size : 0);
    if (growth > 0 && growth > limits->spare_bytes) {
        limits->refused = TRUE;
        return NULL;
    }
    void *moved = limits->allocate(limits->allocator, block, old_size, new_size);
    if (moved != NULL || new_size == 0)
        limits->spare_bytes -= growth;
    return moved;
}

/* Once time is up every instruction fails, so that no pcall can carry on. */
static void watch_clock(lua_State *L, lua_Debug *event) {
    (void)event;
    void *data;
    if (lua_getallocf(L, &data) != allocate_within)
        return;
    Limits *limits = data;
    if (g_get_monotonic_time() < limits->deadline)
        return;
    limits->late = TRUE;
    lua_sethook(L, watch_clock, LUA_MASKCALL | LUA_MASKCOUNT, 1);
    luaL_error(L, "out of time");
}

enum { SECONDS = 1, BYTES, STRING_METHODS, HANDLER, FUNCTION };

/* Exchanges the methods of all strings with those among the arguments. */
static void swap_string_methods(lua_State *L, int metatable, int key) {
    lua_pushvalue(L, key);
    lua_rawget(L, metatable);
    lua_pushvalue(L, key);
    lua_pushvalue(L, STRING_METHODS);
    lua_rawset(L, metatable);
    lua_replace(L, STRING_METHODS);
}

/* Nothing between the first change to the state and its undoing may raise an error, except inside the pcall. */
static int call_limited(lua_State *L) {
    lua_Number seconds = luaL_checknumber(L, SECONDS);
    luaL_argcheck(L, seconds >= 0 && seconds <= G_MAXINT32, SECONDS, "out of range");
    Limits limits = {
        .spare_bytes = CLAMP(luaL_checkinteger(L, BYTES), 0, LUA_MAXINTEGER / 2),
        .deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC),
    };
    luaL_checktype(L, STRING_METHODS, LUA_TTABLE);
    luaL_checktype(L, HANDLER, LUA_TFUNCTION);
    luaL_checktype(L, FUNCTION, LUA_TFUNCTION);
    lua_settop(L, FUNCTION);
    lua_pushliteral(L, "__index");
    int key = lua_gettop(L), metatable = key + 1;
    if (!lua_getmetatable(L, key))
        return luaL_error(L, "the string library is not open");

    lua_Hook hook = lua_gethook(L);
    int mask = lua_gethookmask(L), count = lua_gethookcount(L);
    swap_string_methods(L, metatable, key);
    limits.allocate = lua_getallocf(L, &limits.allocator);
    lua_setallocf(L, allocate_within, &limits);
    lua_sethook(L, watch_clock, LUA_MASKCALL | LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_LOOKS);

    lua_pushvalue(L, FUNCTION);
    int status = lua_pcall(L, 0, 1, HANDLER);

    lua_sethook(L, hook, mask, count);
    lua_setallocf(L, limits.allocate, limits.allocator);
    swap_string_methods(L, metatable, key);

    gboolean starved = status == LUA_ERRMEM && limits.refused;
    lua_pushstring(L, limits.late ? "time" : starved ? "memory" : status == LUA_OK ? "done" : "error");
    lua_insert(L, -2);
    return 2;
}

void roost_open_sandbox(lua_State *L) {
    lua_pushcfunction(L, call_limited);
    lua_setfield(L, -2, "call_limited");
}
