std = "lua54"
max_line_length = 120
exclude_files = { "build" }
files["tests"] = { std = "+busted" }
files["lua/types"] = { unused = false }
