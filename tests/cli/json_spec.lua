local json = require("roost.format.json")

describe("JSON", function()
  it("sorts keys and keeps the order of arrays", function()
    assert.equal('{"a":[3,1.5,false],"b":null}', json.encode({ b = json.null, a = { 3, 1.5, false } }))
  end)

  it("takes an empty table for an array unless it is marked", function()
    assert.equal("[[],{}]", json.encode({ {}, json.object({}) }))
  end)

  it("escapes quotes, control characters and the start of a tag", function()
    assert.equal([["\"\\\n\u0000\u003c/script>"]], json.encode('"\\\n\0</script>'))
  end)

  it("keeps UTF-8 and replaces every other byte", function()
    assert.equal('"é\u{FFFD}x\u{FFFD}\u{FFFD}\u{FFFD}"', json.encode("é\xffx\xed\xa0\x80"))
  end)

  it("writes null for numbers that it cannot hold", function()
    assert.equal("[null,null]", json.encode({ math.huge, 0 / 0 }))
  end)

  it("refuses functions and keys that are not text", function()
    assert.error_matches(function()
      json.encode({ print })
    end, "no function values")
    assert.error_matches(function()
      json.encode({ [true] = 1 })
    end, "no boolean keys")
  end)
end)
