/* The members of a tar file, and those of a folder. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <lauxlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "module.h"
#include "stream.h"
#include "tarball.h"

#define TARBALL_TYPE "roost.Tarball"
#define LISTING_TYPE "roost.Listing"

static void push_member(lua_State *L, RoostMember member) {
    lua_createtable(L, 0, 4);
    lua_pushstring(L, member.path);
    lua_setfield(L, -2, "path");
    lua_pushstring(L, member.type);
    lua_setfield(L, -2, "type");
    lua_pushstring(L, member.target);
    lua_setfield(L, -2, "target");
    lua_pushinteger(L, member.size);
    lua_setfield(L, -2, "size");
}

static RoostTarball *check_tarball(lua_State *L) {
    RoostTarball **box = luaL_checkudata(L, 1, TARBALL_TYPE);
    luaL_argcheck(L, *box != NULL, 1, "closed tarball");
    return *box;
}

static int push_error(lua_State *L, const RoostTarball *tarball) {
    luaL_pushfail(L);
    lua_pushstring(L, roost_tarball_error(tarball));
    return 2;
}

/* core.open_tarball(stream, limit) -> tarball, which takes the stream over */
static int open_tarball(lua_State *L) {
    lua_Integer limit = luaL_checkinteger(L, 2);
    luaL_argcheck(L, limit >= 0, 2, "negative size");
    RoostTarball **box = lua_newuserdatauv(L, sizeof(RoostTarball *), 1);
    *box = NULL;
    luaL_setmetatable(L, TARBALL_TYPE);
    RoostStream **stream = roost_check_stream_box(L, 1);
    lua_getiuservalue(L, 1, 1);
    lua_setiuservalue(L, -2, 1); /* the string that the stream may have borrowed */
    roost_stream_limit(*stream, (size_t)MIN((lua_Unsigned)limit, SIZE_MAX));
    *box = roost_tarball_open(*stream);
    if (*box == NULL)
        return luaL_error(L, "not enough memory");
    *stream = NULL;
    return 1;
}

/* tarball:next() -> member | fail, message? */
static int tarball_next(lua_State *L) {
    RoostTarball *tarball = check_tarball(L);
    RoostMember member;
    if (!roost_tarball_next(tarball, &member))
        return push_error(L, tarball);
    push_member(L, member);
    return 1;
}

/* tarball:read(size) -> at most so many bytes of the current member | fail, message */
static int tarball_read(lua_State *L) {
    lua_Integer wanted = luaL_checkinteger(L, 2);
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    for (size_t size = 1; size > 0 && wanted > 0; wanted -= (lua_Integer)size) {
        char *room = luaL_prepbuffsize(&buffer, BUFSIZ); /* may run a finalizer that closes the tarball */
        size = roost_tarball_read(check_tarball(L), room, (size_t)MIN(wanted, BUFSIZ));
        luaL_addsize(&buffer, size);
    }
    if (roost_tarball_error(check_tarball(L)) != NULL)
        return push_error(L, check_tarball(L));
    luaL_pushresult(&buffer);
    return 1;
}

/* __gc and __close; harmless when run twice */
static int tarball_close(lua_State *L) {
    RoostTarball **box = luaL_checkudata(L, 1, TARBALL_TYPE);
    g_clear_pointer(box, roost_tarball_free);
    return 0;
}

static int listing_close(lua_State *L) {
    DIR **box = luaL_checkudata(L, 1, LISTING_TYPE);
    g_clear_pointer(box, closedir);
    return 0;
}

/* False, with errno, if the member cannot be looked at. One that has gone since it was listed is "other". */
static bool push_folder_member(lua_State *L, DIR *folder, const char *name) {
    RoostMember member = {name, "other", NULL, 0};
    char target[PATH_MAX] = "";
    struct stat status = {0};
    if (fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0 && errno != ENOENT)
        return false;
    if (S_ISREG(status.st_mode)) {
        member.type = "file";
        member.size = status.st_size;
    } else if (S_ISDIR(status.st_mode)) {
        member.type = "folder";
    } else if (readlinkat(dirfd(folder), name, target, sizeof target - 1) > 0) {
        member.type = "link";
        member.target = target;
    }
    push_member(L, member);
    return true;
}

/* NULL at the end, where errno is 0, or after an error. */
static const struct dirent *next_entry(DIR *folder) {
    errno = 0;
    return readdir(folder);
}

/* core.list_folder(path) -> members, in no order and without the hidden ones | fail, message */
static int list_folder(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    DIR **folder = lua_newuserdatauv(L, sizeof(DIR *), 0);
    *folder = NULL;
    luaL_setmetatable(L, LISTING_TYPE);
    lua_toclose(L, -1);
    *folder = opendir(path);
    if (*folder == NULL)
        return luaL_fileresult(L, 0, NULL);
    lua_newtable(L);
    lua_Integer count = 0;
    for (const struct dirent *entry; (entry = next_entry(*folder)) != NULL;) {
        if (entry->d_name[0] == '.')
            continue;
        if (!push_folder_member(L, *folder, entry->d_name))
            break;
        lua_rawseti(L, -2, ++count);
    }
    return errno == 0 ? 1 : luaL_fileresult(L, 0, NULL);
}

static void push_metatable(lua_State *L, const char *type, lua_CFunction release) {
    const luaL_Reg events[] = {{"__gc", release}, {"__close", release}, {NULL, NULL}};
    luaL_newmetatable(L, type);
    luaL_setfuncs(L, events, 0);
}

void roost_open_members(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"next", tarball_next}, {"read", tarball_read}, {NULL, NULL}};
    static const luaL_Reg FUNCTIONS[] = {{"open_tarball", open_tarball}, {"list_folder", list_folder}, {NULL, NULL}};
    push_metatable(L, LISTING_TYPE, listing_close);
    push_metatable(L, TARBALL_TYPE, tarball_close);
    luaL_newlib(L, METHODS);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 2);
    luaL_setfuncs(L, FUNCTIONS, 0);
}
