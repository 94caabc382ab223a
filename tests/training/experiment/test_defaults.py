"""No default comes between two methods."""

import pytest

from fantan.training.experiment.carrying import pack_methods
from fantan.training.experiment.config import read_design
from fantan.training.experiment.plan import StoredMethod, StoredPlan

LONG = {"steps": 10**6, "seeds": [1, 2]}
FORMER = {"tables": 512, "batch_size": 1024, "learning_rate": 0.02, "update_share": 1.0, "critic_head": 64}
CHANGES = [{"ent_coef": 0.01}, {"n_steps": 64}, {"batch_size": 512}, {"tables": 256, "learning_rate": 0.01}]


def settings_of(methods, begun=None, **shared):
    """As each method's runs get them. `begun` has the settings of those that are stored."""
    known = {name: StoredMethod(settings=it, parts={}) for name, it in (begun or {}).items()}
    design = read_design(LONG | shared | {"methods": methods})
    setups = StoredPlan(deals=2, games={"fan_tan": known}).with_kept_defaults(design.setups)
    found = {}
    for setup, packed in pack_methods(setups, {}, False):
        as_run = packed.config(1, False).model_dump(mode="json", exclude={"evaluate_against"})
        assert as_run == setup.config.model_dump(mode="json", exclude={"evaluate_against"}) | {"seed": 1}
        found[setup.name] = packed.settings
    return found


@pytest.mark.parametrize("shared", [{}, {"tables": 128}, {"optimizer": "adam"}])
@pytest.mark.parametrize("change", CHANGES)
def test_a_method_differs_only_in_what_it_sets_and_stays_so(change, shared):
    methods = {"plain": {}, "changed": change}
    found = settings_of(methods, **shared)
    assert found["changed"] == found["plain"] | change
    assert settings_of(methods, found, **shared) == found


@pytest.mark.parametrize("old", [{}, {"n_steps": 16}])
@pytest.mark.parametrize("new", CHANGES)
def test_an_added_method_gets_the_former_defaults_of_a_stored_one(old, new):
    former = settings_of({"plain": FORMER})["plain"]
    found = settings_of({"old": old, "new": new}, {"old": former | old})
    assert found == {"old": former | old, "new": former | new}


@pytest.mark.parametrize("old", [FORMER, {"init": "champion-v1"}, {"algorithm": "mmd"}])
def test_what_a_stored_method_has_for_its_own_reasons_is_not_handed_on(old):
    methods = {"old": old, "new": {}}
    at_once = settings_of(methods)
    assert settings_of(methods, {"old": at_once["old"]}) == at_once


def test_an_added_method_with_adam_gets_the_rate_for_the_former_sizes():
    former, adam = settings_of({"plain": FORMER})["plain"], {"optimizer": "adam"}
    found = settings_of({"old": {}, "new": adam}, {"old": former})
    assert found["new"] == former | adam | {"learning_rate": 0.004}
