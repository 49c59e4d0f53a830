# Builds and tests Roost. Everything that is made goes under $(BUILD). `make help` prints the comments after "##".

VERSION := 0.1.0
BUILD ?= build
LUA ?= lua5.4
LUA_PACKAGE ?= lua5.4
CFLAGS ?= -O3

# Asked when they are used, so that `make setup all` finds what it has just installed.
PACKAGES := libxml-2.0 glib-2.0 zlib liblzma jansson
INCLUDES = -Icore -Icore/host $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LUA_PACKAGE) $(PACKAGES)))
LIBS = $(shell pkg-config --libs $(PACKAGES)) -larchive -lbz2 -lm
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

.PHONY: all library test spec sanitized demo clean help
.DELETE_ON_ERROR:

# The command and the Lua modules

all: $(BUILD)/roost $(MODULES)/core.so ## build the command, build/roost, and the Lua modules (the default)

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

# The command starts and runs faster with Lua inside it, so it takes the static Lua if a trial program links with that.
# Only Lua's own library is static, whatever else pkg-config lists. -E exports its API to a user's C modules.
STATIC_LUA = -Wl,-E $(patsubst -llua%,-l:liblua%.a,$(shell pkg-config --static --libs $(LUA_PACKAGE)))
STATIC_LUA_LINKS = $(shell echo 'void *luaL_newstate(void); int main(void) { return !luaL_newstate(); }' | \
	$(LINK) -o $(BUILD)/objects/trial -x c - $(STATIC_LUA) $(LIBS) 2>/dev/null && echo yes)
COMMAND_LUA ?= $(if $(STATIC_LUA_LINKS),$(STATIC_LUA),$(LUA_LIBS))

# Each shared library adds to the start of every run, so the command takes the static ones of these that are there.
# Of libarchive that is only the reader of tar, which needs no other library. For libxml2, see core/command/no_icu.c.
COMMAND_STATIC ?= libarchive.a libxml2.a libjansson.a libglib-2.0.a libbz2.a liblzma.a libz.a
STATIC_FOUND = $(wildcard $(foreach archive,$(COMMAND_STATIC),$(shell $(CC) -print-file-name=$(archive))))
STATIC_LIBS = $(foreach path,$(STATIC_FOUND),$(path) -Xlinker --exclude-libs=$(notdir $(path))) \
	$(shell pkg-config --static --libs glib-2.0)

$(BUILD)/roost: $(COMMAND_OBJECTS) $(ENGINE_OBJECTS)
	$(LINK) -o $@ $^ $(COMMAND_LUA) $(STATIC_LIBS) $(LIBS)

# The library

SONAME := libroost.so.0

library: $(BUILD)/libroost.a $(BUILD)/$(SONAME) ## build libroost, for programs that embed Roost

$(BUILD)/libroost.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) core/host/exports.map
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,core/host/exports.map,--no-undefined \
		-o $@ $(LIBRARY_OBJECTS) $(LUA_LIBS) $(LIBS)

# The tests and the demonstration

BUSTED = $(LUA) $(shell command -v busted)
SPECS ?= tests

C_TESTS := $(basename $(wildcard tests/core/*.c tests/host/*.c))
THREAD_TEST := tests/host/threads
SANITIZE := -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all

# The command is also a Lua interpreter, so its sanitized build can run the specs that lean on C.
test: all sanitized ## run all the tests, the C ones under sanitizers
	@$(WITH_ROOST) G_SLICE=always-malloc make/tally '$(BUSTED) -o TAP tests' \
		'$(BUILD)/asan/roost run $(lastword $(BUSTED)) -o TAP tests/core tests/sandbox' \
		$(C_TESTS:%=$(BUILD)/asan/%) $(BUILD)/tsan/$(THREAD_TEST)

spec: all ## run only the Lua specs, or some of them: make spec SPECS=tests/cli
	@$(WITH_ROOST) $(BUSTED) $(SPECS)

sanitized:
	@$(MAKE) -s BUILD=$(BUILD)/asan CFLAGS='$(SANITIZE) -fsanitize=address,undefined' \
		$(addprefix $(BUILD)/asan/,roost $(C_TESTS))
	@$(MAKE) -s BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZE) -fsanitize=thread' $(BUILD)/tsan/$(THREAD_TEST)

$(C_TESTS:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/objects/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LUA_LIBS) $(LIBS)

# awk supplies the last newline, which one of Pacemaker's files lacks.
demo: $(BUILD)/roost ## reproduce five of Pacemaker's own score dumps
	@set -e; for dump in tests/reference/*.scores; do \
		example=examples/$$(basename $$dump .scores).lua; \
		$(BUILD)/roost scores --sort $$example > $(BUILD)/demo.scores; \
		awk 1 $$dump | diff -u - $(BUILD)/demo.scores; \
		echo "roost scores --sort $$example: the same $$(wc -l < $(BUILD)/demo.scores) lines as Pacemaker"; \
	done

# The rest

clean: ## remove all that was made
	rm -rf $(BUILD)

help: ## print this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' $(filter-out %.d,$(MAKEFILE_LIST))

include make/setup.mk packaging/install.mk make/lint.mk
include tests/bench/bench.mk tests/browser/browser.mk tests/differential/differential.mk tests/fuzz/fuzz.mk
include tests/shells/shells.mk
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
