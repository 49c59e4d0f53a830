#include "module.h"
#include "object.h"

static int score_add(lua_State *L) {
    lua_pushinteger(L, roost_score_add(roost_check_score(L, 1), roost_check_score(L, 2)));
    return 1;
}

static int score_scale(lua_State *L) {
    lua_pushinteger(L, roost_score_scale(roost_check_score(L, 1), roost_check_factor(L, 2)));
    return 1;
}

static int score_factor(lua_State *L) {
    lua_pushnumber(L, roost_score_factor(roost_check_score(L, 1), luaL_opt(L, roost_check_factor, 2, 1)));
    return 1;
}

static int score_parse(lua_State *L) {
    RoostScore score = 0;
    if (roost_score_parse(luaL_checkstring(L, 1), &score))
        lua_pushinteger(L, score);
    else
        luaL_pushfail(L);
    return 1;
}

static int score_format(lua_State *L) {
    char text[ROOST_SCORE_TEXT_MAX];
    lua_pushlstring(L, text, (size_t)(roost_score_print(text, roost_check_score(L, 1)) - text));
    return 1;
}

void roost_open_score(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add", score_add},           {"scale", score_scale},         {"factor", score_factor},
        {"parse_score", score_parse}, {"format_score", score_format}, {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
    lua_pushinteger(L, ROOST_INFINITY);
    lua_setfield(L, -2, "INFINITY");
}
