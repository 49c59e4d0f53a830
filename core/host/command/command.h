/* What the command has and the library has not: each of these keeps state for the whole process. */
#ifndef ROOST_COMMAND_H
#define ROOST_COMMAND_H

#include <lua.h>

/* getopt_long for Lua; see roost.Getopt in lua/types/system.lua. */
int roost_getopt(lua_State *L);

/* A lua_Alloc. */
void *roost_pool(void *data, void *block, size_t old_size, size_t new_size);

#endif
