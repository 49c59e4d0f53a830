---@meta

---@class (partial) roost.core
---@field version string  Roost's own
local core = {}

---@param file file*
---@return boolean
function core.isatty(file) end

---@param file file*
---@return integer? columns  nothing if the file is no terminal
function core.terminal_width(file) end

---@return integer
function core.cpu_count() end

---@class roost.FileStatus
---@field kind "file"|"directory"|"other"
---@field identity string  equal for two paths to one file
---@field modified integer  seconds since 1970

---@param path string
---@return roost.FileStatus?, string? reason
function core.stat(path) end

--- The names in a directory, in no order, less those that start with a dot.
---@param path string
---@return string[]?, string? reason
function core.list_directory(path) end

--- Writes a file whole, or leaves it as it was.
---@param path string
---@param text string
---@return true?, string? reason
function core.write_file(path, text) end

--- The command's getopt_long. The first word is skipped. Gives options and operands (which have no name) in order,
--- or else nothing and the option at fault.
---@alias roost.Getopt fun(words: string[], options: roost.Option[], stop_at_operand?: boolean): roost.Given[]?, string
