# Tests, linters and the demonstration.

.PHONY: spec

BUSTED ?= $(LUA) $(shell command -v busted)
SPECS ?= tests

# The Lua specs alone, or some of them: make spec SPECS=tests/cli
spec: all
	@$(WITH_ROOST) $(BUSTED) $(SPECS)
