/* What the command has and the library has not. */
#ifndef ROOST_COMMAND_H
#define ROOST_COMMAND_H

#include <lua.h>

/* Opens the module `roost.cli.system`. */
int roost_open_system(lua_State *L);

/* Some of that module's functions. */
int roost_counter(lua_State *L);
int roost_fork(lua_State *L);
int roost_write_file(lua_State *L);
int roost_getopt(lua_State *L);

/* Adds the functions for files to the table on top of the stack. */
void roost_open_files(lua_State *L);

#endif
