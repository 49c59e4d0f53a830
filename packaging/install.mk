# Every way of installing Roost.

.PHONY: install uninstall install-rock installable dist deb rock

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc
LUADIR ?= $(DATADIR)/lua/5.4
LUALIBDIR ?= $(LIBDIR)/lua/5.4
ZSHDIR ?= $(DATADIR)/zsh/site-functions
LDCONFIG ?= ldconfig

GENERATED := $(addprefix $(BUILD)/,roost.1 roost.bash roost.zsh)

installable: all library $(GENERATED)

$(BUILD)/roost.1: packaging/man.lua
$(BUILD)/roost.bash: packaging/bash.lua
$(BUILD)/roost.zsh: packaging/zsh.lua
$(GENERATED): $(BUILD)/roost
	$(BUILD)/roost run $(filter %.lua,$^) > $@

# What a rock holds. The documents lie as they do in the sources, so that their links hold. The README is their index.
install-rock: all
	install -D $(BUILD)/roost '$(DESTDIR)$(BINDIR)/roost'
	install -D -m 644 $(MODULES)/core.so '$(DESTDIR)$(LUALIBDIR)/roost/core.so'
	@$(call install_tree,$(MODULES),-name '*.lua',$(LUADIR)/roost)
	install -D -m 644 -t '$(DESTDIR)$(LUADIR)/roost/types' lua/types/*.lua
	install -D -m 644 -t '$(DESTDIR)$(DOCDIR)/roost' README.md CHANGELOG.md LICENSE
	@$(call install_tree,docs,,$(DOCDIR)/roost/docs)
	@$(call install_tree,examples,,$(DOCDIR)/roost/examples)

# $(call install_tree,FROM,FIND_TESTS,TO)
install_tree = find $(1) -type f $(2) -printf '%P\n' | while read -r file; do \
	install -D -m 644 "$(1)/$$file" '$(DESTDIR)$(3)'/"$$file" || exit 1; done

install: installable install-rock ## install the command, the library and the modules under PREFIX (/usr/local)
	install -D -m 644 core/host/roost.h '$(DESTDIR)$(INCLUDEDIR)/roost.h'
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libroost.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libroost.so'
	@sed -e 's|@VERSION@|$(VERSION)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@PACKAGES@|$(LUA_PACKAGE) $(PACKAGES)|' packaging/roost.pc.in | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/roost.pc'
	install -D -m 644 $(BUILD)/roost.1 '$(DESTDIR)$(DATADIR)/man/man1/roost.1'
	install -D -m 644 $(BUILD)/roost.bash '$(DESTDIR)$(DATADIR)/bash-completion/completions/roost'
	install -D -m 644 $(BUILD)/roost.zsh '$(DESTDIR)$(ZSHDIR)/_roost'
	@[ -n '$(DESTDIR)' ] || [ "$$(id -u)" != 0 ] || $(LDCONFIG)

uninstall: ## remove them again
	rm -f '$(DESTDIR)$(BINDIR)/roost' '$(DESTDIR)$(INCLUDEDIR)/roost.h' '$(DESTDIR)$(ZSHDIR)/_roost' \
		$(foreach file,libroost.a libroost.so $(SONAME) pkgconfig/roost.pc,'$(DESTDIR)$(LIBDIR)/$(file)') \
		$(foreach file,man/man1/roost.1 bash-completion/completions/roost,'$(DESTDIR)$(DATADIR)/$(file)')
	rm -rf '$(DESTDIR)$(LUADIR)/roost' '$(DESTDIR)$(LUALIBDIR)/roost' '$(DESTDIR)$(DOCDIR)/roost'

dist: ## pack the sources of the last commit
	@mkdir -p $(BUILD)
	git archive --prefix=roost-$(VERSION)/ -o $(BUILD)/roost-$(VERSION).tar.gz HEAD

# A rockspec that fetches from this checkout, and the source rock that is packed from it.
ROCKSPEC := roost-$(VERSION)-1.rockspec
rock: ## pack a source rock for LuaRocks
	@mkdir -p $(BUILD)
	sed 's|^source = .*|source = { url = "git+file://$(CURDIR)" }|' $(ROCKSPEC) > $(BUILD)/$(ROCKSPEC)
	cd $(BUILD) && luarocks --lua-version 5.4 pack $(ROCKSPEC)

MAINTAINER ?= $(shell id -un)
DEB := $(abspath $(BUILD))/deb
deb: installable ## build a Debian package
	rm -rf $(DEB) && mkdir -p $(DEB)/debian $(DEB)/root/DEBIAN && touch $(DEB)/debian/control
	@$(MAKE) -s install DESTDIR=$(DEB)/root PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	depends=$$(cd $(DEB) && dpkg-shlibdeps -O root/usr/bin/roost root/usr/lib/*/$(SONAME)) && \
		sed -e "s|@DEPENDS@|$${depends#*=}|; s|@ARCHITECTURE@|$$(dpkg --print-architecture)|" \
		-e 's|@VERSION@|$(VERSION)|; s|@MAINTAINER@|$(MAINTAINER)|' packaging/control.in > $(DEB)/root/DEBIAN/control
	cp LICENSE $(DEB)/root/usr/share/doc/roost/copyright
	echo 'activate-noawait ldconfig' > $(DEB)/root/DEBIAN/triggers
	chmod -R go=u-w $(DEB)/root
	dpkg-deb --root-owner-group --build $(DEB)/root $(BUILD)
