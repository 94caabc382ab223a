"""A round's points and its own rules in a sheet's language, from its description."""

from fantan.app.sheet.wording import Wording
from fantan.engine.cards import FULL_DECK, RANK_LETTERS, SUIT_LETTERS, SUIT_SYMBOLS, CardSet, cards_in
from fantan.engine.description import Round, RowRound, TrickRound, cards_keyed
from fantan.engine.stakes import Entry, entries, swept_points

_AS_TEXT = "\ufe0e"  # and not as an emoji


def points_text(round: Round, words: Wording) -> str:
    if isinstance(round, RowRound):
        amounts = {"pass": _signed(round.per_pass), "card_left": _signed(round.per_card_left)}
        ace = max(round.card_points[::13])
        return words.rows.scoring[round.scoring].format_map(amounts) + words.rows.ace.format(ace) * (
            round.scoring == "pips" and ace > 0
        )
    return ", ".join(f"{_signed(it.points)} {_thing(it, round, words)}" for it in entries(round))


def trick_limits(round: TrickRound, words: Wording) -> list[str]:
    """How its play differs from that of Femkamp's own trick rounds."""
    said, limits = words.tricks, []
    if round.whole_deck != FULL_DECK:
        limits.append(_small_deck(round.deck, True, words))
    if round.opening:
        limits.append(words.named_opening.format(symbols(round.opening)))
    if round.trumps:
        limits += [said.trump.format(_suit(round.trumps)), *[said.must_trump] * round.must_trump]
    if round.no_lead:
        limits.append(
            (said.until_broken if round.until_broken else said.no_lead).format(_suit(round.no_lead))
        )
    if swept := swept_points(round):
        limits.append(said.sweep[round.sweep].format(_signed(swept)))
    return limits


def row_rules(round: RowRound, words: Wording) -> list[str]:
    said = words.rows
    sentences = [said.all_cards]
    if round.whole_deck != FULL_DECK:
        sentences = [_small_deck(round.deck, round.ace_high, words)]
    elif round.deck != FULL_DECK:
        sentences = [said.without.format(symbols(FULL_DECK & ~round.deck))]
    if round.base:
        sentences += [said.upward, said.bases[round.base]]
    else:
        opening = words.named_opening.format(symbols(round.opening)) if round.opening else words.any_opening
        is_whole = bool(round.whole_deck & cards_keyed("A"))
        sentences += [
            opening,
            (said.ace_high if round.ace_high else said.ace_low) if is_whole else said.outward,
        ]
    sentences += [said.six_first] * round.six_first + [said.must_play]
    sentences += [said.stock.format(round.hand_size)] * bool(round.hand_size)
    sentences += [said.free_passes.format(round.free_passes)] * bool(round.free_passes)
    return sentences + [said.asks] * round.asks + [said.extra_turn[round.ace_high]] * round.extra_turn


def symbols(cards: CardSet) -> str:
    return ", ".join(_rank(card % 13) + _suit(1 << card) for card in cards_in(cards))


def with_minus(number: object) -> str:
    return str(number).replace("-", "−")


def _signed(points: int) -> str:
    return with_minus(f"{points:+}" if points else 0)


def _rank(rank: int) -> str:
    return RANK_LETTERS[rank].replace("T", "10")


def _suit(cards: CardSet) -> str:
    return SUIT_SYMBOLS[cards_in(cards)[0] // 13] + _AS_TEXT


def _thing(entry: Entry, round: TrickRound, words: Wording) -> str:
    said, key = words.tricks, entry.key
    if key is None:
        return said.each_trick
    if isinstance(key, int):
        return said.named_tricks.get(key) or said.trick.format(key % (round.tricks + 1))
    if len(key) == 2:
        return said.card.format(symbols(cards_keyed(key)))
    return said.each[(SUIT_LETTERS + RANK_LETTERS).index(key)]


def _small_deck(deck: CardSet, is_ace_high: bool, words: Wording) -> str:
    ranks = sorted({card % 13 for card in cards_in(deck)}, key=lambda rank: (rank - is_ace_high) % 13)
    span = "–".join(dict.fromkeys(map(_rank, (ranks[0], ranks[-1]))))
    return words.small_deck.format(span, " ".join(dict.fromkeys(_suit(1 << card) for card in cards_in(deck))))
