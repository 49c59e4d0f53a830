/* roost.h, as protected calls to the methods of scripts/host/engine.lua. */
#include "roost.h"

#include <lauxlib.h>
#include <locale.h>
#include <lualib.h>
#include <stdbool.h>
#include <stdlib.h>

#include "pool.h"

struct RoostEngine {
    lua_State *L;
    locale_t locale; /* Lua compares strings and prints numbers by the thread's locale, so each call switches to "C" */
    const char *error;
    bool busy;
    RoostPool pool; /* unless the host has given an allocator */
};

/* Between calls the stack holds the Lua side of the engine, and then whatever the last call left. */
enum { SERVE = 1 };

typedef struct {
    RoostScorer function;
    void *data;
} Scorer;

/* One call of a method: what goes in, and what comes out. */
typedef struct {
    const char *method, *first, *second;
    const size_t *second_size; /* if it is not a C string */
    const Scorer *scorer;      /* stands for the second argument */
    RoostStatus status;
    const char *text;
    lua_Integer number;
    RoostPlacement *placements;
} Call;

static int call_scorer(lua_State *L) {
    const Scorer *scorer = lua_touserdata(L, lua_upvalueindex(1));
    lua_pushinteger(L, scorer->function(scorer->data, luaL_checkstring(L, 1), luaL_checkstring(L, 2)));
    return 1;
}

static void push_arguments(lua_State *L, const Call *call) {
    lua_pushstring(L, call->method);
    lua_pushstring(L, call->first);
    if (call->scorer != NULL) {
        *(Scorer *)lua_newuserdatauv(L, sizeof(Scorer), 0) = *call->scorer;
        lua_pushcclosure(L, call_scorer, 1);
    } else if (call->second != NULL && call->second_size != NULL) {
        lua_pushlstring(L, call->second, *call->second_size);
    } else {
        lua_pushstring(L, call->second);
    }
}

static const char *string_field(lua_State *L, const char *name) {
    lua_getfield(L, -1, name);
    const char *text = lua_tostring(L, -1);
    lua_pop(L, 1);
    return text;
}

/* The list on top of the stack keeps both its strings and, as one of its fields, the array that points to them. */
static RoostPlacement *array_of_placements(lua_State *L, lua_Integer count) {
    bool made = lua_getfield(L, -1, "array") == LUA_TUSERDATA;
    RoostPlacement *placements = lua_touserdata(L, -1);
    lua_pop(L, 1);
    if (made)
        return placements;
    placements = lua_newuserdatauv(L, (size_t)count * sizeof *placements, 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(L, -2, i + 1);
        placements[i] = (RoostPlacement){string_field(L, "resource"), string_field(L, "node"), string_field(L, "role")};
        lua_pop(L, 1);
    }
    lua_setfield(L, -2, "array");
    return placements;
}

static int serve(lua_State *L) {
    Call *call = lua_touserdata(L, 1);
    push_arguments(L, call);
    lua_call(L, 3, 2);
    call->status = (RoostStatus)lua_tointeger(L, -2);
    if (lua_type(L, -1) == LUA_TSTRING) {
        call->text = lua_tostring(L, -1);
    } else if (lua_istable(L, -1)) {
        call->number = (lua_Integer)lua_rawlen(L, -1);
        call->placements = array_of_placements(L, call->number);
    } else {
        call->number = lua_tointeger(L, -1);
    }
    return 1;
}

static RoostStatus refuse(RoostEngine *engine, const char *why) {
    if (engine != NULL)
        engine->error = why;
    return ROOST_ERROR_USAGE;
}

static RoostStatus invoke(RoostEngine *engine, Call *call) {
    if (engine == NULL || engine->busy)
        return refuse(engine, "the engine is in the middle of a call");
    lua_State *L = engine->L;
    lua_settop(L, SERVE);
    lua_pushcfunction(L, serve);
    lua_pushlightuserdata(L, call);
    lua_pushvalue(L, SERVE);

    locale_t hosts = uselocale(engine->locale);
    engine->busy = true;
    int ending = lua_pcall(L, 2, 1, 0);
    engine->busy = false;
    uselocale(hosts);

    if (ending != LUA_OK) {
        call->status = ending == LUA_ERRMEM ? ROOST_ERROR_MEMORY : ROOST_ERROR_INTERNAL;
        call->text = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "internal error";
    }
    engine->error = call->status == ROOST_OK ? "" : call->text;
    return call->status;
}

static int start(lua_State *L) {
    luaL_openlibs(L);
    roost_preload(L);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "roost.host.engine");
    lua_call(L, 1, 1);
    return 1;
}

RoostEngine *roost_engine_new(void) {
    return roost_engine_new_with(NULL, NULL);
}

