"""An entry as a program, which could be in any language. It makes the first legal move."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if message["type"] == "hello":
        print(json.dumps({"protocol": 1}), flush=True)
    elif message["type"] == "act":
        print(json.dumps({"id": message["id"], "action": message["view"]["legal_actions"][0]}), flush=True)
