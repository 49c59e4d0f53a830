/* Text that can neither start a line, steer a terminal, nor turn the text around it. */
#include <glib.h>
#include <lauxlib.h>
#include <stdbool.h>

#include "module.h"

enum { ESCAPE = 2 /* the argument of core.escape_controls */ };

static bool is_control(gunichar c) {
    bool sets_direction =
        c == 0x061C || c == 0x200E || c == 0x200F || (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return g_unichar_iscntrl(c) || sets_direction || c == 0x2028 || c == 0x2029; /* the last two end a line */
}

/* Pushes the string at `index` with a space for each control character, or with what the function ESCAPE gives. */
static void push_without_controls(lua_State *L, int index, bool has_escape) {
    size_t size = 0;
    const char *text = luaL_checklstring(L, index, &size), *at = text, *end = text + size;
    while (*at >= ' ' && *at <= '~')
        at++;
    if (at == end) {
        lua_pushvalue(L, index);
        return;
    }
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    for (at = text; at < end;) {
        gunichar c = *at == '\0' ? 0 : g_utf8_get_char_validated(at, end - at);
        if (!g_unichar_validate(c)) {
            luaL_addstring(&buffer, "\uFFFD");
            at++;
            continue;
        }
        const char *next = g_utf8_next_char(at);
        if (!is_control(c)) {
            luaL_addlstring(&buffer, at, (size_t)(next - at));
        } else if (has_escape) {
            lua_pushvalue(L, ESCAPE);
            lua_pushinteger(L, c);
            lua_call(L, 1, 1);
            luaL_checkstring(L, -1);
            luaL_addvalue(&buffer);
        } else {
            luaL_addchar(&buffer, ' ');
        }
        at = next;
    }
    luaL_pushresult(&buffer);
}

void roost_push_printable(lua_State *L, int index) {
    push_without_controls(L, index, false);
}

/* core.printable(text) -> text */
static int printable(lua_State *L) {
    roost_push_printable(L, 1);
    return 1;
}

/* core.escape_controls(text, escape) -> text */
static int escape_controls(lua_State *L) {
    luaL_checktype(L, ESCAPE, LUA_TFUNCTION);
    push_without_controls(L, 1, true);
    return 1;
}

void roost_open_printable(lua_State *L) {
    static const luaL_Reg functions[] = {{"printable", printable}, {"escape_controls", escape_controls}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
