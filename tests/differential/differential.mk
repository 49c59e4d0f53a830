# Checks against Pacemaker itself. docs/conformance.md describes both.

PEERS ?= $(or $(wildcard $(HOME)/.cache/pacemaker-peers/bin/crm_simulate-*),crm_simulate)
SEED ?= 1
INPUTS ?= 1000

.PHONY: differential conformance

differential: all
	@mkdir -p $(BUILD)/differences
	@status=0; for peer in $(PEERS); do \
		TZ=UTC $(WITH_ROOST) $(LUA) tests/differential/hunt.lua $$peer $(SEED) $(INPUTS) $(BUILD)/differences $(CIBS) \
			|| status=1; \
	done; exit $$status

conformance: all
	@TZ=UTC $(WITH_ROOST) $(BUILD)/roost run tests/differential/regressions.lua '$(PACEMAKER)' '$(RELEASE)'