RoostEngine *roost_engine_new_with(RoostAllocator allocator, void *data) {
    RoostEngine *engine = malloc(sizeof *engine);
    if (engine == NULL)
        return NULL;
    *engine = (RoostEngine){
        .locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
        .error = "",
    };
    engine->L = allocator != NULL ? lua_newstate(allocator, data) : lua_newstate(roost_pool, &engine->pool);
    if (engine->L != NULL && engine->locale != (locale_t)0) {
        lua_pushcfunction(engine->L, start);
        locale_t hosts = uselocale(engine->locale);
        int ending = lua_pcall(engine->L, 0, 1, 0);
        uselocale(hosts);
        if (ending == LUA_OK)
            return engine;
    }
    roost_engine_free(engine);
    return NULL;
}

void roost_engine_free(RoostEngine *engine) {
    if (engine == NULL)
        return;
    if (engine->L != NULL)
        lua_close(engine->L);
    if (engine->locale != (locale_t)0)
        freelocale(engine->locale);
    roost_pool_clear(&engine->pool);
    free(engine);
}

const char *roost_engine_error(const RoostEngine *engine) {
    return engine != NULL ? engine->error : "there is no engine";
}

RoostStatus roost_engine_set(RoostEngine *engine, const char *setting, const char *value) {
    return invoke(engine, &(Call){.method = "set", .first = setting, .second = value});
}

RoostStatus roost_engine_load_file(RoostEngine *engine, const char *path) {
    return invoke(engine, &(Call){.method = "load_file", .first = path});
}

RoostStatus roost_engine_load(RoostEngine *engine, const char *bytes, size_t size, const char *name) {
    return invoke(engine, &(Call){.method = "load", .first = name, .second = bytes, .second_size = &size});
}

RoostStatus roost_engine_add_policy(RoostEngine *engine, const char *policy) {
    return invoke(engine, &(Call){.method = "add_policy", .first = policy});
}

RoostStatus roost_engine_add_policy_text(RoostEngine *engine, const char *bytes, size_t size, const char *name) {
    return invoke(engine, &(Call){.method = "add_policy_text", .first = name, .second = bytes, .second_size = &size});
}

RoostStatus roost_engine_add_profile(RoostEngine *engine, const char *profile) {
    return invoke(engine, &(Call){.method = "add_profile", .first = profile});
}

RoostStatus roost_engine_add_profile_text(RoostEngine *engine, const char *bytes, size_t size, const char *name) {
    return invoke(engine, &(Call){.method = "add_profile_text", .first = name, .second = bytes, .second_size = &size});
}

RoostStatus roost_engine_add_scorer(RoostEngine *engine, const char *name, RoostScorer scorer, void *data) {
    const Scorer closure = {scorer, data};
    return invoke(engine, &(Call){.method = "add_scorer", .first = name, .scorer = scorer ? &closure : NULL});
}

RoostStatus roost_engine_add_event(RoostEngine *engine, const char *event, const char *value) {
    return invoke(engine, &(Call){.method = "add_event", .first = event, .second = value});
}

RoostStatus roost_engine_clear(RoostEngine *engine) {
    return invoke(engine, &(Call){.method = "clear"});
}

RoostStatus roost_engine_plan(RoostEngine *engine) {
    return invoke(engine, &(Call){.method = "plan"});
}

RoostStatus roost_engine_update(RoostEngine *engine, const char *bytes, size_t size) {
    return invoke(engine, &(Call){.method = "update", .second = bytes, .second_size = &size});
}

RoostStatus roost_engine_commit(RoostEngine *engine) {
    return invoke(engine, &(Call){.method = "commit"});
}

RoostStatus roost_engine_discard(RoostEngine *engine) {
    return invoke(engine, &(Call){.method = "discard"});
}

#define NO_PLACE "there is no place for the result"

RoostStatus roost_engine_placements(RoostEngine *engine, const RoostPlacement **placements, size_t *count) {
    if (placements == NULL || count == NULL)
        return refuse(engine, NO_PLACE);
    Call call = {.method = "placements"};
    RoostStatus status = invoke(engine, &call);
    *placements = call.placements;
    *count = status == ROOST_OK ? (size_t)call.number : 0;
    return status;
}

RoostStatus roost_engine_score(RoostEngine *engine, const char *resource, const char *node, int *score) {
    if (score == NULL)
        return refuse(engine, NO_PLACE);
    Call call = {.method = "score", .first = resource, .second = node};
    RoostStatus status = invoke(engine, &call);
    *score = (int)call.number;
    return status;
}

static RoostStatus ask_for_text(RoostEngine *engine, Call *call, const char **text) {
    if (text == NULL)
        return refuse(engine, NO_PLACE);
    RoostStatus status = invoke(engine, call);
    *text = status == ROOST_OK ? call->text : NULL;
    return status;
}

RoostStatus roost_engine_json(RoostEngine *engine, const char *what, const char **json) {
    return ask_for_text(engine, &(Call){.method = "json", .first = what}, json);
}

RoostStatus roost_engine_explain(RoostEngine *engine, const char *resource, const char *node, const char **json) {
    return ask_for_text(engine, &(Call){.method = "explain", .first = resource, .second = node}, json);
}

RoostStatus roost_engine_format(RoostEngine *engine, const char *verb, const char *format, const char **text) {
    return ask_for_text(engine, &(Call){.method = "format", .first = verb, .second = format}, text);
}
