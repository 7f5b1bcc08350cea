"""A search gathers the outlines of the parents that it reads anyway."""

import gc

import pytest

import agentspoor
from agentspoor._engine import Relatives
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job, text_question
from agentspoor._engine.scanner import Scanner


@pytest.fixture
def family(store):
    """The parent's last hit lies past its middle, and before it spawns and resumes its child."""
    main = store.session("First task.")
    main.bash("ls", "filler " * 2000)
    main.bash("make deploy")
    main.user("Second task.")
    child = main.spawn("a1")
    main.result(child.spawned_by)
    main.user("Third task.")
    main.resumed_by = main.tool("SendMessage", to="a1", message="Once more.")
    child.bash("make deploy")
    return main, child


def after_a_search(store, main, change=lambda: None):
    """The parent's outline, and how many of its lines were reported as damaged in making it."""
    plan, relatives = Plan(store.home, {}), Relatives()
    job = search_job(text_question("make deploy")[0], "findings")
    list(Scanner(plan, job, relatives=relatives))
    change()
    scanner = Scanner(plan, {"name": "outline"}, files=[str(main.path)], relatives=relatives)
    (chunk,) = scanner
    return chunk.json, len(scanner.account().errors)


def read_anew(store, main):
    (chunk,) = Scanner(Plan(store.home, {}), {"name": "outline"}, files=[str(main.path)])
    return chunk.json


def test_the_chain_has_what_came_after_the_parents_last_hit(store, family):
    main, child = family
    own, childs = agentspoor.who("make deploy", store.home)
    assert (own.prompt.text, childs.prompt.text) == ("First task.", "Third task.")
    (link,) = childs.chain
    assert (link.call_id, link.resumed_by) == (child.spawned_by, main.resumed_by)


def test_it_is_the_same_as_one_that_is_read_anew(store, family):
    main, _ = family
    with main.path.open("a") as file:
        file.write("damaged\n")
    # Only a reading of its own reports the damage, which shows that there was none.
    assert after_a_search(store, main) == (read_anew(store, main), 0)


def test_a_parent_that_has_grown_since_is_read_again(store, family):
    main, _ = family
    outline, _ = after_a_search(store, main, lambda: main.spawn("a2"))
    assert b"Task of a2" in outline


def test_damage_past_the_last_hit_is_reported_as_in_any_file(store, family):
    main, _ = family
    with main.path.open("a") as file:
        file.write("damaged\n")
    answers = [ask("make deploy", store.home) for ask in (agentspoor.who, agentspoor.grep)]
    assert [(len(list(each)), each.account.errors) for each in answers] == [(2, ())] * 2


@pytest.mark.parametrize("threshold", [0, 700, 500_000])
def test_the_collector_is_left_as_it_was(store, family, threshold):
    before = gc.get_threshold()
    gc.set_threshold(threshold)
    try:
        results = agentspoor.who("make deploy", store.home)
        next(results)
        assert gc.get_threshold() == (threshold, *before[1:])
    finally:
        gc.set_threshold(*before)
