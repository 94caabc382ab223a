"""Which move a reply stands for. Where that is in doubt it is refused, since asking again is cheap."""

import re
from contextlib import suppress

from fantan.agents.protocol import require_turn
from fantan.agents.text.mentions import TOKEN, actions_in, with_tokens
from fantan.engine.cards import Action, card_name, parse_card
from fantan.engine.game import View
from fantan.support.errors import IllegalMove, InputError

LONGEST_REPLY = 200_000  # characters, after any thinking

_THINKING = "(?:think|thinking|thought|reasoning)"
_THINKING_ENDS = re.compile(rf"</{_THINKING}>|\[/think\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)
_THINKING_BEGINS = re.compile(rf"<{_THINKING}>|\[think\]|<\|channel\|>analysis", re.IGNORECASE)
_NOTHING = " \t\r\"'.,!:;#>-()[]{}<>«»“”。\\"  # may stand around an answer

# A label begins a line or a sentence, so that `Last move: 7H` and `Another choice: 8H` have none.
_LABELLED = re.compile(
    r"(?:(?:^|[.!?{,→—]| - )(?:(?!" + TOKEN + r")[^\w\n]){0,12}"
    r"(?:(?:my|the|final|best|chosen|selected|recommended|optimal|mitt|endelig|slutligt) ){0,3}"
    r"(?:move|answer|action|choice|decision|svar|trekk|drag)[\"' ]{0,3}[:=]"
    r"|\"card\" ?:|<(?:answer|move)>|\\boxed\{)\s{0,12}(?=(.{0,80}))",
    re.MULTILINE,
)
_CHOOSING = "play|choose|pick|select|lead|lay|give|discard|go with|go for|recommend|prefer"
_THE = r"(?:(?:the|my|a|to play|playing|seat \d) ){0,2}[\"'(\[]?"
_ANNOUNCED = re.compile(
    rf"\b(?:i|we|let's)(?:'ll|'d|'m going to| am going to| will| would| should| must| shall)?"
    rf"(?: now| therefore| just)? (?:(?:{_CHOOSING}) {_THE})?(?={TOKEN})"
    rf"|(?:^|[.!,;:] |\bso |\btherefore )(?:{_CHOOSING}) {_THE}(?={TOKEN})"
    rf"|\b(?:best|safest|strongest|optimal|right|my|final|the)"
    r"(?: (?:move|play|card|choice|option|answer)(?: here)?)"
    rf"(?<!the card)(?<!the move) (?:is|would be) {_THE}(?={TOKEN})"
    rf"|(?={TOKEN} (?:is|seems|looks) (?:clearly |probably )?(?:the |my )?(?:best|safest|choice|move)\b)"
    rf"|\b(?:jeg|jag) (?:(?:spiller|spelar|legger|lagger|velger|valjer|gir|ger) )?(?={TOKEN})",
    re.MULTILINE,
)
_FILLER = rf"(?:(?:{_CHOOSING}|i|i'll|will|it's|it|is|card|with|move:|clearly|definitely) ){{0,4}}"
_BEFORE_A_CARD = re.compile(rf"[ \"'(\[{{<>-]{{0,5}}{_FILLER}{_THE}(?={TOKEN})")
_ONLY_A_VERB = re.compile(rf'"(?:{_CHOOSING})"')  # as in {"card": "7D", "action": "play"}
# What was meant for a move, but is no card, or is a pass that is not legal.
_NO_MOVE = re.compile(r"\b(?:[01]|\d\d+)(?:[cdhs]\b|[♣♦♥♠])|\bi(?:'ll| will| must| have to)? pass\b")
_SECOND_THOUGHT = re.compile(
    rf"\b(?:actually|wait[,.!]|second thought|correction)[^\n]{{0,60}}?(?={TOKEN})"
    rf"|(?={TOKEN} (?:is|seems|looks) (?:even )?(?:better|safer|stronger))"
)
_SUPPOSED = re.compile(r"\b(?:if|unless|suppose|when|after|later|next|then|hvis|om)\b")
_REFUSED = re.compile(
    r"(?:n't|\b(?:not|never|cannot|no|avoid\w{0,3}|keep\w{0,3}|hold\w{0,3}|sav\w{1,3}|than|instead of"
    r"|ikke|inte|unnga|undvik|behold\w{0,2}|behall\w{0,2}|nicht|pas|ei))\b"
)
_DISMISSED = re.compile(
    r" (?:is|would be|looks|seems|er|ar)"
    r"(?:n't| not| too| bad| a bad| a mistake| risky| weak| poor| wors| ikke| inte)"
)
_ALTERNATIVE = re.compile(
    rf"[\"')\]]? ?(?:,|/|,? ?(?:or|and|eller|og|och)(?: maybe| perhaps)?)? ?{_THE}{TOKEN}"
)
_CLAUSE_END = re.compile(r"[.,;:!?\n]|\b(?:but|so|men)\b")
_SHORTEST_CUT_OFF = 200  # characters; a shorter reply that ends in a word just has no full stop
_NEAR = 80  # characters before a card in which its clause is read


def parse_reply(reply: str, view: View) -> Action:
    """The legal move that a reply to `prompt_for(view)` names. Otherwise IllegalMove says what is unclear.

    In this order it goes by the last labelled answer (`Move: 7H`), by a card alone on the first or last
    line, by an announcement (`I think 7H is best`), and by the only legal card that is named.
    """
    require_turn(view)
    text = with_tokens(_after_thinking(reply), view.legal_actions)
    named = list(dict.fromkeys(_labelled(text) or _alone(text) or _in_prose(text, view)))
    if not named:
        raise IllegalMove("the reply names no legal move")
    if len(named) > 1:
        raise IllegalMove(f"the reply does not choose between {' and '.join(map(card_name, named[:4]))}")
    if named[0] not in view.legal_actions:
        raise IllegalMove(f"the reply names {card_name(named[0])}, which is not a legal move")
    return named[0]


def _after_thinking(reply: object) -> str:
    if not isinstance(reply, str):
        raise IllegalMove(f"the reply is no text, but {type(reply).__name__}")
    answer = reply[max((found.end() for found in _THINKING_ENDS.finditer(reply)), default=0) :]
    if _THINKING_BEGINS.search(answer):
        raise IllegalMove("the reply stops while it is still thinking")
    if len(answer) > LONGEST_REPLY:
        raise IllegalMove(f"the reply is longer than {LONGEST_REPLY:,} characters")
    return answer


def _labelled(text: str) -> list[Action]:
    """A card just after the last label is the answer, and reasons may follow it."""
    labels = [found for found in _LABELLED.finditer(text) if not _ONLY_A_VERB.match(found[1])]
    if not labels:
        return []
    answer, rest = labels[-1][1], text[labels[-1].end() :]
    first_words = re.split(r"[<\"'}.,(]", answer.lstrip(_NOTHING))[0]
    if not actions_in(first_words) and (bare := _as_one_card(first_words)):  # such as `as` or `7 hearts`
        return bare
    if (opening := _BEFORE_A_CARD.match(answer)) and not _is_ruled_out(answer, opening.end()):
        verdict = _announced(rest) if len(labels) > 1 else []  # the labels may head options
        return _with_alternatives(answer, opening.end()) + _second_thoughts(rest) + verdict
    if actions_in(_CLAUSE_END.split(answer)[0]) and (cards := _announced(answer)):
        return cards
    raise IllegalMove("the reply names no legal move after its label")


def _alone(text: str) -> list[Action]:
    lines = [line for line in text.splitlines() if line.strip(_NOTHING)]
    ends = [card for line in lines[:1] + lines[-1:] for card in _as_one_card(line)]
    between = {card for line in lines for card in actions_in(line) if len(line.strip(_NOTHING)) == 1}
    if not ends or not between <= set(ends):  # a list of cards
        return []
    return ends if _as_one_card(lines[-1]) else ends + _second_thoughts(text)


def _in_prose(text: str, view: View) -> list[Action]:
    if len(text) >= _SHORTEST_CUT_OFF and (text[-1].isalpha() or text[-1] == ","):
        raise IllegalMove("the reply stops in mid-sentence")  # at a limit on tokens, among its options
    return _announced(text) or _mentioned(text, view)


def _announced(text: str) -> list[Action]:
    places = [found.end() for found in _ANNOUNCED.finditer(text)]
    meant = [at for at in places if not _SUPPOSED.search(_clause(text, at)) and not _is_ruled_out(text, at)]
    cards = [card for at in meant for card in _with_alternatives(text, at)]
    return cards + _second_thoughts(text[meant[-1] :]) if meant else []


def _mentioned(text: str, view: View) -> list[Action]:
    """Other seats' cards are taken for talk of the table, and later ones from its own hand for plans."""
    if _NO_MOVE.search(text):
        return []
    named, hand, legal = _not_ruled_out(text), view.hand, view.legal_actions
    own = [card for card in named if card in hand or card in legal]
    return own[:1] + [card for card in own if card in legal] if own else named[:1] * (len(set(named)) == 1)


def _second_thoughts(rest: str) -> list[Action]:
    places = [found.end() for found in _SECOND_THOUGHT.finditer(rest)]
    return [actions_in(rest[at])[0] for at in places if not _is_ruled_out(rest, at)]


def _not_ruled_out(text: str) -> list[Action]:
    return [actions_in(it[0])[0] for it in re.finditer(TOKEN, text) if not _is_ruled_out(text, it.start())]


def _as_one_card(text: str) -> list[Action]:
    text = text.strip(_NOTHING)
    if len(text) == 1:
        return actions_in(text)
    with suppress(InputError):
        return [parse_card(text)] if len(text) < 30 else []
    return []


def _with_alternatives(text: str, at: int) -> list[Action]:
    """`7H or 8H` is no answer."""
    other = _ALTERNATIVE.match(text, at + 1)
    return actions_in(text[at : other.end() if other else at + 1])


def _clause(text: str, at: int) -> str:
    return _CLAUSE_END.split(text[max(at - _NEAR, 0) : at])[-1]


def _is_ruled_out(text: str, at: int) -> bool:
    return bool(_REFUSED.search(_clause(text, at)) or _DISMISSED.match(text, at + 1))
