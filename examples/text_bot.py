"""Where a language model would go: `fantan match text:examples/text_bot.py:complete random`."""

import re


def complete(prompt: str) -> str:
    """Send the prompt to your model here. This stand-in takes the first legal move."""
    moves = re.findall(r"Legal moves: (.*)", prompt)[-1].split()
    return f"I think {moves[0]} is best."
