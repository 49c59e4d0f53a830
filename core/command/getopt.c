#include "command.h"

#include <getopt.h>
#include <lauxlib.h>
#include <string.h>

enum { WORDS = 1, OPTIONS, STOP_AT_OPERAND };
enum { OPERAND = 1, FIRST_LONG = 256 }; /* what getopt_long returns, besides letters */

static void *push_zeros(lua_State *L, size_t count, size_t size) {
    return memset(lua_newuserdatauv(L, count * size, 0), 0, count * size);
}

/* A string field of the table on top of the stack, which keeps it alive. */
static const char *field(lua_State *L, const char *name) {
    const char *text = lua_getfield(L, -1, name) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
    lua_pop(L, 1);
    return text;
}

static void describe_options(lua_State *L, int count, struct option *longs, char *letters) {
    *letters++ = lua_toboolean(L, STOP_AT_OPERAND) ? '+' : '-';
    *letters++ = ':';
    for (int i = 0; i < count; i++) {
        lua_geti(L, OPTIONS, i + 1);
        const char *letter = field(L, "short");
        int has_value = field(L, "value") != NULL;
        longs[i] = (struct option){field(L, "name"), has_value, NULL, letter ? *letter : FIRST_LONG + i};
        if (letter)
            *letters++ = *letter;
        if (letter && has_value)
            *letters++ = ':';
        lua_pop(L, 1);
    }
}

static const char *name_of(const struct option *longs, int code) {
    while (longs->name != NULL && longs->val != code)
        longs++;
    return longs->name;
}

static void append(lua_State *L, const char *name, const char *value) {
    lua_createtable(L, 0, 2);
    lua_pushstring(L, name);
    lua_setfield(L, -2, "name");
    lua_pushstring(L, value);
    lua_setfield(L, -2, "value");
    lua_rawseti(L, -2, luaL_len(L, -2) + 1);
}

static int refuse(lua_State *L, const char *known_name, const char *word) {
    luaL_pushfail(L);
    if (known_name != NULL)
        lua_pushfstring(L, "--%s", known_name);
    else if (optopt != 0)
        lua_pushfstring(L, "-%c", optopt);
    else
        lua_pushstring(L, word);
    return 2;
}

int roost_getopt(lua_State *L) {
    lua_settop(L, STOP_AT_OPERAND);
    int argc = (int)luaL_len(L, WORDS), count = (int)luaL_len(L, OPTIONS);
    char **argv = push_zeros(L, argc + 1, sizeof(char *));
    struct option *longs = push_zeros(L, count + 1, sizeof *longs);
    char *letters = push_zeros(L, count + 2, 2);
    describe_options(L, count, longs, letters);
    for (int i = 0; i < argc; i++) {
        lua_geti(L, WORDS, i + 1);
        argv[i] = (char *)lua_tostring(L, -1);
        lua_pop(L, 1);
    }

    lua_newtable(L);
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return refuse(L, name_of(longs, optopt), argv[optind - 1]);
        append(L, code == OPERAND ? NULL : name_of(longs, code), optarg);
    }
    while (optind < argc)
        append(L, NULL, argv[optind++]);
    return 1;
}
