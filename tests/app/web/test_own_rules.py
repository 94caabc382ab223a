"""The routes under contracts, presets and the table rules."""

import json

import pytest

import fantan
from fantan.app.table.opponents import roster
from fantan.app.web.bodies import ChosenRules
from fantan.app.web.form import describe_form
from fantan.configs.reading import load_rules
from fantan.engine.options import MAX_CONTRACTS, SPECS, read_options
from tests.app.web.serving import cards_named, hidden_cards_sent, known_cards, my_turn, record_of, serving
from tests.common import HEARTS, RISTISEISKA


def test_a_gift_reaches_its_two_seats_alone_at_a_table(site):
    kinds = set()
    for _ in range(2):
        site.replies.clear()
        table = site.open_table("ristiseiska", rules={"scoring": "pips"})
        scene = site.play(table, lambda scene: my_turn(scene) and "hidden" in json.dumps(scene["gifts"]))
        assert site.post(f"{table}/hint", json={"step": scene["step"]}).json()["values"]
        scene = site.play(table)
        record = site.get(f"{table}/record").json()
        assert hidden_cards_sent(site.replies, record) == set()
        moves = zip(record["rounds"][0]["moves"], scene["move_kinds"], strict=True)
        given = [card for card, kind in moves if kind == "give"]
        for (giver, to, shown), card in zip(scene["gifts"], given, strict=True):
            assert shown == (card if 0 in (giver, to) else "hidden")
            kinds.add((giver == 0, to == 0))
        events = {json.loads(text).get("event", "") for _, text in site.replies}
        assert any(event.endswith(" to you.") for event in events) == any(
            to == 0 for _, to, _ in scene["gifts"]
        )
    assert len(kinds) == 3, "these deals should have gifts from, to and past the person"


def test_a_replay_shows_a_gift_as_each_seat_saw_it(site):
    record = record_of("sjuan", stuck="ask", scoring="pips", ranks=7)
    replay, moves = site.open_replay(record), record["rounds"][0]["moves"]
    end = site.get(replay, params={"position": len(moves), "all_hands": True}).json()
    assert [card for _, card in end["moves"]] == moves
    assert "add" in end["chances_note"] and not any(end["chances"])
    after_gifts = [at + 1 for at, kind in enumerate(end["move_kinds"]) if kind == "give"]
    assert len(after_gifts) > 2
    for seat in range(4):
        known = known_cards(record, seat)
        for position, (giver, to, card) in zip(after_gifts, end["gifts"], strict=True):
            scene = site.get(replay, params={"position": position, "seat": seat}).json()
            del scene["chances"]  # which name every card
            assert cards_named(scene) <= known[position]
            assert scene["gifts"][-1] == [giver, to, card if seat in (giver, to) else "hidden"]
            assert ("a card" in scene["event"]) == (seat not in (giver, to))
            assert bool(scene["chances_note"]) == ("hidden" in json.dumps(scene["gifts"]))


@pytest.mark.parametrize("site", [["champion-v1", "random"]], indirect=True)
def test_only_the_agents_that_can_play_by_the_rules_are_offered(site):
    def able(game):
        return site.post("rules", json={"game": game}).json()["opponents"]

    assert able("femkamp") == site.get("setup").json()["opponents"] and able("femkamp")[0] == "champion-v1"
    assert able("hearts")[0] == "random" and "champion-v1" not in able("hearts")
    assert "observation v0" in site.wish("hearts", ["champion-v1"]).json()["error"]
    assert describe_form(HEARTS, roster(["champion-v1", "random"]))["opponents"][0] == "random"
    assert describe_form(HEARTS, roster())["opponents"][0] == "champion"

    replay = site.open_replay(record_of("tricks", **HEARTS.options))
    assert site.get(replay).json()["agents"] == able("hearts")
    refused = site.post(f"{replay}/judgement", json={"game": 0, "position": 0, "agent": "champion-v1"})
    assert refused.status_code == 400


def test_a_table_is_called_after_the_rules_file_or_the_preset_whose_rules_it_has(tmp_path):
    (tmp_path / "svarte_maja.toml").write_text("game = 'hearts'\nrules.card_points.JD = -10")
    with serving(game=str(tmp_path / "svarte_maja.toml")) as site:
        own = site.get("setup").json()["start"]["rules"]
        tables = [site.open_table("tricks", rules=it, players=3) for it in (own, own | {"trump": "S"})]
        shown = [*tables, site.open_table("hearts"), site.open_replay(record_of("tricks", **HEARTS.options))]
        titles = [site.get(it).json()["round"]["title"] for it in shown]
    assert titles == ["Svarte maja", "Tricks", "Hearts", "Hearts"]


def test_every_preset_and_every_value_of_the_form_is_the_engines():
    form = describe_form(RISTISEISKA, {})
    assert form["start"]["preset"] == "ristiseiska"
    assert {"hearts", "sjuan_with_asking", "badam_satti"} < {preset["name"] for preset in form["presets"]}
    for preset in form["presets"]:
        rules = load_rules(preset["name"])
        assert (
            ChosenRules(game=preset["game"], rules=preset["rules"]).checked()
            == ChosenRules(game=preset["name"]).checked()
            == rules
        )
    games = [*form["games"], form["tricks"]]
    assert [game["name"] for game in games] == list(SPECS)
    for game, control in [(it["name"], control) for it in games for control in it["options"]]:
        values = [value for value, _ in control.get("choices", ())]
        ends = [control.get("low"), control.get("high")]
        offered = {"choice": values, "number": ends, "entries": [dict.fromkeys(values, end) for end in ends]}
        for value in offered.get(control["kind"], ()):
            assert read_options(game, {control["name"]: value}) == {control["name"]: value}


@pytest.mark.parametrize(
    ("contracts", "message", "keys"),
    [
        ({"x": {}}, "gives no points; set “Points for cards taken”, ", ["x"]),
        (
            {"no_lead": {"trick_points_at": {"14": 1}}},
            "'no_lead': “Further points",
            ["no_lead", "trick_points_at", "14"],
        ),
        (
            {"x": {"game": "sjuan", "stuck": "ask", "free_passes": 1}},
            "is given a card” cannot go with “Free passes”",
            ["x", "stuck"],
        ),
        ({"Grand": {"trick_points": 1}}, "built-in round", ["Grand"]),
        ({"\ud800": {"trick_points": 1}}, "printable", ["\\ud800"]),
        ({"x": {"game": __file__}}, "unknown game", ["x", "game"]),
    ],
)
@pytest.mark.slow
def test_a_wrong_contract_is_refused_with_its_cause_and_place(site, contracts, message, keys):
    body = json.dumps({"game": "femkamp", "rules": {"contracts": contracts}})
    reply = site.post("rules", content=body, headers={"content-type": "application/json"})
    assert (reply.status_code, reply.json()["keys"]) == (400, ["contracts", *keys])
    assert message in reply.json()["error"]


def test_the_largest_femkamp_fits_in_a_request(site):
    points = {fantan.card_name(card): "-100" for card in range(52)}
    contract = dict(SPECS["tricks"].defaults) | {"card_points": points}
    contracts = {f"{number:ø>60}": contract for number in range(MAX_CONTRACTS)}
    assert site.wish("femkamp", rules={"order": list(contracts), "contracts": contracts}).status_code == 200
