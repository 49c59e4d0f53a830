/* Streams as Lua values, for the bindings that read from them. */
#ifndef ROOST_BIND_STREAM_H
#define ROOST_BIND_STREAM_H

#include <lua.h>

#include "../stream.h"

/* The open stream at `index`. A string there is first replaced by a stream over it. */
RoostStream *roost_check_stream(lua_State *L, int index);

/* Where an open stream is kept. Whoever takes the stream over leaves NULL there. */
RoostStream **roost_check_stream_box(lua_State *L, int index);

#endif
