rockspec_format = "3.0"
package = "roost"
version = "0.1.0-1"
-- `make dist` makes this file. `make rock` also writes a rockspec whose source is the checkout.
source = { url = "roost-0.1.0.tar.gz" }
description = {
  summary = "An embeddable placement engine for high-availability clusters",
  detailed = "The roost modules and command. Needs libxml2, GLib, zlib, liblzma and libbz2, with their headers.",
}
dependencies = { "lua >= 5.4, < 5.5" }
build = {
  type = "make",
  variables = { LUA = "$(LUA)" },
  install_target = "install-rock",
  install_variables = { BINDIR = "$(BINDIR)", LUADIR = "$(LUADIR)", LUALIBDIR = "$(LIBDIR)" },
  copy_directories = { "docs", "examples" },
}
