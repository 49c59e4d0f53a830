/* Booleans; and digests, regular expressions and times, each from the library that has them. */
#include <glib.h>
#include <lauxlib.h>
#include <regex.h>
#include <stdbool.h>

#include "module.h"

#define REGEX_TYPE "roost.Regex"
enum { MOST_GROUPS = 10, MD5_TEXT = 33 };

typedef struct {
    regex_t compiled;
    bool live;
} RegexBox;

/* core.md5(text) -> hex */
static int text_md5(lua_State *L) {
    size_t size = 0;
    const char *text = luaL_checklstring(L, 1, &size);
    char hex[MD5_TEXT];
    char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)text, size);
    g_strlcpy(hex, digest, sizeof hex);
    g_free(digest);
    lua_pushstring(L, hex);
    return 1;
}

/* core.parse_boolean(text) -> boolean | fail */
static int text_parse_boolean(lua_State *L) {
    static const struct {
        const char *word;
        bool value;
    } words[] = {{"true", true}, {"false", false}, {"on", true}, {"off", false}, {"yes", true},
                 {"no", false},  {"y", true},      {"n", false}, {"1", true},    {"0", false}};
    const char *text = luaL_checkstring(L, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i].word) == 0) {
            lua_pushboolean(L, words[i].value);
            return 1;
        }
    }
    luaL_pushfail(L);
    return 1;
}

/* core.parse_time(text) -> seconds since 1970, offset from UTC in seconds | fail */
static int text_parse_time(lua_State *L) {
    const char *text = luaL_checkstring(L, 1);
    GTimeZone *zone = g_time_zone_new_local();
    GDateTime *time = g_date_time_new_from_iso8601(text, zone);
    g_time_zone_unref(zone);
    if (time == NULL) {
        luaL_pushfail(L);
        return 1;
    }
    lua_pushinteger(L, g_date_time_to_unix(time)); /* pushing an integer cannot raise */
    lua_pushinteger(L, g_date_time_get_utc_offset(time) / G_TIME_SPAN_SECOND);
    g_date_time_unref(time);
    return 2;
}

/* core.regex(pattern) -> regex | fail */
static int regex_new(lua_State *L) {
    const char *pattern = luaL_checkstring(L, 1);
    RegexBox *box = lua_newuserdatauv(L, sizeof *box, 0);
    box->live = false;
    luaL_setmetatable(L, REGEX_TYPE);
    box->live = regcomp(&box->compiled, pattern, REG_EXTENDED) == 0;
    if (!box->live)
        luaL_pushfail(L);
    return 1;
}

static int regex_release(lua_State *L) {
    RegexBox *box = luaL_checkudata(L, 1, REGEX_TYPE);
    if (box->live)
        regfree(&box->compiled);
    box->live = false;
    return 0;
}

/* regex:match(text) -> groups | fail */
static int regex_match(lua_State *L) {
    const char *text = luaL_checkstring(L, 2);
    const RegexBox *box = luaL_checkudata(L, 1, REGEX_TYPE);
    luaL_argcheck(L, box->live, 1, "already released");
    regmatch_t groups[MOST_GROUPS];
    if (regexec(&box->compiled, text, MOST_GROUPS, groups, 0) != 0) {
        luaL_pushfail(L);
        return 1;
    }
    lua_createtable(L, MOST_GROUPS - 1, 1);
    for (int i = 0; i < MOST_GROUPS; i++) {
        lua_pushlstring(L, text + MAX(groups[i].rm_so, 0), (size_t)MAX(groups[i].rm_eo - groups[i].rm_so, 0));
        lua_rawseti(L, -2, i);
    }
    return 1;
}

void roost_open_text(lua_State *L) {
    static const luaL_Reg functions[] = {{"md5", text_md5},
                                         {"parse_boolean", text_parse_boolean},
                                         {"parse_time", text_parse_time},
                                         {"regex", regex_new},
                                         {NULL, NULL}};
    static const luaL_Reg methods[] = {{"match", regex_match}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    luaL_newmetatable(L, REGEX_TYPE);
    lua_pushcfunction(L, regex_release);
    lua_setfield(L, -2, "__gc");
    luaL_newlib(L, methods);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}
