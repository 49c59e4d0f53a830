---@meta

--- What a format writes to.
---@class roost.Output
---@field colour? boolean  it is a terminal, and may be coloured
---@field width? integer  of the terminal
local Output = {}

---@param ... string
function Output:write(...) end

--- A line for each node of a row. It goes straight from the core where it can, with no string made in Lua.
---@param row roost.Row
---@param before string  the node's name
---@param between string  the name and the score
---@param after string  the score
function Output:write_row(row, before, between, after) end
