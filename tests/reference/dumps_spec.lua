local command = require("tests.support.command")
local files = require("tests.support.files")

describe("the reference clusters", function()
  for _, name in ipairs({
    "bug-cl-5168",
    "cloned-group-stop",
    "container-is-remote-node",
    "on_fail_demote2",
    "whitebox-start",
  }) do
    it("give Pacemaker's dump for " .. name, function()
      local result = command.run({ "scores", "--sort", "examples/" .. name .. ".lua" })
      assert.equal("", result.err)
      assert.equal(
        files.read("tests/reference/" .. name .. ".scores"):match("^%s*(.-)%s*$"),
        result.out:match("^%s*(.-)%s*$")
      )
    end)
  end
end)
