#include "object.h"

/* space:partition(classes) -> partition */
int roost_new_partition(lua_State *L) {
    RoostSpace *space = roost_check_object(L, 1, &roost_space_type);
    luaL_checktype(L, 2, LUA_TTABLE);
    RoostPartition *partition =
        roost_partition_init(roost_new_object(L, &roost_partition_type, roost_partition_size(space), 1, 0), space);
    for (int i = 0; i < space->count; i++) {
        lua_geti(L, 2, i + 1);
        lua_Integer class = lua_isinteger(L, -1) ? lua_tointeger(L, -1) : -1;
        luaL_argcheck(L, class >= 0 && class <= space->count, 2, "a class is an integer from 0 to the count of nodes");
        partition->class_of[i] = (RoostNode) class;
        lua_pop(L, 1);
    }
    roost_partition_seal(partition);
    return 1;
}

/* partition:peers_of(node, other?) -> set */
static int partition_peers_of(lua_State *L) {
    const RoostPartition *partition = roost_check_object(L, 1, &roost_partition_type);
    RoostNode node = roost_check_node(L, 2);
    const RoostPartition *other =
        lua_isnoneornil(L, 3) ? partition : roost_check_member(L, 3, &roost_partition_type, partition->space);
    roost_partition_members(partition, other->class_of[node], roost_push_set(L, partition->space));
    return 1;
}

/* partition:class_of(node) -> integer */
static int partition_class_of(lua_State *L) {
    const RoostPartition *partition = roost_check_object(L, 1, &roost_partition_type);
    lua_pushinteger(L, partition->class_of[roost_check_node(L, 2)]);
    return 1;
}

static const luaL_Reg methods[] = {{"peers_of", partition_peers_of}, {"class_of", partition_class_of}, {NULL, NULL}};

const RoostType roost_partition_type = {"roost.Partition", methods};
