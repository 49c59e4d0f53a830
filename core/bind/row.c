/* The methods of a row. Their contracts are in lua/types/row.lua. */
#include "../pacemaker/blend.h"
#include "object.h"

#include <string.h>

static RoostRow *self(lua_State *L) {
    return roost_check_object(L, 1, &roost_row_type);
}

static RoostRow *row_at(lua_State *L, int arg, const RoostRow *row) {
    return roost_check_member(L, arg, &roost_row_type, row->space);
}

static const RoostSet *set_at(lua_State *L, int arg, const RoostRow *row) {
    return roost_check_member(L, arg, &roost_set_type, row->space);
}

static RoostRow *push_row(lua_State *L, RoostSpace *space) {
    return roost_row_init(roost_new_object(L, &roost_row_type, roost_row_size(space), 1, 0), space);
}

int roost_new_row(lua_State *L) {
    push_row(L, roost_check_object(L, 1, &roost_space_type));
    return 1;
}

static int row_copy(lua_State *L) {
    const RoostRow *row = self(L);
    roost_row_assign(push_row(L, row->space), row);
    return 1;
}

static int row_assign(lua_State *L) {
    RoostRow *row = self(L);
    roost_row_assign(row, row_at(L, 2, row));
    return 0;
}

static int row_rehash(lua_State *L) {
    self(L)->rehashes++;
    return 0;
}

static int row_mark(lua_State *L) {
    lua_pushinteger(L, self(L)->latest_entry);
    return 1;
}

static int row_get(lua_State *L) {
    const RoostRow *row = self(L);
    RoostScore score = row->scores[roost_check_node(L, 2)];
    if (score == ROOST_ABSENT)
        lua_pushnil(L);
    else
        lua_pushinteger(L, roost_score_clamp(score));
    return 1;
}

static int change_node(lua_State *L, void (*change)(RoostRow *, RoostNode, RoostScore)) {
    RoostRow *row = self(L);
    RoostNode node = roost_check_node(L, 2);
    RoostScore score = roost_check_score(L, 3);
    roost_begin_change(L, row, 4);
    change(row, node, score);
    return 0;
}

static int row_put(lua_State *L) {
    return change_node(L, roost_row_put);
}
static int row_add(lua_State *L) {
    return change_node(L, roost_row_add);
}

static int row_add_on(lua_State *L) {
    RoostRow *row = self(L);
    const RoostSet *where = set_at(L, 2, row);
    RoostScore score = roost_check_score(L, 3);
    roost_begin_change(L, row, 4);
    roost_row_add_on(row, where, score);
    return 0;
}

static int set_where(lua_State *L, bool inside, RoostScore score, int cause) {
    RoostRow *row = self(L);
    const RoostSet *where = set_at(L, 2, row);
    roost_begin_change(L, row, cause);
    roost_row_set_on(row, where, inside, score);
    return 0;
}

static int row_set_on(lua_State *L) {
    return set_where(L, true, roost_check_score(L, 3), 4);
}
static int row_ban(lua_State *L) {
    return set_where(L, true, -ROOST_INFINITY, 3);
}
static int row_restrict(lua_State *L) {
    return set_where(L, false, -ROOST_INFINITY, 3);
}

static int row_add_row(lua_State *L) {
    RoostRow *row = self(L);
    RoostRow *other = row_at(L, 2, row);
    roost_begin_change(L, row, 3);
    roost_row_add_row(row, other);
    return 0;
}

static int row_extend(lua_State *L) {
    RoostRow *row = self(L);
    const RoostSet *where = set_at(L, 2, row);
    const RoostRow *initial = row_at(L, 3, row);
    roost_begin_change(L, row, 4);
    roost_row_extend(row, where, initial);
    return 0;
}

/* Arguments 2 to 9. */
static inline RoostBlend check_blend(lua_State *L, const RoostRow *row) {
    return (RoostBlend){
        .source = row_at(L, 2, row),
        .factor = roost_check_factor(L, 3),
        .usable = set_at(L, 4, row),
        .from = roost_check_member(L, 5, &roost_partition_type, row->space),
        .to = roost_check_member(L, 6, &roost_partition_type, row->space),
        .tentative = lua_toboolean(L, 7),
        .gentle = lua_toboolean(L, 8),
        .least_turned = (lua_toboolean(L, 9) ? roost_check_score(L, 9) : ROOST_INFINITY) + 1,
    };
}

