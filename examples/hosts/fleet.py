"""A day in the life of a manager of virtual machines: python3 fleet.py fleet.json"""

import ctypes
import json
import sys
from pathlib import Path

roost = ctypes.CDLL("libroost.so.0")
roost.roost_engine_new.restype = ctypes.c_void_p
roost.roost_engine_error.restype = ctypes.c_char_p


class Engine:
    def __init__(self, description):
        self.handle = ctypes.c_void_p(roost.roost_engine_new())
        self.call("set", b"profile", b"simple")
        self.call("load", description, ctypes.c_size_t(len(description)), b"fleet.json")

    def close(self):
        roost.roost_engine_free(self.handle)

    def call(self, name, *arguments):
        if getattr(roost, "roost_engine_" + name)(self.handle, *arguments) != 0:
            raise RuntimeError(roost.roost_engine_error(self.handle).decode())

    def read(self, what):
        text = ctypes.c_char_p()
        self.call("json", what, ctypes.byref(text))
        return text.value

    def decide(self, update, ending):
        text = json.dumps(update).encode()
        self.call("update", text, ctypes.c_size_t(len(text)))
        self.call("plan")
        answer = json.loads(self.read(b"changes"))
        self.call(ending)
        return answer

    def carry_out(self, update):
        for change in self.decide(update, "commit")["changes"]:
            print(change["change"], change["id"], "on", change.get("to") or change["from"])


engine = Engine(Path(sys.argv[1]).read_bytes())
for waiting in engine.decide({"resources": [{"id": "huge", "needs": {"cpu": 9}}]}, "discard")["waiting"]:
    print(waiting["id"], "would not fit:", waiting["reason"])
engine.carry_out({"resources": [{"id": "web", "needs": {"cpu": 2}}]})
# That start has failed.
engine.carry_out({"resources": [{"id": "web", "running": None}], "constraints": [{"ban": "web", "node": "n2"}]})

state = engine.read(b"state")
engine.close()
engine = Engine(state)
engine.carry_out({"nodes": [{"name": "n1", "state": "lost"}]})
engine.close()
