--- Writes the parts of a tar file by hand, for archives that no tool would make.
local tar = { END = ("\0"):rep(1024) }

--- The header of a file, or of a symbolic link. It need not be followed by what it announces.
function tar.header(path, size, target)
  local before = string.pack("c100c8c8c8c12c12", path:sub(1, 100), "644", "0", "0", ("%012o"):format(size), "0")
  local after = string.pack("c1c100c255", target and "2" or "0", (target or ""):sub(1, 100), "ustar\00000")
  local sum = 0
  for character in (before .. "        " .. after):gmatch("[^\0]") do
    sum = sum + character:byte()
  end
  return before .. ("%06o\0 "):format(sum) .. after
end

function tar.file(path, text)
  return tar.header(path, #text) .. text .. ("\0"):rep(-#text % 512)
end

return tar
