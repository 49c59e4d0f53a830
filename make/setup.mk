# Installs what Roost's build and checks need, where it is missing.

.PHONY: setup setup-dev

ifneq ($(filter setup setup-dev,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

TOOLS := $(abspath $(BUILD))/tools
export PATH := $(PATH):$(TOOLS)/node_modules/.bin:$(TOOLS)/lua-language-server/bin

setup: ## install the packages that building and testing need
	@make/apt-install gcc libc6-dev pkgconf lua5.4 liblua5.4-dev libxml2-dev libglib2.0-dev libbz2-dev zlib1g-dev \
		liblzma-dev libjansson-dev libarchive-dev lua-busted python3 bzip2 xz-utils

setup-dev: setup ## install the tools that all the other checks need
	@make/apt-install lua-check shellcheck clang clang-format clang-tidy libclang-rt-dev luarocks dpkg-dev git zip \
		unzip zsh groff-base chromium time $$(command -v npm >/dev/null || echo npm)
	@make/apt-install pcs crmsh pacemaker pacemaker-resource-agents
	@command -v stylua >/dev/null || npm install --silent --prefix $(TOOLS) @johnnymorganz/stylua-bin@2.5.2
	@command -v lua-language-server >/dev/null || \
		micromamba create -q -y -p $(TOOLS)/lua-language-server -c conda-forge lua-language-server=3.17.1