static int row_blend(lua_State *L) {
    RoostRow *row = self(L);
    RoostBlend blend = check_blend(L, row);
    roost_begin_change(L, row, 10);
    lua_pushboolean(L, roost_blend(row, &blend));
    return 1;
}

static int row_blend_apart(lua_State *L) {
    RoostRow *row = self(L);
    RoostBlend blend = check_blend(L, row);
    const RoostSet *nodes = set_at(L, 10, row);
    if (!roost_blend_apart(row, &blend, nodes, roost_push_set(L, row->space)))
        lua_pushboolean(L, false);
    return 1;
}

static int row_release(lua_State *L) {
    roost_blend_release(self(L));
    return 0;
}

static int row_viable(lua_State *L) {
    const RoostRow *row = self(L);
    lua_pushboolean(L, roost_row_viable(row, set_at(L, 2, row)));
    return 1;
}

static int row_nodes(lua_State *L) {
    const RoostRow *row = self(L);
    RoostScore least = luaL_opt(L, roost_check_score, 2, ROOST_HELD);
    roost_row_at_least(row, least, roost_push_set(L, row->space));
    return 1;
}

static int row_compare(lua_State *L) {
    const RoostRow *row = self(L);
    const RoostRow *other = row_at(L, 2, row);
    roost_check_list(L, 3, "a list of nodes is wanted");
    /* Equal rows are common, and would have every node looked up. */
    bool differ = memcmp(row->scores, other->scores, (size_t)row->space->count * sizeof *row->scores) != 0;
    RoostScore lead = 0;
    for (lua_Integer i = 1; differ && lead == 0 && lua_rawgeti(L, 3, i) != LUA_TNIL; i++) {
        RoostNode node = roost_check_node(L, -1);
        lead = roost_score_clamp(row->scores[node]) - roost_score_clamp(other->scores[node]);
        lua_pop(L, 1);
    }
    lua_pushinteger(L, lead);
    return 1;
}

/* Prints the row into the space's buffer, with the three strings from argument `first` on. */
static RoostText print(lua_State *L, int first) {
    const RoostRow *row = self(L);
    RoostTemplate line = {0};
    line.before.text = luaL_checklstring(L, first, &line.before.size);
    line.between.text = luaL_checklstring(L, first + 1, &line.between.size);
    line.after.text = luaL_checklstring(L, first + 2, &line.after.size);
    char *text = roost_reserve(L, ROOST_KEPT_TEXT, roost_row_print_size(row->space, &line));
    return (RoostText){text, (size_t)(roost_row_print(text, row, &line) - text)};
}

static int row_format(lua_State *L) {
    RoostText lines = print(L, 2);
    lua_pushlstring(L, lines.text, lines.size);
    return 1;
}

static int row_write(lua_State *L) {
    const luaL_Stream *file = luaL_checkudata(L, 2, LUA_FILEHANDLE);
    RoostText lines = print(L, 3);
    luaL_argcheck(L, file->closef != NULL, 2, "the file is closed");
    return luaL_fileresult(L, fwrite(lines.text, 1, lines.size, file->f) == lines.size, NULL);
}

static const luaL_Reg methods[] = {
    {"copy", row_copy},
    {"assign", row_assign},
    {"rehash", row_rehash},
    {"mark", row_mark},
    {"get", row_get},
    {"put", row_put},
    {"add", row_add},
    {"add_on", row_add_on},
    {"set_on", row_set_on},
    {"ban", row_ban},
    {"restrict", row_restrict},
    {"add_row", row_add_row},
    {"extend", row_extend},
    {"blend", row_blend},
    {"blend_apart", row_blend_apart},
    {"release", row_release},
    {"viable", row_viable},
    {"nodes", row_nodes},
    {"compare", row_compare},
    {"format", row_format},
    {"write", row_write},
    {NULL, NULL},
};

const RoostType roost_row_type = {"roost.Row", methods};
