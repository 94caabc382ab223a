"""What is drawn is the position: every card, in its place, at the end of a game too."""

import io
import re
import sys

import gymnasium
import numpy as np
import pytest

import fantan
from fantan.render.scene import scene_of
from fantan.render.shapes import Label
from fantan.render.svg import table_shapes, table_svg
from tests.common import HEARTS, RISTISEISKA, RULE_SETS, V1_RULE_SETS, play_randomly, rules_id
from tests.envs.common import deals_and_moves, play

CARD = re.compile(r"\b[A2-9TJQK][CDHS]\b")


def names(cards):
    return sorted(map(fantan.card_name, cards))


def cards_on_the_table(view):
    cards = [card for (_, card), kind in zip(view.history, view.move_kinds, strict=True) if kind == "play"]
    if not any(view.rows):
        return cards[-(len(view.trick) or view.players) :]  # the last trick lies until the next is led
    return cards


def read_text(text):
    """The cards inside the frame, and each seat's points and cards."""
    lines = text.splitlines()
    table = CARD.findall(" ".join(line for line in lines if line.startswith("|")))
    seats = []
    for line in lines:
        if seat := re.match(r"[> ] Seat \d(?: \(\w+\))* +(-?\d+)", line):
            seats.append((int(seat[1]), CARD.findall(line)))
        elif seats and line.startswith("   "):
            seats[-1][1].extend(CARD.findall(line))
    return sorted(table), [(points, sorted(cards)) for points, cards in seats]


@pytest.mark.parametrize("rules", RULE_SETS + V1_RULE_SETS, ids=rules_id)
def test_the_text_shows_the_cards_and_points_and_a_view_hides_the_other_hands(rules):
    game, rng = fantan.new_game(**rules, seed=1), np.random.default_rng(1)
    while True:
        views = [game.view(seat) for seat in range(rules.players)]
        table = names(cards_on_the_table(views[0]))
        seats = [(game.scores[view.seat], names(view.hand)) for view in views]
        assert read_text(fantan.render_text(game, unicode=False)) == (table, seats)
        hidden = [(points, hand if seat == 1 else []) for seat, (points, hand) in enumerate(seats)]
        text = fantan.render_text(views[1], unicode=False)
        assert read_text(text) == (table, hidden)
        assert set(CARD.findall(text)) <= {*table, *seats[1][1], *names(card for *_, card in views[1].gifts)}
        if game.is_over:
            break
        play_randomly(game, rng, 9)
    assert re.findall(r"\d", text.splitlines()[-1]) == list(map(str, game.winners))


@pytest.mark.parametrize("game", ["no_queens", "fan_tan", "domino_fan_tan"])
def test_hidden_cards_change_a_games_picture_but_not_a_views(game):
    rng = np.random.default_rng(2)
    game = play_randomly(fantan.new_game(game, seed=2), rng, 10)
    twin = game.view(0).sample(rng)
    assert list(table_shapes(game.view(0))) == list(table_shapes(twin.view(0)))
    assert list(table_shapes(game)) != list(table_shapes(twin))


def labels(source):
    return [shape.text for shape in table_shapes(source) if isinstance(shape, Label)]


def played_until(rules, has_arrived, seed=1):
    game, rng = fantan.new_game(**rules, seed=seed), np.random.default_rng(seed)
    while not has_arrived(game.view(0)):
        assert not game.is_over
        play_randomly(game, rng, 1)
    return game


def test_a_gift_is_drawn_for_its_two_seats_alone():
    game = played_until(RISTISEISKA, lambda view: view.asking is not None)
    giver, receiver = game.current_player, game.view(0).asking
    assert f"Seat {giver} to give Seat {receiver} a card" in fantan.render_text(game)
    assert f"Seat {receiver} asks Seat {giver} for a card" in labels(game)
    twin, (card, other, *_) = game.clone(), game.legal_actions()
    game.apply(card)
    twin.apply(other)
    for seat in range(4):
        views, knows = (game.view(seat), twin.view(seat)), seat in (giver, receiver)
        gift = fantan.card_name(card) if knows else "a card"
        assert f"Seat {giver} gave {gift} to Seat {receiver}." in fantan.render_text(views[0], unicode=False)
        for draw in (fantan.render_text, table_svg, labels):
            assert (draw(views[0]) != draw(views[1])) == knows


def test_an_extra_turn_and_a_seat_that_is_out_are_shown():
    game = played_until(RISTISEISKA, lambda view: view.is_extra_turn)
    seat = game.current_player
    assert f"Seat {seat} to move again" in fantan.render_text(game)
    assert f"Seat {seat} has an extra turn" in labels(game)
    game.apply("pass")
    assert f"Seat {seat} declined the extra turn" in labels(game) and "passed" not in " ".join(labels(game))
    game = played_until(fantan.Rules("sjuan", scoring="places"), lambda view: 0 in view.hand_sizes)
    marked = re.findall(r"Seat (\d)[^\n]*\(out\)", fantan.render_text(game))
    assert marked == [str(game.view(0).hand_sizes.index(0))] and not game.is_over


def test_a_high_ace_ends_the_row_and_the_hand():
    scene = scene_of(fantan.new_game("sjuan", 2, ace="high", suits=1, seed=1))
    assert [fantan.card_name(card)[0] for card in scene.rows[0]] == list("23456789TJQKA")
    assert fantan.parse_card("AH") in [seat.hand[-1] for seat in scene.seats]


