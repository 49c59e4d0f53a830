/* Roost, the placement engine, for programs that embed it.
 *
 * An engine holds one cluster, the policies and events to plan it with, and the last plan. Engines share nothing, so
 * each may be used by another thread, though by one at a time. No function prints, exits or aborts. */
#ifndef ROOST_H
#define ROOST_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct RoostEngine RoostEngine;

/* After any of these the engine can be used again, and roost_engine_error() says what went wrong. */
typedef enum {
    ROOST_OK = 0,
    ROOST_ERROR_USAGE = 2,  /* a wrong call, or an unknown name */
    ROOST_ERROR_INPUT = 3,  /* input that cannot be read */
    ROOST_ERROR_SCRIPT = 4, /* a policy, a profile or a description failed */
    ROOST_ERROR_MEMORY = 5,
    ROOST_ERROR_INTERNAL = 70,
} RoostStatus;

/* The score that Pacemaker calls INFINITY. */
#define ROOST_SCORE_INFINITY 1000000

typedef struct {
    const char *resource; /* a primitive, or an instance such as "db:0" */
    const char *node;     /* NULL if it is stopped */
    const char *role;
} RoostPlacement;

/* A policy in C: the score to add for this resource on this node. -ROOST_SCORE_INFINITY refuses the node.
 * It must return, and must not use the engine. */
typedef int (*RoostScorer)(void *data, const char *resource, const char *node);

/* As Lua's lua_Alloc: frees `block` if `new_size` is 0, and is otherwise realloc(). */
typedef void *(*RoostAllocator)(void *data, void *block, size_t old_size, size_t new_size);

/* These two give NULL if there is no memory. */
RoostEngine *roost_engine_new(void);
RoostEngine *roost_engine_new_with(RoostAllocator allocator, void *data);
void roost_engine_free(RoostEngine *engine);

/* One line about the last call, or "" if it succeeded. It lasts until the next call. */
const char *roost_engine_error(const RoostEngine *engine);

/* The settings are "profile" (as --profile names it), "release", "now", "scripts" (a folder, as for --scripts) and
 * "trust" ("true" or "false"). NULL restores the default. Setting "profile" forgets the profiles that were added. */
RoostStatus roost_engine_set(RoostEngine *engine, const char *setting, const char *value);

/* A profile as --profile names it, or the text of a profile file. A file gets the profile so far as its base.
 * Choose the profile before loading, since it says which input is valid. */
RoostStatus roost_engine_add_profile(RoostEngine *engine, const char *profile);
RoostStatus roost_engine_add_profile_text(RoostEngine *engine, const char *bytes, size_t size, const char *name);

/* Each takes whatever the command takes as FILE, and drops the cluster before even if it fails.
 * `name` is for messages. */
RoostStatus roost_engine_load_file(RoostEngine *engine, const char *path);
RoostStatus roost_engine_load(RoostEngine *engine, const char *bytes, size_t size, const char *name);

/* A policy as --policy names it, as the text of a Lua file, or as a C function. */
RoostStatus roost_engine_add_policy(RoostEngine *engine, const char *policy);
RoostStatus roost_engine_add_policy_text(RoostEngine *engine, const char *bytes, size_t size, const char *name);
RoostStatus roost_engine_add_scorer(RoostEngine *engine, const char *name, RoostScorer scorer, void *data);

/* `event` is the command's option without its dashes, such as "node-fail". `value` is NULL if it takes none. */
RoostStatus roost_engine_add_event(RoostEngine *engine, const char *event, const char *value);

/* Forgets the policies and the events. */
RoostStatus roost_engine_clear(RoostEngine *engine);

/* Changes a description that was loaded, by some JSON. It is taken whole or not at all. Pacemaker's profiles refuse it.
 */
RoostStatus roost_engine_update(RoostEngine *engine, const char *bytes, size_t size);

RoostStatus roost_engine_plan(RoostEngine *engine);

/* Makes the last plan the state, with the updates before it. Or goes back to the last commit or load. */
RoostStatus roost_engine_commit(RoostEngine *engine);
RoostStatus roost_engine_discard(RoostEngine *engine);

/* These read the last plan, of which there is none after an update or a discard. What they give lasts until the engine
 * next plans or loads, or is freed. */
RoostStatus roost_engine_placements(RoostEngine *engine, const RoostPlacement **placements, size_t *count);
/* A node that the resource has no score on gives -ROOST_SCORE_INFINITY. */
RoostStatus roost_engine_score(RoostEngine *engine, const char *resource, const char *node, int *score);
/* `what` is "changes", "place", "scores" or "warnings". Or it is "state": a description of the cluster with its
 * updates, which needs no plan, and lasts until it is next asked for. */
RoostStatus roost_engine_json(RoostEngine *engine, const char *what, const char **json);
/* What `roost explain --format json` prints. `node` may be NULL. */
RoostStatus roost_engine_explain(RoostEngine *engine, const char *resource, const char *node, const char **json);
/* The answer of `verb`, "place" or "scores", in one of the profile's formats. */
RoostStatus roost_engine_format(RoostEngine *engine, const char *verb, const char *format, const char **text);

/* For a host with a Lua 5.4 state of its own, in which the standard libraries are open: makes `require "roost"` work
 * there. It is a lua_CFunction, and may raise Lua's memory error. */
struct lua_State;
int roost_preload(struct lua_State *L);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
