"""A function from a prompt to a reply, as an agent."""

import inspect
import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath
from time import perf_counter
from typing import Any

from fantan.agents.driver import Answer, SlowAgent
from fantan.agents.faults import error_text
from fantan.agents.names import Typed, keywords_for, parted_text_settings
from fantan.agents.outside.classes import load_named, own_settings
from fantan.agents.outside.process import BotFault
from fantan.agents.protocol import require_turn
from fantan.agents.text.prompt import prompt_for, second_prompt
from fantan.agents.text.reply import parse_reply
from fantan.agents.text.transcript import Transcript
from fantan.engine.cards import Action, card_name
from fantan.engine.game import View
from fantan.support.errors import IllegalMove, InputError, quoted
from fantan.support.parsing import fold, whole_number
from fantan.support.text import FilePath

CALLS = 8
MOST_CALLS = 256
_TRIES = 2


class TextAgent(SlowAgent):
    """Asks `function(prompt)` for each real choice, and once more if the reply is unclear.

    Args:
        calls: how many calls may be under way at once, each in a thread.
        transcript: a file to which each call is added.
        settings: further keywords for the function. If it takes `seed`, it gets one for each move.
    """

    def __init__(
        self,
        function: Callable[..., str],
        seed: int | None = None,
        *,
        calls: int = CALLS,
        transcript: FilePath | None = None,
        **settings: Any,
    ) -> None:
        self.__name__ = str(getattr(function, "__name__", type(function).__name__))
        self._takes_seed = _checked_for_seed(function, settings)
        self._function, self._settings = function, settings
        self._calls = whole_number(calls, "calls", 1, MOST_CALLS)
        self._transcript = None if transcript is None else Transcript(transcript)
        self.reset(seed)

    def __deepcopy__(self, memo: object) -> "TextAgent":
        """Seats share the function, which may belong to a client or a model that cannot be copied."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _seeds=random.Random(self._seeds.random()))
        return twin

    @property
    def outputs(self) -> tuple[Path, ...]:
        """The files that it adds to."""
        return (self._transcript.path,) if self._transcript else ()

    def reset(self, seed: int | None = None) -> None:
        self._seeds = random.Random(None if seed is None else int(seed))

    def act(self, view: View) -> Action:
        require_turn(view)
        answer = self._answer(view, self._seeds.getrandbits(31))
        if isinstance(answer, Exception):
            raise answer
        return answer

    def answers(self, views: Sequence[View], seeds: Sequence[int]) -> list[Answer]:
        if min(self._calls, len(views)) <= 1:
            return list(map(self._answer, views, seeds))
        pool = ThreadPoolExecutor(self._calls)
        try:
            return list(pool.map(self._answer, views, seeds))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # on Ctrl-C, no further call begins

    def _answer(self, view: View, seed: int) -> Answer:
        if len(view.legal_actions) == 1:
            return view.legal_actions[0]
        prompt = first = prompt_for(view)
        for attempt in range(1, _TRIES + 1):
            start = perf_counter()
            reply, answer = self._ask(prompt, view, seed)
            self._note(view, attempt, prompt, reply, answer, perf_counter() - start)
            if not isinstance(answer, IllegalMove):
                return answer
            prompt = second_prompt(first, view, str(answer))
        return IllegalMove(f"asked twice, and {answer}: {quoted(reply)}")

    def _ask(self, prompt: str, view: View, seed: int) -> tuple[object, Answer]:
        try:
            reply = self._function(prompt, **self._settings, **{"seed": seed} if self._takes_seed else {})
        except (Exception, SystemExit) as error:
            fault = BotFault(f"{self.__name__} raised {error_text(error)[:300]}")
            fault.__cause__ = error
            return None, fault
        try:
            return reply, parse_reply(reply, view)
        except IllegalMove as error:
            return reply, error

    def _note(
        self, view: View, attempt: int, prompt: str, reply: object, answer: Answer, seconds: float
    ) -> None:
        if self._transcript:
            self._transcript.add(
                {
                    "agent": self.__name__,
                    "position": view.key(),
                    "attempt": attempt,
                    "prompt": prompt,
                    "reply": reply if isinstance(reply, str) else None,
                    "move": None if isinstance(answer, Exception) else card_name(answer),
                    "fault": str(answer) if isinstance(answer, Exception) else None,
                    "seconds": round(seconds, 3),
                }
            )


def load_text_agent(name: str, typed: Typed, seed: int | None) -> TextAgent:
    """The agent for `text:` and this name. Unless it is told otherwise, it keeps a transcript."""
    function, (source, _, member) = load_named(name, "function"), name.rpartition(":")
    own, others = parted_text_settings(typed)
    others = own_settings(function, others)
    stem = PureWindowsPath(source).name.removesuffix(".py")  # which knows both kinds of slash
    transcript = own.get("transcript", f"{stem}-{member}.transcript.jsonl")
    settings = keywords_for(function, others, member, skip=1)
    calls = whole_number(own.get("calls", CALLS), "calls", 1, MOST_CALLS)
    kept = None if fold(transcript) == "none" else transcript
    agent = TextAgent(function, seed, calls=calls, transcript=kept, **settings)
    if others:  # which tell apart the calls of entrants that share a function, and so a transcript
        agent.__name__ += ":" + ",".join(f"{key}={value}" for key, value in others.items())
    return agent


def _checked_for_seed(function: Callable[..., str], settings: dict[str, Any]) -> bool:
    """Whether it takes `seed`. What cannot be called with a prompt is refused now, and not at each move."""
    if not callable(function) or isinstance(function, type) or inspect.iscoroutinefunction(function):
        raise InputError(
            "a text agent is a plain function from a prompt to a reply, not a class or async def"
        )
    try:
        signature = inspect.signature(function)
    except ValueError:  # as with much compiled code
        return False
    takes_seed = "seed" in signature.parameters
    try:
        signature.bind("prompt", **settings, **{"seed": 0} if takes_seed else {})
    except TypeError as error:
        raise InputError(
            f"a text agent's function takes the prompt, and then only settings ({error})"
        ) from None
    return takes_seed
