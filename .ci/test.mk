# The tests and the demonstration.

.PHONY: test spec demo sanitized

BUSTED = $(LUA) $(shell command -v busted)
SPECS ?= tests

C_TESTS := $(basename $(wildcard tests/core/*.c tests/host/*.c))
THREAD_TEST := tests/host/threads
SANITIZE := -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all

# The command is also a Lua interpreter, so its sanitized build can run the specs that lean on C.
test: all sanitized
	@$(WITH_ROOST) G_SLICE=always-malloc .ci/tally '$(BUSTED) -o TAP tests' \
		'$(BUILD)/asan/roost run $(lastword $(BUSTED)) -o TAP tests/core tests/sandbox' \
		$(C_TESTS:%=$(BUILD)/asan/%) $(BUILD)/tsan/$(THREAD_TEST)

# Only the Lua specs, or some of them: make spec SPECS=tests/cli
spec: all
	@$(WITH_ROOST) $(BUSTED) $(SPECS)

sanitized:
	@$(MAKE) -s BUILD=$(BUILD)/asan CFLAGS='$(SANITIZE) -fsanitize=address,undefined' \
		$(addprefix $(BUILD)/asan/,roost $(C_TESTS))
	@$(MAKE) -s BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZE) -fsanitize=thread' $(BUILD)/tsan/$(THREAD_TEST)

$(C_TESTS:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/objects/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LUA_LIBS) $(LIBS)

# awk supplies the last newline, which one of Pacemaker's files lacks.
demo: $(BUILD)/roost
	@set -e; for dump in tests/reference/*.scores; do \
		example=examples/$$(basename $$dump .scores).lua; \
		$(BUILD)/roost scores --sort $$example > $(BUILD)/demo.scores; \
		awk 1 $$dump | diff -u - $(BUILD)/demo.scores; \
		echo "roost scores --sort $$example: the same $$(wc -l < $(BUILD)/demo.scores) lines as Pacemaker"; \
	done
