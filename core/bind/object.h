/* What the bindings of a space and its objects share.
 *
 * Each object is one flat userdata: the address of its type, then the core's struct, which starts with its space.
 * Its first user value is the space's directory, a table that maps each node and each name to an index, each index to
 * its node, and the negative keys below to what the space must keep alive. Nothing here needs a finalizer. */
#ifndef ROOST_BIND_OBJECT_H
#define ROOST_BIND_OBJECT_H

#include <lauxlib.h>
#include <lua.h>

#include "../row.h"

enum {
    ROOST_KEPT_SPACE = -1,
    ROOST_KEPT_JOURNAL = -2,
    ROOST_KEPT_ENTRIES = -3,
    ROOST_KEPT_CHANGES = -4,
    ROOST_KEPT_CAUSES = -5,
    ROOST_KEPT_TEXT = -6,
};

typedef struct {
    const char *name;
    const luaL_Reg *methods;
} RoostType;

extern const RoostType roost_space_type, roost_row_type, roost_set_type, roost_partition_type, roost_capacity_type,
    roost_chooser_type;

void roost_register_type(lua_State *L, const RoostType *type);

/* Pushes an object that shares the directory of the one at `sibling`, and has room for `kept` more user values. */
void *roost_new_object(lua_State *L, const RoostType *type, size_t size, int sibling, int kept);

/* Checked by address, which is several times quicker than luaL_checkudata() and its look-up by name. */
static inline void *roost_check_object(lua_State *L, int arg, const RoostType *type) {
    const RoostType **header = lua_touserdata(L, arg);
    if (header == NULL || lua_rawlen(L, arg) <= sizeof(void *) || *header != type) {
        luaL_typeerror(L, arg, type->name);
        __builtin_unreachable();
    }
    return header + 1;
}

/* The same, for an object that must belong to `space`. */
static inline void *roost_check_member(lua_State *L, int arg, const RoostType *type, const RoostSpace *space) {
    RoostSpace **object = roost_check_object(L, arg, type);
    luaL_argcheck(L, *object == space, arg, "belongs to another space");
    return object;
}

/* These four use the directory of the object that is argument 1. */
RoostNode roost_check_node(lua_State *L, int arg);
RoostNode roost_opt_node(lua_State *L, int arg);
int roost_push_node(lua_State *L, RoostNode node);
/* A buffer of the space's, of at least `size` bytes. It keeps its contents when it grows. */
void *roost_reserve(lua_State *L, int key, size_t size);

/* The length of a list. A table that has only other keys is refused, since it would pass for an empty one. */
lua_Integer roost_check_list(lua_State *L, int arg, const char *complaint);

RoostScore roost_check_score(lua_State *L, int arg);
float roost_check_factor(lua_State *L, int arg);

RoostSet *roost_push_set(lua_State *L, RoostSpace *space);

/* Comes before each change to the row that is argument 1. `cause` is the argument that holds the cause. */
void roost_begin_change(lua_State *L, const RoostRow *row, int cause);
int roost_space_causes(lua_State *L);

int roost_new_row(lua_State *L);
int roost_new_set(lua_State *L);
int roost_new_partition(lua_State *L);
int roost_new_capacity(lua_State *L);
int roost_new_chooser(lua_State *L);

#endif
