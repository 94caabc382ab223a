"""A bot as a program: fantan match "cmd:python3 examples/bot.py" random

It needs nothing but Python. Answers go to standard output, so print anything else to standard error.
"""

import json
import random
import sys


def choose(view):
    """Play in the suit of which we hold the most cards, and pass only when we must."""
    cards = [action for action in view["legal_actions"] if action != "pass"]
    if not cards:
        return "pass"
    random.shuffle(cards)
    return max(cards, key=lambda card: sum(held[1] == card[1] for held in view["hand"]))


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"protocol": 1}), flush=True)
    elif message["type"] == "reset":
        random.seed(message["seed"])
    elif message["type"] == "act":
        print(json.dumps({"id": message["id"], "action": choose(message["view"])}), flush=True)
