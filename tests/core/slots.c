/* Slot order, against the hash table that it imitates. */
#include "pacemaker/slots.h"

#include <glib.h>

static guint hash_at(gconstpointer key) {
    return *(const uint32_t *)key;
}

/* A table that holds the nodes, inserted in the order given. Its keys point to their hashes. */
static void order_by_glib(RoostSpace *space, RoostNode *nodes, int count) {
    g_autoptr(GHashTable) table = g_hash_table_new(hash_at, NULL);
    for (int i = 0; i < count; i++)
        g_hash_table_add(table, &space->hashes[nodes[i]]);
    GHashTableIter iterator;
    gpointer key = NULL;
    g_hash_table_iter_init(&iterator, table);
    while (g_hash_table_iter_next(&iterator, &key, NULL))
        *nodes++ = (RoostNode)((uint32_t *)key - space->hashes);
}

static void check_order(GRand *dice, int count, int rehashes) {
    g_autofree RoostSpace *space = roost_space_init(g_malloc(roost_space_size(count)), count);
    g_autofree RoostNode *expected = g_new(RoostNode, count);
    g_autofree RoostNode *found = g_new(RoostNode, count);
    space->hashed = true;
    g_autofree RoostRow *row = roost_row_init(g_malloc(roost_row_size(space)), space);
    for (int i = 0; i < count; i++) {
        space->hashes[i] = count % 2 == 0 ? g_rand_int(dice) : (uint32_t)g_rand_int_range(dice, 0, 2 * count);
        expected[i] = (RoostNode)i;
        roost_row_put(row, expected[i], 0);
    }
    row->rehashes = (uint32_t)rehashes;
    for (int i = 0; i <= rehashes; i++)
        order_by_glib(space, expected, count);
    roost_slots_order(row, found);
    g_assert_cmpmem(found, count * sizeof *found, expected, count * sizeof *expected);
}

static void test_every_small_size(void) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int count = 1; count <= 300; count++)
        check_order(dice, count, count % 4);
}

static void test_largest_size(void) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(2);
    check_order(dice, ROOST_MOST_NODES, 1);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/slots/every small size is ordered as by GLib", test_every_small_size);
    g_test_add_func("/slots/the largest space is too", test_largest_size);
    return g_test_run();
}
