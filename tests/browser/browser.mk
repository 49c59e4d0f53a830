# The report in a headless Chromium: `chromium` on the PATH, or the program that CHROMIUM names.

.PHONY: test-browser picture

test-browser: $(BUILD)/roost ## try the HTML report in a headless Chromium (ONLY=TEXT picks tests by name)
	@ROOST=$(abspath $<) python3 -B -m unittest discover -s tests/browser $(if $(ONLY),-k '$(ONLY)')

# Takes docs/report.png again.
picture: $(BUILD)/roost
	$< report -o $(BUILD)/shop.html --standby beech tests/browser/shop.lua
	python3 -B tests/browser/picture.py $(BUILD)/shop.html docs/report.png