def test_a_trump_takes_the_trick_and_a_sweep_is_told():
    deal = {"dealer": 2, "hands": ["AH KH", "QS KS", "QH AS"]}
    small = {"players": 3, "opening": "AH", "trump": "S", "suits": 2, "ranks": 3}
    game = fantan.new_game(**{**HEARTS, **small}, deals=[deal])
    for card in ("AH", "KS", "QH"):
        game.apply(card)
    assert re.search(r"Seat 1 +KS +took the trick.*Trumps: S", fantan.render_text(game, unicode=False), re.S)
    assert {"Seat 1 took it", "Spades are trumps"} <= set(labels(game))
    for card in ("QS", "AS", "KH"):
        game.apply(card)
    assert "every card" not in fantan.render_text(game)
    game = fantan.new_game(**game.rules, deals=[{"dealer": 2, "hands": ["AH QS", "AS KS", "QH KH"]}])
    play_randomly(game, np.random.default_rng(1))
    assert game.scores == [16, 0, 16] and "Seat 1 took every card that costs" in labels(game)


def test_a_contracts_name_stays_as_typed():
    name = "<b>mor's_round</b>"
    game = fantan.new_game("femkamp", order=[name], contracts={name: {"trick_points": 1}})
    assert fantan.render_text(game).splitlines()[0].endswith(f": {name}")
    assert "<b>" not in table_svg(game) and "&lt;b&gt;mor" in table_svg(game.view(0))


def test_pixels_spell_a_name_in_letters_that_the_font_has():
    named = (
        fantan.new_game("femkamp", seed=1, order=[name], contracts={name: {"trick_points": 1}})
        for name in ("Blåbær", "Blabaer")
    )
    assert np.array_equal(*map(fantan.render_image, named))


def test_rgb_array_is_the_picture_of_the_game_as_it_stands():
    env, frames = fantan.make("fan_tan", render_mode="rgb_array"), []
    env.reset(seed=3)
    for moves in (0, 2**63):
        play(env, np.random.default_rng(3), moves)
        frames.append(env.render())
    assert (frames[0].shape, frames[0].dtype) == ((688, 1200, 3), np.uint8)
    assert (frames[0] != frames[1]).any()
    deals, moves = deals_and_moves(env.game)
    game = fantan.new_game("fan_tan", deals=deals)
    for move in moves:
        game.apply(move)
    assert (fantan.render_image(game) == frames[1]).all()
    red, green, blue = np.median(frames[0].reshape(-1, 3), axis=0)
    assert green > max(red, blue)  # felt


def test_human_prints_after_each_reset_and_step_and_ansi_only_returns(capsys):
    shown, silent = (fantan.make("sjuan", render_mode=mode) for mode in ("human", "ansi"))
    expected = ""
    for move in (lambda env: env.reset(seed=4), lambda env: env.step(env.game.legal_actions()[0])):
        move(shown)
        move(silent)
        expected += silent.render() + "\n\n"
    assert capsys.readouterr().out == expected


def test_the_one_seat_forms_render_the_same_table(capsys):
    name = "fantan:fantan/grand-v0"
    env, tables = gymnasium.make(name, render_mode="ansi"), gymnasium.make_vec(name, 2, render_mode="ansi")
    for one in (env, tables, gymnasium.make_vec(name, 2, render_mode="human")):
        one.reset(seed=5)
    assert env.render() == tables.render()[0] != tables.render()[1]
    assert capsys.readouterr().out == "".join(text + "\n\n" for text in tables.render())


def test_rendering_without_a_mode_says_how_to_choose_one():
    env = fantan.make()
    env.reset()
    with pytest.raises(fantan.InputError, match="render_mode='ansi'"):
        env.render()


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "encoding", "variables", "has_colour"),
    [
        (Terminal, "utf-8", {}, True),
        (Terminal, "ascii", {}, True),
        (Terminal, "utf-8", {"NO_COLOR": "1"}, False),
        (Terminal, "cp1252", {"TERM": "dumb"}, False),
        (io.TextIOWrapper, "utf-8", {}, False),
    ],
)
def test_colours_and_symbols_follow_what_the_output_can_show(
    stream, encoding, variables, has_colour, monkeypatch
):
    monkeypatch.setattr(sys, "stdout", stream(io.BytesIO(), encoding))
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: False)  # it would ask a real console
    for name, value in ({"NO_COLOR": "", "TERM": "xterm"} | variables).items():
        monkeypatch.setenv(name, value)
    text = fantan.render_text(fantan.new_game("fan_tan", seed=1).view(0))
    assert ("\x1b[31m" in text, text.isascii()) == (has_colour, encoding != "utf-8")


def test_a_name_cannot_send_control_codes_or_break_the_lines():
    game = fantan.new_game("domino_fan_tan", seed=1)
    text = fantan.render_text(game, names=["\x1b[2JÅse\n", "x" * 10_000], colour=False)
    assert "?[2JÅse?" in text and max(map(len, text.splitlines())) < 110
    with pytest.raises(fantan.InputError, match="give 2 names"):
        fantan.render_text(game, names=["Åse"])


def test_long_names_that_differ_at_the_end_still_differ():
    names = [f"{'long_' * 6}name_seed{number}" for number in range(1, 5)]
    text = fantan.render_text(fantan.new_game("fan_tan", seed=1), names=names)
    assert all(f"seed{number} " in text for number in range(1, 5))
