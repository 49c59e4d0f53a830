# docs/performance.md gives the method and the current figures.

PEER ?= crm_simulate

.PHONY: bench

bench: all $(BUILD)/bench/warm ## time Roost beside crm_simulate
	@$(WITH_ROOST) $(LUA) tests/bench/bench.lua $(BUILD)/bench '$(PEER)' $(BUILD)/bench/warm

$(BUILD)/bench/warm: $(call objects,tests/bench/warm.c) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LUA_LIBS) $(LIBS)
