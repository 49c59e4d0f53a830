#include "../xml.h"

#include <glib.h>
#include <lauxlib.h>
#include <limits.h>
#include <string.h>

#include "module.h"
#include "stream.h"

#define XML_TYPE "roost.Xml"
#define COMPACT_TYPE "roost.Compact"

enum { MAX_EXPANDED = 3000000 }; /* see count_expanded() */

/* The children of one element, left in the compact tree. Its user value is that tree. */
typedef struct {
    const RoostXml *xml;
    uint32_t count, children[];
} Compact;

typedef struct {
    const RoostXml *xml;
    int xml_index;  /* of the tree on the stack */
    int keys_index; /* of the tree's user value; see push_keys() */
    uint32_t compact_tag;
} Builder;

/* The caller fills in the children. The tree is on the stack, at `xml_index`. */
static Compact *new_compact(lua_State *L, int xml_index, uint32_t count) {
    Compact *compact = lua_newuserdatauv(L, sizeof *compact + count * sizeof *compact->children, 1);
    compact->xml = lua_touserdata(L, xml_index);
    compact->count = count;
    lua_pushvalue(L, xml_index);
    lua_setiuservalue(L, -2, 1);
    luaL_setmetatable(L, COMPACT_TYPE);
    return compact;
}

static void push_compact(lua_State *L, const Builder *builder, uint32_t element) {
    const RoostXml *xml = builder->xml;
    Compact *compact = new_compact(L, builder->xml_index, roost_xml_child_count(xml, element));
    for (uint32_t i = 0, child = element + 1; i < compact->count; i++, child = xml->elements[child].end)
        compact->children[i] = child;
}

/* For each name of the tree, from 1 on, the key that an attribute of that name has in an element's table. */
static void push_keys(lua_State *L, const RoostXml *xml) {
    lua_createtable(L, (int)xml->name_count, 0);
    for (uint32_t i = 0; i < xml->name_count; i++) {
        const char *name = xml->text + xml->names[i];
        if (strcmp(name, "tag") == 0 || strcmp(name, "line") == 0 || strcmp(name, "compact") == 0)
            lua_pushfstring(L, "@%s", name);
        else
            lua_pushstring(L, name);
        lua_rawseti(L, -2, i + 1);
    }
}

static void set_attribute(lua_State *L, const Builder *builder, RoostXmlAttribute attribute) {
    lua_rawgeti(L, builder->keys_index, attribute.name + 1);
    lua_pushstring(L, builder->xml->text + attribute.value);
    lua_rawset(L, -3);
}

/* Recurses no deeper than ROOST_XML_MAX_DEPTH */
static void push_element(lua_State *L, const Builder *builder, uint32_t index) {
    const RoostXml *xml = builder->xml;
    RoostXmlElement element = xml->elements[index];
    bool is_compact = element.tag == builder->compact_tag;
    int child_count = is_compact ? 0 : (int)roost_xml_child_count(xml, index);
    luaL_checkstack(L, 4, NULL);
    lua_createtable(L, child_count, element.attribute_count + 2 + is_compact);
    lua_pushstring(L, xml->text + xml->names[element.tag]);
    lua_setfield(L, -2, "tag");
    lua_pushinteger(L, element.line);
    lua_setfield(L, -2, "line");
    for (uint32_t i = 0; i < element.attribute_count; i++)
        set_attribute(L, builder, xml->attributes[element.first_attribute + i]);
    if (is_compact) {
        push_compact(L, builder, index);
        lua_setfield(L, -2, "compact");
    }
    uint32_t child = index + 1;
    for (int i = 1; i <= child_count; i++, child = xml->elements[child].end) {
        push_element(L, builder, child);
        lua_rawseti(L, -2, i);
    }
}

/* Counts the elements and attributes that become Lua tables and strings, which take many times the room. */
static size_t count_expanded(const RoostXml *xml, uint32_t compact_tag) {
    size_t count = 0;
    for (uint32_t i = 0; i < xml->elements[0].end;) {
        const RoostXmlElement *element = &xml->elements[i];
        count += 1U + element->attribute_count;
        i = element->tag == compact_tag ? element->end : i + 1;
    }
    return count;
}

/* core.parse_xml(stream | text, compact_tag?, first_line?) -> root, rest?, line? | fail, message, line? */
static int parse_xml(lua_State *L) {
    const char *compact_tag = luaL_optstring(L, 2, "");
    lua_Integer first_line = luaL_optinteger(L, 3, 1);
    luaL_argcheck(L, first_line >= 1 && first_line <= INT_MAX / 2, 3, "line out of range");
    lua_settop(L, 3);
    RoostXml *xml = lua_newuserdatauv(L, sizeof *xml, 1);
    memset(xml, 0, sizeof *xml);
    luaL_setmetatable(L, XML_TYPE);
    RoostXmlError error;
    if (!roost_xml_parse(xml, roost_check_stream(L, 1), (int)first_line, &error)) {
        roost_xml_clear(xml);
        luaL_pushfail(L);
        lua_pushstring(L, error.message);
        if (error.line == 0)
            return 2;
        lua_pushinteger(L, error.line);
        return 3;
    }
    int xml_index = lua_gettop(L);
    push_keys(L, xml);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, xml_index, 1);
    Builder builder = {xml, xml_index, lua_gettop(L), roost_xml_find_name(xml, compact_tag)};
    if (count_expanded(xml, builder.compact_tag) > MAX_EXPANDED) {
        roost_xml_clear(xml);
        luaL_pushfail(L);
        lua_pushfstring(L, "more than the limit of %d elements and attributes outside the histories", MAX_EXPANDED);
        return 2;
    }
    push_element(L, &builder, 0);
    if (xml->rest == NULL)
        return 1;
    lua_pushstring(L, xml->rest);
    lua_pushinteger(L, xml->rest_line);
    return 3;
}

