---@meta

--- A score for each node. A node can be absent, and stays so unless a method says that it inserts.
---@class roost.Row
local Row = {}

---@param node any
---@return roost.Score?
function Row:get(node) end

--- The nodes that are present, or those with at least this score.
---@param least? roost.Score
---@return roost.Set
function Row:nodes(least) end

--- Whether one of these nodes has a score of 0 or more.
---@param usable roost.Set
---@return boolean
function Row:viable(usable) end

--- This row's lead over the other on the first of `nodes` where they differ, or 0. Absent counts as -INFINITY.
---@param other roost.Row
---@param nodes any[]
---@return integer
function Row:compare(other, nodes) end

--- The row's place in the journal, for `space:causes`.
---@return integer
function Row:mark() end

---@return roost.Row
function Row:copy() end

--- Becomes the same as `other`, past and slot order included.
---@param other roost.Row
function Row:assign(other) end

--- For imitating Pacemaker: changes the slot order as moving the nodes to a new hash table would.
function Row:rehash() end

--- Sets a score, inserting the node if need be.
---@param node any
---@param score roost.Score
---@param cause? roost.Cause
function Row:put(node, score, cause) end

---@param node any
---@param score roost.Score
---@param cause? roost.Cause
function Row:add(node, score, cause) end

---@param nodes roost.Set
---@param score roost.Score
---@param cause? roost.Cause
function Row:add_on(nodes, score, cause) end

---@param nodes roost.Set
---@param score roost.Score
---@param cause? roost.Cause
function Row:set_on(nodes, score, cause) end

--- Sets these nodes to -INFINITY.
---@param nodes roost.Set
---@param cause? roost.Cause
function Row:ban(nodes, cause) end

--- Sets all other nodes to -INFINITY.
---@param nodes roost.Set
---@param cause? roost.Cause
function Row:restrict(nodes, cause) end

--- Adds each score of `other`, inserting a node that is absent with just that score.
---@param other roost.Row
---@param cause? roost.Cause
function Row:add_row(other, cause) end

--- Inserts those of `nodes` that are absent, with their scores in `initial`.
---@param nodes roost.Set
---@param initial roost.Row
---@param cause? roost.Cause
function Row:extend(nodes, initial, cause) end

--- Adds to each node `factor` times the best score that `source` has on a usable node of the same class, which is
--- -INFINITY if there is none. A result that is kept counts as a rehash.
--- This is how Pacemaker adds a dependent's scores; `tentative`, `gentle` and `limit` exist to imitate it.
---@param source roost.Row
---@param factor number  from -1 to 1
---@param usable roost.Set
---@param from roost.Partition  the classes of the source's nodes
---@param to roost.Partition  those of this row's nodes
---@param tentative? boolean  change nothing unless the result is viable
---@param gentle? boolean  a 0 does not fall, and a higher score that would is held out of play until `release`
---@param limit? roost.Score|false  with a negative factor, a negative score counts only if its size is above this
---@param cause? roost.Cause
---@return boolean viable
function Row:blend(source, factor, usable, from, to, tentative, gentle, limit, cause) end

--- Blends each of `nodes` as if the row had no other node. This is for scratch rows: the journal is not told.
---@param source roost.Row
---@param factor number
---@param usable roost.Set
---@param from roost.Partition
---@param to roost.Partition
---@param tentative boolean?
---@param gentle boolean?
---@param limit roost.Score|false|nil
---@param nodes roost.Set
---@return roost.Set|false viable  those of them whose result is viable, if there are any
function Row:blend_apart(source, factor, usable, from, to, tentative, gentle, limit, nodes) end

--- Gives each held node the score 1.
function Row:release() end

--- One line for each node that is present: `before`, its name, `between`, its score, `after`.
---@param before string
---@param between string
---@param after string
---@return string
function Row:format(before, between, after) end

--- The same, straight to a file.
---@param file file*
---@param before string
---@param between string
---@param after string
---@return boolean? written
---@return string? message
function Row:write(file, before, between, after) end
