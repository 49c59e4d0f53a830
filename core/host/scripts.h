/* Roost's Lua modules, carried inside the program. */
#ifndef ROOST_SCRIPTS_H
#define ROOST_SCRIPTS_H

#include <stddef.h>

typedef struct {
    const char *name;
    size_t size;
    const char *bytecode;
} RoostScript;

/* Made by bundle.lua. They are sorted by name. */
extern const RoostScript roost_scripts[];
extern const size_t roost_script_count;

#endif
