#include "cluster.h"

#include <glib/gstdio.h>
#include <locale.h>

static void with_engine(gconstpointer test) {
    RoostEngine *engine = roost_engine_new();
    assert_ok(engine, load_cluster(engine));
    ((void (*)(RoostEngine *))test)(engine);
    roost_engine_free(engine);
}

static void assert_fails(RoostEngine *engine, RoostStatus got, RoostStatus wanted, const char *pattern) {
    if (!g_pattern_match_simple(pattern, roost_engine_error(engine)))
        g_assert_cmpstr(roost_engine_error(engine), ==, pattern);
    g_assert_cmpint(got, ==, wanted);
}

static void gives_placements_and_scores(RoostEngine *engine) {
    const char *node = plan_web(engine);
    int score;
    assert_ok(engine, roost_engine_score(engine, "db", node, &score));
    g_assert_cmpint(score, ==, 50);
    assert_ok(engine, roost_engine_score(engine, "web", "n2", &score));
    g_assert_cmpint(score, ==, -ROOST_SCORE_INFINITY);
    g_assert_cmpstr(node, ==, "n1");
}

static void keeps_its_json_until_the_next_plan(RoostEngine *engine) {
    const char *place, *scores, *warnings;
    plan_web(engine);
    assert_ok(engine, roost_engine_json(engine, "place", &place));
    assert_ok(engine, roost_engine_json(engine, "scores", &scores));
    assert_ok(engine, roost_engine_json(engine, "warnings", &warnings));
    g_assert_nonnull(strstr(place, "\"nodes\":[\"n1\"]"));
    g_assert_nonnull(strstr(scores, "\"scores\":{\"n1\":50,\"n2\":0}"));
    g_assert_nonnull(strstr(warnings, "online"));
}

static void applies_events_until_they_are_cleared(RoostEngine *engine) {
    assert_ok(engine, roost_engine_add_event(engine, "standby", "n1"));
    g_assert_cmpstr(plan_web(engine), ==, "n2");
    assert_ok(engine, roost_engine_add_event(engine, "then", NULL));
    assert_ok(engine, roost_engine_add_event(engine, "ban", "db@n2"));
    g_assert_null(plan_web(engine));
    assert_ok(engine, roost_engine_clear(engine));
    g_assert_cmpstr(plan_web(engine), ==, "n1");
}

static void imitates_the_release_that_is_set(RoostEngine *engine) {
    const char *scores;
    assert_ok(engine, roost_engine_set(engine, "release", "2.0.5"));
    plan_web(engine);
    assert_ok(engine, roost_engine_json(engine, "scores", &scores));
    g_assert_nonnull(strstr(scores, "pcmk__native_allocate"));
}

static void sandboxes_a_policy_unless_it_is_trusted(RoostEngine *engine) {
    const char *uses_io = "assert(io.stdout) return { score = function() end }";
    assert_fails(engine, add_policy_text(engine, uses_io), ROOST_ERROR_SCRIPT, "policy.lua:1: io is not available*");
    assert_ok(engine, roost_engine_set(engine, "trust", "true"));
    assert_ok(engine, add_policy_text(engine, uses_io));
}

static void works_after_a_policy_has_failed(RoostEngine *engine) {
    assert_ok(engine, add_policy_text(engine, "return { score = function() return ('x'):rep(1 << 29) end }"));
    assert_fails(engine, roost_engine_plan(engine), ROOST_ERROR_SCRIPT, "policy.lua*score*limit of 256 MiB");
    assert_ok(engine, roost_engine_clear(engine));
    assert_ok(engine, add_policy_text(engine, AVOID_N1));
    g_assert_cmpstr(plan_web(engine), ==, "n2");
}

static int prefer_n2_and_reenter(void *engine, const char *resource, const char *node) {
    (void)resource;
    assert_fails(engine, roost_engine_plan(engine), ROOST_ERROR_USAGE, "*middle of a call");
    return strcmp(node, "n2") == 0 ? 51 : 0;
}

static void asks_a_scorer_that_cannot_reenter(RoostEngine *engine) {
    assert_ok(engine, roost_engine_add_scorer(engine, "n2", prefer_n2_and_reenter, engine));
    g_assert_cmpstr(plan_web(engine), ==, "n2");
}

static void forgets_the_cluster_after_bad_input(RoostEngine *engine) {
    assert_fails(engine, roost_engine_load(engine, "<cib>\n<a></b>", 13, "bad"), ROOST_ERROR_INPUT, "bad:2: *");
    assert_fails(engine, roost_engine_plan(engine), ROOST_ERROR_USAGE, "there is no cluster*");
    assert_fails(engine, roost_engine_load_file(engine, "none.xml"), ROOST_ERROR_INPUT, "none.xml: *");
}

