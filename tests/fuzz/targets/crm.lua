return require("tests.fuzz.text")(require("roost.text.crm").parse)
