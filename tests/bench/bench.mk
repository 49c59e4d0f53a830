# docs/performance.md gives the method and the current figures.

PEER ?= crm_simulate

.PHONY: bench bench-chains bench-engine

bench: all $(BUILD)/bench/warm ## time Roost beside crm_simulate
	@$(WITH_ROOST) $(LUA) tests/bench/bench.lua $(BUILD)/bench '$(PEER)' $(BUILD)/bench/warm
	@$(MAKE) -s bench-engine

bench-chains: all ## show how time grows with the length of a chain
	@mkdir -p $(BUILD)/bench
	@$(WITH_ROOST) $(LUA) tests/bench/chains.lua $(BUILD)/bench

bench-engine: $(BUILD)/bench/decisions ## time only the decisions of a warm engine
	@$< 200 5000 && $< 200 50000 && $< 2000 50000 && $< 200 5000 1000000

$(BUILD)/bench/warm $(BUILD)/bench/decisions: $(BUILD)/bench/%: $(BUILD)/objects/tests/bench/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LUA_LIBS) $(LIBS)
