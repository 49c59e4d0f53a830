# The commands that Roost prints, through the real sh, pcs and crm. They only ever get files, and need no cluster.

.PHONY: test-shells

test-shells: all ## run the commands that Roost prints through pcs and crm, on files
	@$(WITH_ROOST) $(BUSTED) tests/shells/commands_test.lua tests/shells/mends_test.lua
