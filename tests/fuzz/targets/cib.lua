local mutate = require("tests.fuzz.mutate")({ value = '"[^"\n]*"', spell = '"%s"', pair = ' [%w_-]+="[^"]*"' })

return { run = require("tests.fuzz.plan"), mutate = mutate }
