std = "lua54"
max_line_length = 110
files["configs"] = { read_globals = { "target" } }
