# Checks against Pacemaker itself. docs/conformance.md describes both.

PEERS ?= $(or $(wildcard $(HOME)/.cache/pacemaker-peers/bin/crm_simulate-*),crm_simulate)
SEED ?= 1
INPUTS ?= 1000

.PHONY: differential conformance

differential: all ## compare with crm_simulate on random clusters
	@mkdir -p $(BUILD)/differences
	@status=0; for peer in $(PEERS); do \
		TZ=UTC $(WITH_ROOST) $(LUA) tests/differential/hunt.lua $$peer $(SEED) $(INPUTS) $(BUILD)/differences $(CIBS) \
			|| status=1; \
	done; exit $$status

conformance: all ## run Pacemaker's regression cases: make conformance PACEMAKER=DIR RELEASE=R
	@TZ=UTC $(WITH_ROOST) $(BUILD)/roost run tests/differential/regressions.lua '$(PACEMAKER)' '$(RELEASE)'
