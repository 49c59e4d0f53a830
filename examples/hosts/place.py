"""Says where the resources of a cluster run once a node has failed: python3 place.py FILE NODE"""

import ctypes
import json
import os
import sys

roost = ctypes.CDLL("libroost.so.0")
roost.roost_engine_new.restype = ctypes.c_void_p
roost.roost_engine_error.restype = ctypes.c_char_p
engine = ctypes.c_void_p(roost.roost_engine_new())


def check(status):
    if status != 0:
        sys.exit(os.fsdecode(roost.roost_engine_error(engine)))


path, node = map(os.fsencode, sys.argv[1:])
answer = ctypes.c_char_p()
try:
    check(roost.roost_engine_load_file(engine, path))
    check(roost.roost_engine_add_event(engine, b"node-fail", node))
    check(roost.roost_engine_plan(engine))
    check(roost.roost_engine_json(engine, b"place", ctypes.byref(answer)))
    for resource in json.loads(answer.value)["resources"]:
        print(resource["id"], " ".join(resource["nodes"]) or "stopped")
finally:
    roost.roost_engine_free(engine)