static void refuses_wrong_calls(RoostEngine *engine) {
    const RoostStatus usage = ROOST_ERROR_USAGE;
    int score;
    assert_fails(engine, roost_engine_score(engine, "db", "n1", &score), usage, "there is no plan*");
    plan_web(engine);
    assert_fails(engine, roost_engine_score(engine, "wbe", "n1", &score), usage, "*did you mean \"web\"*");
    assert_fails(engine, roost_engine_score(engine, "db", NULL, &score), usage, "there is no node");
    assert_fails(engine, roost_engine_json(engine, "place", NULL), usage, "there is no place for the result");
    assert_fails(engine, roost_engine_set(engine, "trsut", "true"), usage, "*did you mean \"trust\"*");
    assert_fails(engine, roost_engine_set(engine, "trust", "yes"), usage, "trust is *");
    assert_fails(engine, roost_engine_add_event(engine, "standby", NULL), usage, "standby takes NODE");
    assert_fails(engine, roost_engine_add_scorer(engine, "none", NULL, NULL), usage, "there is no scorer");
    assert_fails(engine, roost_engine_load(engine, NULL, 9, NULL), usage, "there is no input");
    assert_fails(NULL, roost_engine_plan(NULL), usage, "there is no engine");
}

static int note_character_size(void *size, const char *resource, const char *node) {
    (void)resource, (void)node;
    *(size_t *)size = MB_CUR_MAX;
    return 0;
}

static void plans_in_the_c_locale_and_restores_the_hosts(RoostEngine *engine) {
    size_t size_while_planning = 0;
    g_assert_nonnull(setlocale(LC_ALL, "C.UTF-8"));
    assert_ok(engine, roost_engine_add_scorer(engine, "locale", note_character_size, &size_while_planning));
    plan_web(engine);
    g_assert_cmpuint(size_while_planning, ==, 1);
    g_assert_cmpuint(MB_CUR_MAX, >, 1);
    setlocale(LC_ALL, "C");
}

static void plans_and_formats_with_a_profile_file(RoostEngine *engine) {
    const char *file = "return function(base) return base:with({ formats = { short = { scores = function(answer, write)"
                       "  write(answer.release) end } } }) end";
    const char *text;
    assert_ok(engine, roost_engine_set(engine, "release", "2.0.5"));
    assert_ok(engine, roost_engine_add_profile_text(engine, file, strlen(file), "mine.lua"));
    assert_fails(engine, roost_engine_add_profile_text(engine, "return 1", 8, "bad.lua"), ROOST_ERROR_SCRIPT, "bad*");
    plan_web(engine);
    assert_ok(engine, roost_engine_format(engine, "scores", "short", &text));
    g_assert_cmpstr(text, ==, "2.0.5");
    assert_fails(engine, roost_engine_format(engine, "place", "short", &text), ROOST_ERROR_USAGE, "unknown format*");
}

static void takes_its_input_and_events_from_the_profile(RoostEngine *engine) {
    const char *fleet = "return { nodes = { 'n1', 'n2' }, resources = { 'db', { id = 'web', running = 'n1' } } }";
    assert_ok(engine, roost_engine_set(engine, "profile", "simple"));
    assert_ok(engine, roost_engine_load(engine, fleet, strlen(fleet), "fleet.lua"));
    assert_fails(engine, roost_engine_add_event(engine, "quorum", "false"), ROOST_ERROR_USAGE, "*\"quorum\"*");
    assert_ok(engine, roost_engine_add_event(engine, "standby", "n1"));
    g_assert_cmpstr(plan_web(engine), ==, "n2");
}

static void takes_an_altered_script(RoostEngine *engine) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *room = g_build_filename(folder, "policies", NULL);
    g_autofree char *file = g_build_filename(room, "pack.lua", NULL);
    const char *warnings;
    g_mkdir(room, 0700);
    g_assert_true(g_file_set_contents(file, AVOID_N1, -1, NULL));
    assert_ok(engine, roost_engine_set(engine, "scripts", folder));
    assert_ok(engine, roost_engine_add_policy(engine, "pack"));
    g_assert_cmpstr(plan_web(engine), ==, "n2");
    assert_ok(engine, roost_engine_json(engine, "warnings", &warnings));
    g_assert_nonnull(strstr(warnings, "pack.lua"));
    g_remove(file), g_rmdir(room), g_rmdir(folder);
}

#define ADD(test) g_test_add_data_func("/engine/" #test, (gconstpointer)(test), with_engine)

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    ADD(gives_placements_and_scores);
    ADD(keeps_its_json_until_the_next_plan);
    ADD(applies_events_until_they_are_cleared);
    ADD(imitates_the_release_that_is_set);
    ADD(sandboxes_a_policy_unless_it_is_trusted);
    ADD(works_after_a_policy_has_failed);
    ADD(asks_a_scorer_that_cannot_reenter);
    ADD(forgets_the_cluster_after_bad_input);
    ADD(refuses_wrong_calls);
    ADD(plans_in_the_c_locale_and_restores_the_hosts);
    ADD(plans_and_formats_with_a_profile_file);
    ADD(takes_its_input_and_events_from_the_profile);
    ADD(takes_an_altered_script);
    return g_test_run();
}
