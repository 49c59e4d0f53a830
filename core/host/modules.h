/* Roost's Lua modules, carried inside the program. */
#ifndef ROOST_MODULES_H
#define ROOST_MODULES_H

#include <lua.h>

typedef struct {
    const char *name;
    size_t size;
    const char *bytecode;
} RoostScript;

/* Made by bundle.lua. The last has no name. */
extern const RoostScript roost_scripts[];

/* A lua_CFunction that puts every module in package.preload. None is loaded until it is required. */
int roost_preload(lua_State *L);

#endif
