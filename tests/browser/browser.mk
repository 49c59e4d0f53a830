# The report in a headless Chromium: `chromium` on the PATH, or the program that CHROMIUM names.

.PHONY: test-browser picture

test-browser: $(BUILD)/roost ## try the HTML report in a headless Chromium
	@ROOST=$(abspath $<) python3 -B tests/browser/test_report.py

# Takes docs/report.png again.
picture: $(BUILD)/roost
	$< report -o $(BUILD)/shop.html tests/browser/shop.lua
	python3 -B tests/browser/picture.py $(BUILD)/shop.html docs/report.png
