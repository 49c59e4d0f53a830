#include "../journal.h"
#include "object.h"

enum { MOST_CHANGES = 1 << 28 };

/* Lua holds the journal's memory, so that its limits apply and running out is an ordinary error. */
void roost_begin_change(lua_State *L, const RoostRow *row, int cause) {
    RoostJournal *journal = row->space->journal;
    if (journal == NULL)
        return;
    lua_settop(L, cause);
    uint32_t changes = journal->change_count + (uint32_t)row->space->count;
    if (changes > MOST_CHANGES)
        luaL_error(L, "the journal is full");
    if (changes > journal->change_room) {
        journal->changes = roost_reserve(L, ROOST_KEPT_CHANGES, 2 * (size_t)changes * sizeof(RoostChange));
        journal->change_room = 2 * changes;
    }
    if (journal->entry_count == journal->entry_room) {
        uint32_t room = 2 * journal->entry_room + 64;
        journal->entries = roost_reserve(L, ROOST_KEPT_ENTRIES, room * sizeof(RoostJournalEntry));
        journal->entry_room = room;
    }
    /* The cause of the next entry. If the operation changes nothing, the following one overwrites it. */
    lua_getiuservalue(L, 1, 1);
    lua_rawgeti(L, -1, ROOST_KEPT_CAUSES);
    lua_pushvalue(L, cause);
    lua_rawseti(L, -2, journal->entry_count + 1);
    lua_pop(L, 2);
}

static void set_integer(lua_State *L, const char *key, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, key);
}

static void push_change(lua_State *L, const RoostChange *change, uint32_t source) {
    lua_createtable(L, 0, 6);
    set_integer(L, "amount", change->amount);
    set_integer(L, "score", change->result);
    lua_pushboolean(L, change->replaces);
    lua_setfield(L, -2, "replaces");
    if (change->from != ROOST_NO_NODE) {
        set_integer(L, "source", source);
        roost_push_node(L, change->from);
        lua_setfield(L, -2, "from");
    }
}

/* space:causes(mark, node) -> changes, oldest first */
int roost_space_causes(lua_State *L) {
    enum { CAUSES = 5, CHANGES };
    const RoostJournal *journal = ((RoostSpace *)roost_check_object(L, 1, &roost_space_type))->journal;
    lua_Integer mark = luaL_checkinteger(L, 2);
    RoostNode node = roost_check_node(L, 3);
    if (journal == NULL)
        return luaL_argerror(L, 1, "the journal is off");
    luaL_argcheck(L, mark >= 0 && mark <= journal->entry_count, 2, "not a mark of this space");
    int count = 0;
    for (uint32_t entry = (uint32_t)mark; entry != 0; entry = journal->entries[entry - 1].previous)
        count += roost_journal_find(journal, entry, node) != NULL;
    lua_settop(L, 3);
    lua_getiuservalue(L, 1, 1);
    lua_rawgeti(L, -1, ROOST_KEPT_CAUSES);
    lua_createtable(L, count, 0);
    for (uint32_t entry = (uint32_t)mark; entry != 0; entry = journal->entries[entry - 1].previous) {
        const RoostChange *found = roost_journal_find(journal, entry, node);
        if (found == NULL)
            continue;
        RoostChange change = *found; /* a finalizer that runs below may move the journal */
        push_change(L, &change, journal->entries[entry - 1].source);
        lua_rawgeti(L, CAUSES, entry);
        lua_setfield(L, -2, "cause");
        lua_rawseti(L, CHANGES, count--);
    }
    return 1;
}
