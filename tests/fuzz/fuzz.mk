# libFuzzer targets, under ASan and UBSan. `make fuzz-cib` runs one. A finding is left in $(BUILD)/fuzz/findings/;
# once it is mended, keep it in tests/fuzz/seeds/, where each run starts by replaying it.

FUZZ_TARGETS := cib crm pcs archives bindings updates
FUZZ_SECONDS ?= 600
FUZZ_SMOKE_RUNS ?= 1000
FUZZ_BUILD := $(abspath $(BUILD))/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

# Leaks are looked for once, at exit: between runs, Lua's garbage would set off the search every time.
fuzz_run = LUA_PATH_5_4='$(FUZZ_BUILD)/lua/?.lua;$(FUZZ_BUILD)/lua/?/init.lua;./?.lua;;' G_SLICE=always-malloc \
	ROOST_FUZZ_TARGET=tests.fuzz.targets.$(1) $(FUZZ_BUILD)/fuzz-driver -dict=tests/fuzz/words.dict -max_len=16384 \
	-timeout=25 -detect_leaks=0 -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/findings/$(1)-

.PHONY: fuzz fuzz-smoke fuzzer $(FUZZ_TARGETS:%=fuzz-%) $(FUZZ_TARGETS:%=fuzz-smoke-%)

fuzz: $(FUZZ_TARGETS:%=fuzz-%) ## fuzz the readers and the bindings, for FUZZ_SECONDS each
fuzz-smoke: $(FUZZ_TARGETS:%=fuzz-smoke-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzer
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(call fuzz_run,$*) -max_total_time=$(FUZZ_SECONDS) $(FUZZ_BUILD)/corpus/$* tests/fuzz/seeds/$*

$(FUZZ_TARGETS:%=fuzz-smoke-%): fuzz-smoke-%: fuzzer
	@rm -rf $(FUZZ_BUILD)/smoke/$* && mkdir -p $(FUZZ_BUILD)/smoke/$*
	$(call fuzz_run,$*) -seed=1 -runs=$(FUZZ_SMOKE_RUNS) $(FUZZ_BUILD)/smoke/$* tests/fuzz/seeds/$*

fuzzer:
	@mkdir -p $(FUZZ_BUILD)/findings
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(FUZZ_BUILD)/fuzz-driver

# The driver is not instrumented, since its hook runs for every line of Lua.
$(BUILD)/fuzz-driver: tests/fuzz/driver.c $(CORE_OBJECTS) | $(BUILD)/scripts.c
	$(CC) $(LANGUAGE) $(INCLUDES) -O2 -g -c -o $@.o $<
	$(LINK) -fsanitize=fuzzer -o $@ $@.o $(CORE_OBJECTS) $(LUA_LIBS) $(LIBS)
