import csv
import json
import re

import fantan


def test_a_contracts_name_starts_no_formula_and_the_rules_stay_readable(tmp_path):
    name = "kings;=1+1"
    rules = fantan.Rules("femkamp", order=[name], contracts={name: {"card_points": {"K": 4}}})
    fantan.tournament(["heuristic", "random"], rules, deals=2).save_csv(tmp_path / "match.csv")
    text = (tmp_path / "match.csv").read_text("utf-8-sig")
    assert "kings;'=1+1" in text and not re.search(";=", text)
    row = next(csv.DictReader(text.splitlines()))
    assert json.loads(row["rules"]) == rules.options
