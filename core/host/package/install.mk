# The library, and every way of installing Roost.

.PHONY: install uninstall install-rock installable dist deb rock

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
LUADIR ?= $(DATADIR)/lua/5.4
LUALIBDIR ?= $(LIBDIR)/lua/5.4
ZSHDIR ?= $(DATADIR)/zsh/site-functions
LDCONFIG ?= ldconfig

PACKAGING := core/host/package
SONAME := libroost.so.0
GENERATED := $(addprefix $(BUILD)/,roost.1 roost.bash roost.zsh)

installable: all $(BUILD)/libroost.a $(BUILD)/$(SONAME) $(GENERATED)

$(BUILD)/libroost.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) $(PACKAGING)/exports.map
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,$(PACKAGING)/exports.map,--no-undefined \
		-o $@ $(LIBRARY_OBJECTS) $(LUA_LIBS) $(LIBS)

$(BUILD)/roost.1: $(PACKAGING)/man.lua
$(BUILD)/roost.bash: $(PACKAGING)/bash.lua
$(BUILD)/roost.zsh: $(PACKAGING)/zsh.lua
$(GENERATED): $(BUILD)/roost
	$(BUILD)/roost run $(filter %.lua,$^) > $@

# What a rock holds: the command and the modules.
install-rock: all
	install -D $(BUILD)/roost '$(DESTDIR)$(BINDIR)/roost'
	install -D -m 644 $(MODULES)/core.so '$(DESTDIR)$(LUALIBDIR)/roost/core.so'
	@$(call install_tree,$(MODULES),-name '*.lua',$(LUADIR)/roost)

# $(call install_tree,FROM,FIND_TESTS,TO)
install_tree = find $(1) -type f $(2) -printf '%P\n' | while read -r file; do \
	install -D -m 644 "$(1)/$$file" '$(DESTDIR)$(3)'/"$$file" || exit 1; done

install: installable install-rock
	install -D -m 644 core/host/roost.h '$(DESTDIR)$(INCLUDEDIR)/roost.h'
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libroost.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libroost.so'
	@sed -e 's|@VERSION@|$(VERSION)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@PACKAGES@|$(LUA_PACKAGE) $(PACKAGES)|' $(PACKAGING)/roost.pc.in | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/roost.pc'
	install -D -m 644 $(BUILD)/roost.1 '$(DESTDIR)$(DATADIR)/man/man1/roost.1'
	install -D -m 644 $(BUILD)/roost.bash '$(DESTDIR)$(DATADIR)/bash-completion/completions/roost'
	install -D -m 644 $(BUILD)/roost.zsh '$(DESTDIR)$(ZSHDIR)/_roost'
	@$(call install_tree,docs,,$(DATADIR)/doc/roost)
	@$(call install_tree,examples,,$(DATADIR)/doc/roost/examples)
	@[ -n '$(DESTDIR)' ] || [ "$$(id -u)" != 0 ] || $(LDCONFIG)

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/roost' '$(DESTDIR)$(INCLUDEDIR)/roost.h' '$(DESTDIR)$(ZSHDIR)/_roost' \
		$(foreach file,libroost.a libroost.so $(SONAME) pkgconfig/roost.pc,'$(DESTDIR)$(LIBDIR)/$(file)') \
		$(foreach file,man/man1/roost.1 bash-completion/completions/roost,'$(DESTDIR)$(DATADIR)/$(file)')
	rm -rf '$(DESTDIR)$(LUADIR)/roost' '$(DESTDIR)$(LUALIBDIR)/roost' '$(DESTDIR)$(DATADIR)/doc/roost'

# The sources of the last commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=roost-$(VERSION)/ -o $(BUILD)/roost-$(VERSION).tar.gz HEAD

# A rockspec that fetches from this checkout, and the source rock that is packed from it.
ROCKSPEC := roost-$(VERSION)-1.rockspec
rock:
	@mkdir -p $(BUILD)
	sed 's|^source = .*|source = { url = "git+file://$(CURDIR)" }|' $(ROCKSPEC) > $(BUILD)/$(ROCKSPEC)
	cd $(BUILD) && luarocks --lua-version 5.4 pack $(ROCKSPEC)

MAINTAINER ?= $(shell id -un)
DEB := $(abspath $(BUILD))/deb
deb: installable
	rm -rf $(DEB) && mkdir -p $(DEB)/debian $(DEB)/root/DEBIAN && touch $(DEB)/debian/control
	@$(MAKE) -s install DESTDIR=$(DEB)/root PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	depends=$$(cd $(DEB) && dpkg-shlibdeps -O root/usr/bin/roost root/usr/lib/*/$(SONAME)) && \
		sed -e "s|@DEPENDS@|$${depends#*=}|; s|@ARCHITECTURE@|$$(dpkg --print-architecture)|" \
		-e 's|@VERSION@|$(VERSION)|; s|@MAINTAINER@|$(MAINTAINER)|' $(PACKAGING)/control.in > $(DEB)/root/DEBIAN/control
	echo 'activate-noawait ldconfig' > $(DEB)/root/DEBIAN/triggers
	chmod -R go=u-w $(DEB)/root
	dpkg-deb --root-owner-group --build $(DEB)/root $(BUILD)