static int xml_release(lua_State *L) {
    roost_xml_clear(luaL_checkudata(L, 1, XML_TYPE));
    return 0;
}

static const Compact *check_compact(lua_State *L) {
    const Compact *compact = luaL_checkudata(L, 1, COMPACT_TYPE);
    luaL_argcheck(L, compact->xml->elements != NULL, 1, "its tree has been collected");
    return compact;
}

/* compact:child(i) -> element */
static int compact_child(lua_State *L) {
    const Compact *compact = check_compact(L);
    lua_Integer i = luaL_checkinteger(L, 2);
    luaL_argcheck(L, i >= 1 && i <= compact->count, 2, "no such child");
    lua_getiuservalue(L, 1, 1);
    lua_getiuservalue(L, -1, 1);
    Builder builder = {compact->xml, lua_absindex(L, -2), lua_gettop(L), ROOST_XML_NO_NAME};
    push_element(L, &builder, compact->children[i - 1]);
    return 1;
}

/* compact:only(positions) -> compact */
static int compact_only(lua_State *L) {
    const Compact *compact = check_compact(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    luaL_argcheck(L, lua_rawlen(L, 2) <= compact->count, 2, "more positions than children");
    lua_getiuservalue(L, 1, 1);
    Compact *part = new_compact(L, lua_gettop(L), (uint32_t)lua_rawlen(L, 2));
    for (uint32_t i = 0; i < part->count; i++) {
        lua_rawgeti(L, 2, i + 1);
        lua_Integer position = lua_tointeger(L, -1);
        luaL_argcheck(L, position >= 1 && position <= compact->count, 2, "no such child");
        part->children[i] = compact->children[position - 1];
        lua_pop(L, 1);
    }
    return 1;
}

/* compact:values(attribute) -> string[] */
static int compact_values(lua_State *L) {
    const Compact *compact = check_compact(L);
    uint32_t name = roost_xml_find_name(compact->xml, luaL_checkstring(L, 2));
    lua_createtable(L, (int)compact->count, 0);
    for (uint32_t i = 0; i < compact->count; i++) {
        const char *value = roost_xml_value(compact->xml, compact->children[i], name);
        lua_pushlstring(L, value, value != NULL ? strlen(value) : 0);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

/* compact:leading_with(attribute, suffix) -> integer[] */
static int compact_leading_with(lua_State *L) {
    const Compact *compact = check_compact(L);
    uint32_t name = roost_xml_find_name(compact->xml, luaL_checkstring(L, 2));
    const char *suffix = luaL_checkstring(L, 3);
    lua_Integer found = 0;
    lua_newtable(L);
    for (uint32_t i = 0; i < compact->count; i++) {
        uint32_t leader = compact->children[i] + 1;
        if (leader == compact->xml->elements[compact->children[i]].end)
            continue;
        const char *value = roost_xml_value(compact->xml, leader, name);
        if (value != NULL && g_str_has_suffix(value, suffix)) {
            lua_pushinteger(L, i + 1);
            lua_rawseti(L, -2, ++found);
        }
    }
    return 1;
}

static void mark_names(lua_State *L, int index, const RoostXml *xml, bool *marks) {
    luaL_checktype(L, index, LUA_TTABLE);
    for (lua_Integer i = 1; lua_rawgeti(L, index, i) != LUA_TNIL; i++) {
        luaL_argexpected(L, lua_type(L, -1) == LUA_TSTRING, index, "list of strings");
        marks[roost_xml_find_name(xml, lua_tostring(L, -1))] = true;
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

/* compact:shapes(own_attributes, child_attributes) -> integer[] */
static int compact_shapes(lua_State *L) {
    const Compact *compact = check_compact(L);
    RoostXmlShape shape = {0};
    mark_names(L, 2, compact->xml, shape.own);
    mark_names(L, 3, compact->xml, shape.child);
    uint32_t *first = lua_newuserdatauv(L, compact->count * sizeof *first, 0);
    if (!roost_xml_group(compact->xml, &shape, compact->children, compact->count, first))
        return luaL_error(L, "not enough memory");
    lua_createtable(L, (int)compact->count, 0);
    for (uint32_t i = 0; i < compact->count; i++) {
        lua_pushinteger(L, first[i] + 1);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

void roost_open_xml(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"child", compact_child},
                                       {"only", compact_only},
                                       {"values", compact_values},
                                       {"shapes", compact_shapes},
                                       {"leading_with", compact_leading_with},
                                       {NULL, NULL}};
    luaL_newmetatable(L, XML_TYPE);
    lua_pushcfunction(L, xml_release);
    lua_setfield(L, -2, "__gc");
    luaL_newmetatable(L, COMPACT_TYPE);
    luaL_newlib(L, METHODS);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 2);
    lua_pushcfunction(L, parse_xml);
    lua_setfield(L, -2, "parse_xml");
}
