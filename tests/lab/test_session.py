import json

import pytest

from evenhand.lab.dataset import Dataset
from evenhand.lab.session import Session
from evenhand.lab.training import Runner


def ask(session, chapter="metrics", **settings):
    return json.loads(
        session.answer(json.dumps({"id": 7, "chapter": chapter, "lang": "en", "settings": settings}))
    )


@pytest.fixture
def session():
    return Session(Runner(Dataset.adult()))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("keep", "1.5"),
        ("keep", "nan"),
        ("keep", ""),
        ("seed", "-1"),
        ("seed", "1.5"),
        ("seed", "1e99"),
        ("t0", "0.33"),
        ("sample", "7"),
        ("inputs", "age,income"),
        ("group", "Other"),
        ("shade", "x"),
        ("training", "1"),
        ("kee", ""),
    ],
)
def test_a_damaged_setting_is_named_and_the_rest_of_the_link_holds(session, name, text):
    reply = ask(session, threshold="0.3", **{name: text})
    assert reply["damaged"] == [name]
    assert reply["settings"] == {"threshold": "0.3"}
    assert reply["lesson"] == ask(session, threshold="0.3")["lesson"]


def test_a_link_holds_only_what_differs_from_the_defaults_and_reproduces_the_view(session):
    reply = ask(session, keep="1.0", seed="4294967295", inputs="sex,age", threshold="0.250", sample="1500")
    assert reply["settings"] == {
        "seed": "4294967295",
        "inputs": "age,sex",
        "threshold": "0.25",
        "sample": "1500",
    }
    assert ask(session, **reply["settings"]) == reply


@pytest.mark.parametrize("chapter", ["bias", "tradeoffs", "mitigation"])
def test_slow_work_ends_in_the_lesson_that_an_eager_runner_gives(session, chapter):
    ask(session, chapter, seed="50", sample="1500")  # what this leaves waiting must be dropped
    reply = ask(session, chapter, sample="1500")
    assert reply["unfinished"]
    while reply["unfinished"]:
        reply = json.loads(session.work())
    assert reply == ask(Session(Runner(Dataset.adult(), eager=True)), chapter, sample="1500")


def test_later_chapters_say_when_their_inputs_were_chosen_in_the_first(session):
    assert ask(session)["lesson"]["carried"] == []
    assert "chose in chapter 1" in ask(session, inputs="age")["lesson"]["carried"][0]["note"]


@pytest.mark.parametrize("chapter", ["metrics", "tradeoffs", "mitigation"])
def test_rows_dropped_in_the_first_chapter_are_back_in_the_others(session, chapter):
    assert ask(session, chapter, keep="0")["lesson"] == ask(session, chapter)["lesson"]


@pytest.mark.parametrize(("chapter", "name"), [("metrics", "threshold"), ("mitigation", "strength")])
def test_a_setting_between_the_sliders_steps_is_written_in_full(session, chapter, name):
    assert " 0.004" in ask(session, chapter, **{name: "0.004"})["lesson"]["experiments"][0]["finding"][:50]
