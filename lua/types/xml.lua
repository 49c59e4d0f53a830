---@meta

--- The children of an element, kept in the core's compact form.
---@class roost.Compact
local Compact = {}

---@param i integer
---@return roost.Element
function Compact:child(i) end

--- Some of the children, still compact.
---@param positions integer[]
---@return roost.Compact
function Compact:only(positions) end

--- One attribute of each child; "" where it is absent.
---@param attribute string
---@return string[]
function Compact:values(attribute) end

--- The positions of the children whose own first child has an attribute that ends in a suffix.
---@param attribute string
---@param suffix string
---@return integer[]
function Compact:leading_with(attribute, suffix) end

--- For each child, the position of the first that is alike: of the same tag and `own_attributes`, and with children
--- that agree one by one in tag and `child_attributes`. An absent attribute differs from an empty one.
---@param own_attributes string[]
---@param child_attributes string[]
---@return integer[]
function Compact:shapes(own_attributes, child_attributes) end

---@class (partial) roost.core
local core = {}

--- Elements and attributes only: text and comments are dropped.
---@param source roost.Stream|string
---@param compact_tag? string  elements with this tag get `compact` in place of their children
---@param first_line? integer  the number of the source's first line
---@return roost.Element? root
---@return string? text  the plain text after the root element; without a root, a message that never quotes a value
---@return integer? line  of either
function core.parse_xml(source, compact_tag, first_line) end
