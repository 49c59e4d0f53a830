return require("tests.fuzz.text")(require("roost.text.pcs").parse)
