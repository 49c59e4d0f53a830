# Formatters, linters and the type checker. `make setup-dev` installs them.

.PHONY: format lint lint-format lint-lua lint-types lint-c lint-shell

LUA_FOLDERS := core examples lua packaging scripts tests
C_FILES = $(shell find core examples tests -name '*.[ch]')

format: ## format the Lua and the C
	stylua $(LUA_FOLDERS)
	@clang-format -i $(C_FILES)

lint: lint-format lint-lua lint-types lint-c lint-shell ## check the format and the types, and run the linters

lint-format:
	stylua --check $(LUA_FOLDERS)
	@clang-format --dry-run --Werror $(C_FILES)

lint-lua:
	luacheck --quiet --no-color $(LUA_FOLDERS)

# The checker follows `require` only in a tree that is laid out by module name.
lint-types: $(BUILD)/scripts.c
	@rm -rf $(BUILD)/types && mkdir -p $(BUILD)/types
	@cp -R .luarc.json $(MODULES) lua/types examples core/host packaging $(BUILD)/types
	@lua-language-server --check $(BUILD)/types --checklevel=Hint --logpath $(BUILD)/types-log > $(BUILD)/types.out; \
		status=$$?; sed 's/\x1b\[[0-9;]*m//g; s|.*\r *||; s|^.*$(BUILD)/types/||; /^$$/d' $(BUILD)/types.out; exit $$status

lint-c:
	@clang-tidy --quiet $(filter %.c,$(C_FILES)) -- $(LANGUAGE) $(INCLUDES) -fno-caret-diagnostics

lint-shell:
	shellcheck $(filter-out %.mk,$(wildcard .ci/* make/*))
