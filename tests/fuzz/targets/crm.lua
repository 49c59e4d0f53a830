return require("tests.fuzz.text")("crm")
