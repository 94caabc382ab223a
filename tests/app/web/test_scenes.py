import json

import numpy as np
import pytest

from fantan.app.table.game import TableGame
from fantan.app.table.opponents import Opponent
from fantan.app.web.form import describe_form
from fantan.app.web.scenes import describe
from fantan.engine.cards import card_name
from fantan.engine.game import live_state
from fantan.engine.rules import Rules
from tests.app.web.serving import hidden_cards_sent
from tests.common import HEARTS, RULE_SETS, V1_RULE_SETS, rules_id


def positions(table):
    """Play at random, giving the position at each step."""
    rng = np.random.default_rng(0)
    yield table.moment
    while not table.is_over:
        if table.mover is None:
            table.begin_next_round()
        else:
            table.apply(int(rng.choice(table.moment.view(table.mover).legal_actions)))
        yield table.moment


def sit(rules):
    return TableGame(rules, [Opponent("random", "random")], "", seed=2)


def as_replies(scenes):
    return [("/api/tables/x", json.dumps(scene | {"step": step})) for step, scene in enumerate(scenes)]


@pytest.mark.slow
@pytest.mark.parametrize("rules", [*RULE_SETS, *V1_RULE_SETS], ids=rules_id)
def test_scenes_show_the_game_and_nothing_hidden(rules):
    table, rng, scenes = sit(rules), np.random.default_rng(1), []
    for position in positions(table):
        view, scene = position.view(0), describe(position, 0, table.names)
        scenes.append(scene)
        assert sorted(scene["hand"]) == sorted(map(card_name, view.hand))
        for seat, shown in enumerate(scene["seats"]):
            assert shown["score"] == sum(row["points"][seat] for row in scene["sheet"] if row["points"])
        moves = zip(scene["moves"], scene["move_kinds"], strict=True)
        played = [action for (_, action), kind in moves if kind == "play"]
        if scene["rows"]:
            assert sorted(filter(None, (name for row in scene["rows"] for name in row["slots"]))) == sorted(
                played
            )
            if "base" not in rules:
                assert {(row["slots"][row["start"]] or "7")[0] for row in scene["rows"]} == {"7"}
        else:
            tricks = [seat["tricks"] for seat in scene["seats"]]
            assert sum(tricks) * rules.players + len(scene["trick"]) == len(played)
            if view.round == "no_tricks":
                points = scene["sheet"][view.round_index]["points"]
                assert points == [rules.points["trick"] * taken for taken in tricks]
        if len(scenes) % 7 == 1 and view.current_player is not None:
            other = position._replace(rounds=(*position.rounds[:-1], live_state(view.sample(rng))))
            assert describe(other, 0, table.names) == scene
    deck = rules.deck(rules.rounds[0]).bit_count()
    assert len(scenes[0]["round"]["taken_out"]) == rules.get("suits", 4) * rules.get("ranks", 13) - deck
    assert scenes[-1]["winners"] == table.record()["winners"]
    assert hidden_cards_sent(as_replies(scenes), table.record()) == set()


def test_the_check_for_hidden_cards_finds_one():
    table = sit(Rules("domino_fan_tan"))
    scenes = [describe(position, 0, table.names) for position in positions(table)]
    top = table.record()["rounds"][0]["stock"][0]
    scenes[0]["stock"] = top
    assert hidden_cards_sent(as_replies(scenes), table.record()) == {top}


def test_a_drawn_card_is_pointed_out_once():
    table = sit(Rules("domino_fan_tan", hand_size=20, free_passes=10))
    scenes = [describe(position, 0, table.names) for position in positions(table)]
    draws = [card_name(card) for card in table.moment.view(0).draws]
    assert [scene["drawn"] for scene in scenes if scene["drawn"]] == draws != []


def test_a_lead_is_shown_as_barred_while_it_is_and_cards_with_their_points():
    table, seen = sit(HEARTS), set()
    for position in positions(table):
        scene = describe(position, table.mover or 0, table.names)
        shown = [*scene["hand"], *(card for _, card in scene["trick"] or scene["moves"][-4:])]
        assert scene["card_points"] == {
            it: 13 if it == "QS" else 1 for it in shown if it[1] == "H" or it == "QS"
        }
        suits = {card[1] for card in scene["hand"]}
        if scene["legal"] and scene["moves"] and not scene["trick"] and suits > {"H"}:
            seen.add(scene["barred_lead"])
            assert scene["barred_lead"] == (None if any("H" in card for card in scene["legal"]) else "H")
    assert seen == {"H", None}


def test_a_trick_is_shown_with_what_it_costs_and_the_trumps():
    table = sit(Rules("tricks", trump="S", trick_points=1, trick_points_at={"2": 4, "-1": -3}, ranks=4))
    scenes = [describe(position, 0, table.names) for position in positions(table)][::4]
    assert [scene["trick_points"] for scene in scenes] == [1, 5, 1, -2, None]
    assert {scene["trumps"] for scene in scenes} == {"S"}


def test_a_contract_has_its_own_pot_and_its_seats_that_are_out():
    contracts = {"chips": {"game": "sjuan", "scoring": "pot"}, "race": {"game": "sjuan", "scoring": "places"}}
    table = sit(Rules("femkamp", order=["chips", "race"], contracts=contracts))
    scenes = [describe(position, 0, table.names) for position in positions(table)]
    chips, race = (scene for scene in scenes if scene["mover"] is None)
    assert (chips["pot"], race["pot"]) == (chips["move_kinds"].count("pass"), None)
    assert [sum(seat["out"] for seat in scene["seats"]) for scene in (chips, race)] == [0, 3]


def test_the_forms_defaults_are_the_engines():
    for game in describe_form(Rules("fan_tan"), {})["games"]:
        given = {rule["name"]: rule["default"] for rule in game["options"] if rule["default"] is not None}
        assert Rules(game["name"], game["usual_players"], **given) == Rules(game["name"])
        assert all(isinstance(rule["default"], bool) for rule in game["options"] if rule["kind"] == "flag")
