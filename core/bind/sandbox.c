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
    lua_Hook hook; /* the state's own, with its mask and count */
    int mask, count;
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

/* Exchanges the methods of all strings with the table at the index `methods`. */
static void swap_string_methods(lua_State *L, int metatable, int key, int methods) {
    lua_pushvalue(L, key);
    lua_rawget(L, metatable);
    lua_pushvalue(L, key);
    lua_pushvalue(L, methods);
    lua_rawset(L, metatable);
    lua_replace(L, methods);
}

static void impose(lua_State *L, Limits *limits) {
    lua_setallocf(L, allocate_within, limits);
    lua_sethook(L, watch_clock, LUA_MASKCALL | LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_LOOKS);
}

static void lift(lua_State *L, const Limits *limits) {
    lua_sethook(L, limits->hook, limits->mask, limits->count);
    lua_setallocf(L, limits->allocate, limits->allocator);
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

    limits.hook = lua_gethook(L);
    limits.mask = lua_gethookmask(L);
    limits.count = lua_gethookcount(L);
    limits.allocate = lua_getallocf(L, &limits.allocator);
    swap_string_methods(L, metatable, key, STRING_METHODS);
    impose(L, &limits);

    lua_pushvalue(L, FUNCTION);
    int status = lua_pcall(L, 0, 1, HANDLER);

    lift(L, &limits);
    swap_string_methods(L, metatable, key, STRING_METHODS);

    gboolean starved = status == LUA_ERRMEM && limits.refused;
    lua_pushstring(L, limits.late ? "time" : starved ? "memory" : status == LUA_OK ? "done" : "error");
    lua_insert(L, -2);
    return 2;
}

/* From within call_limited: a protected call for which the limits are lifted, and the clock stands still. */
static int call_unlimited(lua_State *L) {
    enum { METATABLE = 1, KEY, METHODS, CALLED };
    void *data;
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    if (lua_getallocf(L, &data) != allocate_within)
        return luaL_error(L, "there are no limits to lift");
    Limits *limits = data;
    lua_pushliteral(L, "__index");
    lua_getmetatable(L, -1);
    lua_insert(L, METATABLE);
    lua_insert(L, KEY);

    gint64 start = g_get_monotonic_time();
    swap_string_methods(L, METATABLE, KEY, METHODS);
    lift(L, limits);
    int status = lua_pcall(L, lua_gettop(L) - CALLED, 1, 0);
    impose(L, limits);
    swap_string_methods(L, METATABLE, KEY, METHODS);
    limits->deadline += g_get_monotonic_time() - start;

    lua_pushboolean(L, status == LUA_OK);
    lua_insert(L, -2);
    return 2;
}

void roost_open_sandbox(lua_State *L) {
    lua_pushcfunction(L, call_unlimited);
    lua_setfield(L, -2, "call_unlimited");
    lua_pushcfunction(L, call_limited);
    lua_setfield(L, -2, "call_limited");
}
