# `make` builds the command and the Lua modules. Everything that is made goes under $(BUILD).

VERSION := 0.1.0
BUILD ?= build
LUA ?= lua5.4
LUA_PACKAGE ?= lua5.4
CFLAGS ?= -O3

# Asked when they are used, so that `make setup all` finds what it has just installed.
PACKAGES := libxml-2.0 glib-2.0 zlib liblzma
INCLUDES = -Icore -Icore/host $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LUA_PACKAGE) $(PACKAGES)))
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lbz2 -lm
LUA_LIBS = $(shell pkg-config --libs $(LUA_PACKAGE))

# Scores are exact only if the compiler keeps each floating-point operation as it is written.
LANGUAGE := -std=c11 -D_DEFAULT_SOURCE -DROOST_VERSION='"$(VERSION)"' -ffp-contract=off -Wall -Wextra -Wshadow
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) -fPIC -fvisibility=$(VISIBILITY) -MMD -MP $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
VISIBILITY := hidden

objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
PLAIN_OBJECTS := $(call objects,$(wildcard core/*.c core/pacemaker/*.c))
CORE_OBJECTS := $(PLAIN_OBJECTS) $(call objects,$(wildcard core/bind/*.c))
ENGINE_OBJECTS := $(CORE_OBJECTS) $(call objects,core/host/modules.c) $(BUILD)/objects/scripts.o
LIBRARY_OBJECTS := $(ENGINE_OBJECTS) $(call objects,core/host/engine.c)
COMMAND_OBJECTS := $(call objects,$(wildcard core/command/*.c))

SCRIPTS := $(sort $(shell find lua/roost scripts -type f ! -name '.*' ! -name '*~'))
SCRIPT_FOLDERS := $(shell find lua/roost scripts -type d)
MODULES := $(BUILD)/lua/roost

# Put before a command, this lets stock Lua require the modules of this build, and tests find its command.
WITH_ROOST = LUA_PATH_5_4='$(abspath $(BUILD))/lua/?.lua;$(abspath $(BUILD))/lua/?/init.lua;;' \
	LUA_CPATH_5_4='$(abspath $(BUILD))/lua/?.so;;' ROOST='$(abspath $(BUILD))/roost'

.PHONY: all clean
.DELETE_ON_ERROR:

all: $(BUILD)/roost $(MODULES)/core.so

clean:
	rm -rf $(BUILD)

$(BUILD)/objects/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(call objects,core/bind/module.c): VISIBILITY := default

# Lays the scripts out by module name, and compiles them. The folders count, so that a removed script is noticed.
$(BUILD)/scripts.c: core/host/bundle.lua $(SCRIPTS) $(SCRIPT_FOLDERS)
	@mkdir -p $(patsubst lua/roost%,$(MODULES)%,$(SCRIPT_FOLDERS:scripts%=lua/roost%))
	@find $(MODULES) -name '*.lua' -delete
	@$(LUA) $< $(BUILD)/lua $(SCRIPTS) > $@

$(BUILD)/objects/scripts.o: $(BUILD)/scripts.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(MODULES)/core.so: $(CORE_OBJECTS) | $(BUILD)/scripts.c
	$(LINK) -shared -o $@ $^ $(LIBS)

# The command starts and runs faster with Lua inside it, and exports Lua's API to the C modules of a user's script.
COMMAND_LUA ?= -Wl,-E,-Bstatic $(LUA_LIBS) -Wl,-Bdynamic
$(BUILD)/roost: $(COMMAND_OBJECTS) $(ENGINE_OBJECTS)
	$(LINK) -o $@ $^ $(COMMAND_LUA) $(LIBS)

include $(wildcard .ci/*.mk core/host/package/*.mk tests/*/*.mk)
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
