#include "stream.h"

#include <errno.h>
#include <glib.h>
#include <lauxlib.h>
#include <string.h>

#include "module.h"

#define OPENED_FILES "roost.opened_files"
#define STREAM_TYPE "roost.Stream"

static int push_failure(lua_State *L, const char *message) {
    luaL_pushfail(L);
    lua_pushstring(L, message);
    return 2;
}

static RoostStream **push_box(lua_State *L) {
    RoostStream **box = lua_newuserdatauv(L, sizeof(RoostStream *), 1);
    *box = NULL;
    luaL_setmetatable(L, STREAM_TYPE);
    return box;
}

static size_t opt_limit(lua_State *L, int index) {
    lua_Integer limit = luaL_optinteger(L, index, LUA_MAXINTEGER);
    luaL_argcheck(L, limit >= 0, index, "negative size");
    return (size_t)MIN((lua_Unsigned)limit, SIZE_MAX);
}

static void push_stream_over(lua_State *L, int index, size_t limit) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, index, &size);
    RoostStream **box = push_box(L);
    lua_pushvalue(L, index);
    lua_setiuservalue(L, -2, 1); /* the stream borrows the string */
    *box = roost_stream_over(bytes, size, limit);
    if (*box == NULL)
        luaL_error(L, "not enough memory");
}

RoostStream **roost_check_stream_box(lua_State *L, int index) {
    RoostStream **box = luaL_checkudata(L, index, STREAM_TYPE);
    luaL_argcheck(L, *box != NULL, index, "closed stream");
    return box;
}

static RoostStream *check_open(lua_State *L, int index) {
    return *roost_check_stream_box(L, index);
}

RoostStream *roost_check_stream(lua_State *L, int index) {
    if (lua_type(L, index) == LUA_TSTRING) {
        push_stream_over(L, index, SIZE_MAX);
        lua_replace(L, index);
    }
    return check_open(L, index);
}

/* core.opened_files() -> paths */
static int opened_files(lua_State *L) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, OPENED_FILES);
    return 1;
}

static void note_opened(lua_State *L, const char *path) {
    if (lua_getfield(L, LUA_REGISTRYINDEX, OPENED_FILES) == LUA_TTABLE) {
        lua_pushstring(L, path != NULL ? path : "/dev/stdin");
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
    lua_pop(L, 1);
}

/* core.count_as_opened(path) */
static int count_as_opened(lua_State *L) {
    note_opened(L, luaL_checkstring(L, 1));
    return 0;
}

/* core.open_stream(path?, limit?, decompressed_limit?) -> stream | fail, message */
static int open_stream(lua_State *L) {
    size_t size = 0, limit = opt_limit(L, 2), decompressed_limit = MIN(limit, opt_limit(L, 3));
    const char *path = luaL_optlstring(L, 1, NULL, &size);
    luaL_argcheck(L, path == NULL || strlen(path) == size, 1, "path with a zero byte");
    note_opened(L, path);
    RoostStream **box = push_box(L);
    *box = roost_stream_open(path, limit);
    if (*box == NULL)
        return push_failure(L, g_strerror(errno));
    roost_stream_limit_decompressed(*box, decompressed_limit);
    return 1;
}

/* core.string_stream(bytes, limit?) -> stream */
static int string_stream(lua_State *L) {
    push_stream_over(L, 1, opt_limit(L, 2));
    return 1;
}

/* stream:peek(size?) -> bytes | fail, message */
static int stream_peek(lua_State *L) {
    RoostStream *stream = check_open(L, 1);
    size_t wanted = opt_limit(L, 2), size = 0;
    const char *bytes = roost_stream_peek(stream, &size);
    if (roost_stream_error(stream) != NULL)
        return push_failure(L, roost_stream_error(stream));
    lua_pushlstring(L, bytes, MIN(size, wanted));
    return 1;
}

/* stream:read(size?) -> bytes | fail, message */
static int stream_read(lua_State *L) {
    size_t wanted = opt_limit(L, 2), size = 0;
    check_open(L, 1);
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    do {
        char *room = luaL_prepbuffsize(&buffer, BUFSIZ); /* may run a finalizer that closes the stream */
        RoostStream *stream = check_open(L, 1);
        const char *bytes = roost_stream_peek(stream, &size);
        if (roost_stream_error(stream) != NULL)
            return push_failure(L, roost_stream_error(stream));
        size = MIN(MIN(size, BUFSIZ), wanted);
        memcpy(room, bytes, size);
        luaL_addsize(&buffer, size);
        roost_stream_skip(stream, size);
        wanted -= size;
    } while (size > 0);
    luaL_pushresult(&buffer);
    return 1;
}

/* __gc and __close; harmless when run twice */
static int stream_close(lua_State *L) {
    RoostStream **box = luaL_checkudata(L, 1, STREAM_TYPE);
    g_clear_pointer(box, roost_stream_free);
    return 0;
}

/* core.from_utf16(bytes) -> text | fail */
static int from_utf16(lua_State *L) {
    size_t size = 0;
    char *bytes = (char *)luaL_checklstring(L, 1, &size);
    size_t capacity = size / 2 * 3, room = capacity;
    luaL_Buffer buffer;
    char *out = luaL_buffinitsize(L, &buffer, capacity);
    GIConv converter = g_iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return luaL_error(L, "the system cannot convert from UTF-16");
    g_iconv(converter, &bytes, &size, &out, &room);
    g_iconv_close(converter);
    if (size > 0)
        luaL_pushfail(L);
    else
        luaL_pushresultsize(&buffer, capacity - room);
    return 1;
}

void roost_open_stream(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"peek", stream_peek}, {"read", stream_read}, {NULL, NULL}};
    static const luaL_Reg EVENTS[] = {{"__gc", stream_close}, {"__close", stream_close}, {NULL, NULL}};
    static const luaL_Reg FUNCTIONS[] = {{"open_stream", open_stream},         {"opened_files", opened_files},
                                         {"count_as_opened", count_as_opened}, {"string_stream", string_stream},
                                         {"from_utf16", from_utf16},           {NULL, NULL}};
    luaL_newmetatable(L, STREAM_TYPE);
    luaL_setfuncs(L, EVENTS, 0);
    luaL_newlib(L, METHODS);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
    luaL_setfuncs(L, FUNCTIONS, 0);
}
