#include <errno.h>
#include <jansson.h>
#include <lauxlib.h>
#include <stdbool.h>
#include <string.h>

#include "module.h"

#define JSON_TYPE "roost.Json"

enum { DEEPEST = 100, NULL_VALUE = 2 /* the argument that stands for null */ };

/* Owns the tree while Lua's tables are made from it, so that an error leaks nothing. */
typedef struct {
    json_t *root;
} JsonBox;

static int json_release(lua_State *L) {
    JsonBox *box = luaL_checkudata(L, 1, JSON_TYPE);
    json_decref(box->root);
    box->root = NULL;
    return 0;
}

/* Returns false if the value is nested too deeply. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST
static bool push_value(lua_State *L, json_t *value, int depth) {
    if (depth > DEEPEST)
        return false;
    luaL_checkstack(L, 3, NULL);
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        lua_createtable(L, 0, (int)json_object_size(value));
        for (void *at = json_object_iter(value); at != NULL; at = json_object_iter_next(value, at)) {
            if (!push_value(L, json_object_iter_value(at), depth + 1))
                return false;
            lua_setfield(L, -2, json_object_iter_key(at));
        }
        break;
    case JSON_ARRAY:
        lua_createtable(L, (int)json_array_size(value), 0);
        for (size_t i = 0; i < json_array_size(value); i++) {
            json_t *item = json_array_get(value, i);
            if (json_is_null(item))
                lua_pushboolean(L, false); /* nil would cut the list short */
            else if (!push_value(L, item, depth + 1))
                return false;
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
        break;
    case JSON_STRING:
        lua_pushlstring(L, json_string_value(value), json_string_length(value));
        break;
    case JSON_INTEGER:
        lua_pushinteger(L, json_integer_value(value));
        break;
    case JSON_REAL:
        lua_pushnumber(L, json_real_value(value));
        break;
    case JSON_TRUE:
    case JSON_FALSE:
        lua_pushboolean(L, json_is_true(value));
        break;
    case JSON_NULL:
        lua_pushvalue(L, NULL_VALUE);
        break;
    }
    return true;
}

/* core.parse_json(text, null?) -> table | fail, message, line? */
static int parse_json(lua_State *L) {
    size_t size = 0;
    const char *text = luaL_checklstring(L, 1, &size);
    lua_settop(L, NULL_VALUE);
    JsonBox *box = lua_newuserdatauv(L, sizeof *box, 0);
    box->root = NULL;
    luaL_setmetatable(L, JSON_TYPE);
    lua_toclose(L, -1);

    json_error_t error;
    errno = 0;
    box->root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    if (box->root == NULL) {
        /* Jansson may call a lack of memory a mistake in the text. Lua takes these words for its own memory error. */
        if (errno == ENOMEM) {
            lua_pushliteral(L, "not enough memory");
            return lua_error(L);
        }
        const char *quotation = strstr(error.text, " near '"); /* which may be a password */
        luaL_pushfail(L);
        lua_pushlstring(L, error.text, quotation != NULL ? (size_t)(quotation - error.text) : strlen(error.text));
        if (error.line < 1)
            return 2;
        lua_pushinteger(L, error.line);
        return 3;
    }
    if (push_value(L, box->root, 1))
        return 1;
    luaL_checkstack(L, 2, NULL);
    luaL_pushfail(L);
    lua_pushfstring(L, "nested more than %d levels deep", DEEPEST);
    return 2;
}

void roost_open_json(lua_State *L) {
    static const luaL_Reg methods[] = {{"__gc", json_release}, {"__close", json_release}, {NULL, NULL}};
    luaL_newmetatable(L, JSON_TYPE);
    luaL_setfuncs(L, methods, 0);
    lua_pop(L, 1);
    lua_pushcfunction(L, parse_json);
    lua_setfield(L, -2, "parse_json");
}
