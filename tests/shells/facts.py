"""Prints what one CIB says and another does not: `- FACT` for the first file, and `+ FACT` for the second.

A fact leaves out what the tools are free to choose: the ids of sets and operations, empty sets, and whether a location
names its node or has a rule for it.
"""

import sys
from xml.etree import ElementTree

SETS = {"meta_attributes", "instance_attributes", "utilization", "cluster_property_set"}
WRAPPERS = SETS | {"operations", "rsc_defaults", "op_defaults"}


def as_plain_location(location):
    tests = location.findall("rule/expression")
    if len(tests) == 1 and (tests[0].get("attribute"), tests[0].get("operation")) == ("#uname", "eq"):
        rule = location.find("rule")
        location.attrib.update({name: rule.get(name) for name in ("score", "role") if rule.get(name)})
        location.set("node", tests[0].get("value"))
        location.remove(rule)


def facts(element, owner, place):
    if element.tag == "rsc_location":
        as_plain_location(element)
    given = dict(element.attrib)
    if given.get("rsc-role") == "Started":  # pcs spells out the default
        del given["rsc-role"]
    name = given.pop("id", owner)
    if element.tag == "cib":
        yield f"schema {given['validate-with']}"
    elif element.tag == "nvpair":
        yield f"{owner} {place} {given['name']}={given['value']!r}"
    elif element.tag in WRAPPERS:
        name = "defaults" if element.tag == "rsc_defaults" else owner
        place = element.tag + (" under a rule" if element.find("rule") is not None else "")
    elif element.tag == "transient_attributes":
        name = f"transient {owner}"
    elif given:
        name = given.get("uname", owner if element.tag == "op" else name)
        yield " ".join([element.tag, name, *(f"{key}={value}" for key, value in sorted(given.items()))])
    for child in element:
        yield from facts(child, name, place)


old, new = (list(facts(ElementTree.parse(path).getroot(), "cluster", "")) for path in sys.argv[1:])
for sign, these, others in (("-", old, new), ("+", new, old)):
    for fact in sorted(these):
        if these.count(fact) > others.count(fact):
            print(sign, fact)
