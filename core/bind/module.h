/* The parts of the Lua module `roost.core`. Each adds its fields to the table on top of the stack. */
#ifndef ROOST_BIND_MODULE_H
#define ROOST_BIND_MODULE_H

#include <lua.h>

void roost_open_score(lua_State *L);
void roost_open_space(lua_State *L);
void roost_open_text(lua_State *L);
void roost_open_printable(lua_State *L);
void roost_open_stream(lua_State *L);
void roost_open_members(lua_State *L);
void roost_open_xml(lua_State *L);
void roost_open_json(lua_State *L);
void roost_open_sandbox(lua_State *L);

/* Pushes the string at `index` as `core.printable` gives it. */
void roost_push_printable(lua_State *L, int index);

__attribute__((visibility("default"))) int luaopen_roost_core(lua_State *L);

#endif
