rockspec_format = "3.0"
package = "roost"
version = "0.1.0-1"
-- `luarocks make` builds this folder and ignores the source. `make rock` writes a rockspec that fetches it with git.
source = { url = "roost-0.1.0.tar.gz" }
description = {
  summary = "An embeddable placement engine for high-availability clusters",
  detailed = "The roost modules and command. Needs libxml2, GLib, Jansson, libarchive, zlib, liblzma and libbz2.",
  license = "MIT",
}
dependencies = { "lua >= 5.4, < 5.5" }
build = {
  type = "make",
  variables = { LUA = "$(LUA)" },
  install_target = "install-rock",
  install_variables = { BINDIR = "$(BINDIR)", LUADIR = "$(LUADIR)", LUALIBDIR = "$(LIBDIR)", DOCDIR = "$(PREFIX)/doc" },
}
