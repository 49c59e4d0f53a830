local core = require("roost.core")
local files = require("tests.support.files")

local function bytes(hex)
  return (hex:gsub("%x%x", function(pair)
    return string.char(tonumber(pair, 16))
  end))
end

local TEXT = "<cib><configuration/></cib>"
local PACKED = {
  gzip = bytes("1f8b0800000000000003b349ce4cb2b349cecf4bcb4c2f2d4a2cc9cccfd3b7b3d107890200c4be9a851b000000"),
  bzip2 = bytes(
    "425a6839314159265359e3a06b3400000199800000800539a19600200021a87a2626d2100002b8745c5f8171d322920cd8b3e2ee48a70a12"
      .. "1c740d6680"
  ),
  xz = bytes(
    "fd377a585a000004e6d6b4460200210116000000742fe5a301001a3c6369623e3c636f6e66696775726174696f6e2f3e3c2f6369623e0000"
      .. "c17bb1c99dd1d7710001331bf719885e1fb6f37d010000000004595a"
  ),
}
local THREE_MILLION_ZEROS =
  bytes("425a6839314159265359a64580b20016fa4008c00040000008200030cc09aa69a9022da92045e2ee48a70a1214c8b01640")

local function read(source, limit)
  return core.string_stream(source, limit):read()
end

describe("a stream", function()
  for _, format in ipairs({ "gzip", "bzip2", "xz" }) do
    local packed = PACKED[format]

    it("decompresses " .. format .. " whatever the file is called", function()
      assert.equal(TEXT, core.open_stream(files.write("cib.txt", packed)):read())
    end)

    it("joins " .. format .. " members that follow each other", function()
      assert.equal(TEXT:rep(3000), read(packed:rep(3000)))
    end)

    it("notices " .. format .. " data that is cut short anywhere", function()
      for size = 6, #packed - 1 do
        assert.same({ nil, "the " .. format .. " data is cut short" }, { read(packed:sub(1, size)) })
      end
    end)

    it("notices damaged " .. format .. " data", function()
      local damaged = packed:sub(1, -8) .. "????" .. packed:sub(-3)
      assert.same({ nil, "the " .. format .. " data is damaged" }, { read(damaged) })
    end)
  end

  it("leaves unread what it peeks at", function()
    local stream = core.string_stream("abcdef")
    assert.equal("ab", stream:read(2))
    assert.equal("cdef", stream:peek())
    assert.equal("cdef", stream:read())
    assert.equal("", stream:peek())
  end)

  it("can have a lower limit for a file that is compressed", function()
    assert.equal("abc", core.open_stream(files.write("plain", "abc"), 9, 2):read())
    local _, message = core.open_stream(files.write("packed", THREE_MILLION_ZEROS), 9 << 20, 1 << 20):read()
    assert.equal("larger than the limit of 1 MiB once decompressed", message)
  end)

  it("gives as many bytes as its limit, and no more", function()
    assert.equal(3000000, #read(THREE_MILLION_ZEROS, 3000000))
    assert.same({ nil, "larger than the limit of 1 MiB once decompressed" }, { read(THREE_MILLION_ZEROS, 1 << 20) })
    assert.same({ nil, "larger than the limit of 2 bytes" }, { read("abc", 2) })
  end)

  it("cannot be used once closed", function()
    local stream = core.string_stream("abc")
    do
      local _ <close> = stream
    end
    assert.error_matches(function()
      stream:read()
    end, "closed stream")
  end)
end)

describe("from_utf16", function()
  it("follows the byte order mark", function()
    assert.equal("a€", core.from_utf16("\xff\xfea\0\xac\x20"))
    assert.equal("a€", core.from_utf16("\xfe\xff\0a\x20\xac"))
  end)

  it("gives nothing for half a character", function()
    assert.is_nil(core.from_utf16("\xff\xfea"))
  end)
end)
