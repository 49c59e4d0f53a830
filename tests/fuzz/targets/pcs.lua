return require("tests.fuzz.text")("pcs")
