"""The tab's side of the conversation with Python: JSON in, JSON out. It holds one file at a time."""

import gc
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, is_dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, Self

from evenhand.errors import InputError, spelling_options
from evenhand.lab.your_data.altair_subset import stand_in
from evenhand.lab.your_data.example import example
from evenhand.lab.your_data.form import Form
from evenhand.lab.your_data.glance import Glance, glance_at
from evenhand.lab.your_data.question import Call, Question
from evenhand.lab.your_data.sides import LABEL, SIDES, Options, ask_about_direction
from evenhand.lab.your_data.words import label, spelled, without_arguments
from evenhand.language import Language
from evenhand.report.document import Chart, Deferred, Table, visible
from evenhand.report.result import Result
from evenhand.tables.readers.files import File
from evenhand.tables.readers.kept import Keeper
from evenhand.tables.writing import for_excel

Request = dict[str, Any]
_MOST_LETTERS = 40


class Session:
    """Every request has `lang`. `on_progress` hears the share of the file that has been parsed."""

    def __init__(self, folder: str, on_progress: Callable[[float], object]) -> None:
        self._folder, self._on_progress = Path(folder), on_progress
        self._keeper = Keeper(on_progress)
        self._glances: dict[str, Glance] = {}
        self._last: tuple[Call, Result] | None = None
        self._packed = b""
        stand_in()

    def warmed(self) -> Self:
        """Load and compile now, while the reader looks for a file, what a first answer would wait for."""
        request = json.dumps({"lang": "en", "narrow": False, "question": {}, "changes": []})
        self.open(request)
        self.answer(request)
        return self

    def open(self, text: str) -> str:
        """Take over the file at `path`, whose name is `name`, or else the example. Give its first rows."""
        request = json.loads(text)
        self._keeper, self._glances, self._last = Keeper(self._on_progress), {}, None
        gc.unfreeze()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        if "path" in request:
            path = Path(request["path"]).rename(self._folder / Path(request["name"]).name)
        else:
            name, content = example(Language(request["lang"]))
            (path := self._folder / name).write_text(content, "utf-8")
        self._file = File.at(path, path.name)
        reply: dict[str, Any] = {"file": visible(path.name)}
        with self._speaking(request), suppress(InputError):  # the answer will ask
            reply["preview"] = _preview(glance_at(self._file, {}, whole=False))
        return _to_json(reply)

    def answer(self, text: str) -> str:
        """Apply `changes` to `question`, and give the form with its result, or with what stands in the way.

        A change is a control's `name` and `value`, or the `options` that a button carries.
        """
        request = json.loads(text)
        question, reply = Question(**request["question"]), dict[str, Any]()
        with self._speaking(request) as lang:
            glance, inputs = self._glances.get(str(question.reading)), ()
            for change in request["changes"]:
                form = glance and Form(glance, question, question.options(glance), lang)
                meant = (
                    form.meaning(change["name"], change["value"])
                    if form and "name" in change
                    else change.get("options", {})
                )
                question = question.changed(meant, glance)
            try:
                glance = None
                glance = self._glance(question)
                question = question.in_sheet(glance)
                reply |= self._answered(request, question, glance, lang)
                if self._last and self._last[0].tool == "explain" and "document" in reply:
                    inputs = self._last[1].settings()["inputs"]
            except InputError as error:
                reply["problems"] = self._problems(error, question.options(glance), lang)
                reply["steps"] = _steps(question, question.options(glance), lang, has_result=False)
                if request.get("chapters"):  # an answer leads on to them
                    reply["steps"] = [_back(lang)]
                    for problem in reply["problems"]:
                        problem["answers"] = [one | {"chapters": True} for one in problem["answers"]]
            if glance:
                form = Form(glance, question, question.options(glance), lang, inputs)
                reply |= {"form": form.to_dict(), "preview": _preview(glance), "size": _size(glance, lang)}
            elif question.shared:  # a wrong sheet or encoding must not be a dead end
                undo = {"text": lang.pick("Go back", "되돌아가기"), "change": dict.fromkeys(question.reading)}
                reply["steps"] = [undo] * any(question.reading.values())
        return _to_json({"question": asdict(question), **reply})

    def table(self) -> bytes:
        """Give the table for the chapters, after an answer that said that it is ready."""
        packed, self._packed = self._packed, b""
        return packed

    def download(self, text: str) -> str:
        """Give the last result in a `format`. A report first gives `specs`, then takes their `drawings`."""
        request = json.loads(text)
        assert self._last
        result = self._last[1].presented(title=request["title"], note=request["note"])
        with self._speaking(request) as lang:
            if request["format"] == "json":
                return _to_json({"text": result.to_json()})
            if request["format"] == "csv":
                return _to_json({"text": for_excel(result.to_csv(lang))})
            from evenhand.report.html import rendering_with

            specs, drawings = [], iter(request.get("drawings", ()))

            def drawn(spec: dict[str, Any]) -> str:
                specs.append(spec)
                return next(drawings, "")

            with rendering_with(drawn):
                html = result.to_html(lang=lang)
        return _to_json({"text": html} if "drawings" in request else {"specs": specs})

    @contextmanager
    def _speaking(self, request: Request) -> Iterator[Language]:
        lang = Language(request["lang"])
        with self._keeper.keeping(), spelling_options(partial(spelled, lang)):
            yield lang

    def _glance(self, question: Question) -> Glance:
        if (key := str(question.reading)) not in self._glances:
            gc.disable()  # it would walk over every kept row, again and again
            try:
                self._glances[key] = glance_at(self._file, question.reading, whole=True)
            finally:
                gc.freeze()
                gc.enable()
        return self._glances[key]

    def _answered(self, request: Request, question: Question, glance: Glance, lang: Language) -> Request:
        options = question.options(glance)
        reply: dict[str, Any] = {}
        if request.get("chapters"):
            question.ask_about_totals(glance)
            LABEL.ask_about_the_rest(options)
            self._packed = question.chapters(options).leaving_out(options, glance).run(self._file.path).pack()
            reply["has_table"] = True
        missing = lang.listing(
            [lang.pick("“{}”", "‘{}’").format(label(one, lang)) for one in question.missing(options)]
        )
        reply["steps"] = _steps(question, options, lang, has_result=not missing)
        if not request.get("chapters"):
            question.ask_about_rivals(glance)
        if missing:
            return reply | {
                "prompt": lang.pick(f"Choose a column for {missing}.", f"{missing} 열을 고르세요.")
            }
        question.ask_about_totals(glance)
        call = question.call(options).leaving_out(options, glance)
        ask_about_direction(options, glance)
        for sides in SIDES:
            if sides.columns(call.options):
                sides.ask_about_the_rest(options)
        if self._last is None or self._last[0] != call:
            self._last = None
            self._last = call, call.run(self._file.path)
        document = _drawable(self._last[1].as_shown(lang), narrow=request["narrow"])
        return reply | {"document": document, "command": visible(call.command(self._file.name))}

    def _problems(self, error: InputError, options: Options, lang: Language) -> list[dict[str, Any]]:
        problems = error.to_dict(lang)["problems"]
        for problem in (one for one in problems if one["cause"] == "unclear_sides"):
            for sides, one in product(SIDES, problem["answers"]):
                one["options"] = sides.one_at_a_time(one["options"], options)
        return [
            {
                "text": visible(without_arguments(problem["message"], lang)),
                "answers": [
                    {
                        "text": visible(one["meaning"]),
                        "change": one["options"],
                        "sample": self._header_in(one["options"].get("encoding")),
                    }
                    for one in problem["answers"]
                ],
            }
            for problem in problems
        ]

    def _header_in(self, encoding: str | None) -> str:
        """Show the header and a row as an encoding reads them, since the header alone may be ASCII."""
        with suppress(InputError):
            if encoding:
                glance = glance_at(self._file, {"encoding": encoding}, whole=False)
                with self._file.path.open(encoding=encoding, errors="replace") as file:
                    lines = file.read(2**20).splitlines()
                header = ", ".join(glance.header)
                telling = [line for line in lines if not line.isascii()][: header.isascii()]
                return "\n".join(visible(line[: 3 * _MOST_LETTERS]) for line in (header, *telling))
        return ""


def _steps(
    question: Question, options: Mapping[str, Any], lang: Language, *, has_result: bool
) -> list[Request]:
    """Give the ways on from here."""
    say, steps = lang.pick, list[Request]()
    if question.explaining and question.can_explain(dict(options)):
        return [_back(lang)]
    if has_result and question.can_explain(dict(options)):
        steps.append(
            {
                "text": label("explain", lang),
                "change": {"explaining": True},
            }
        )
    if options.keys() >= {"by", "label"}:
        steps.append(
            {"text": say("The four chapters on this table", "이 표로 1~4장 실습하기"), "chapters": True}
        )
    return steps


def _back(lang: Language) -> Request:
    return {"text": lang.pick("← Back to the audit", "← 감사 결과로"), "change": {"explaining": False}}


def _preview(glance: Glance) -> Any:
    def cut(text: str) -> str:
        return " ".join(text[:_MOST_LETTERS].split()) + "…" * (len(text) > _MOST_LETTERS)

    rows = [list(map(cut, row)) for row in glance.first_rows]
    return _drawable(Table(list(map(cut, glance.header)), rows, text_columns=len(glance.header)))


def _size(glance: Glance, lang: Language) -> str:
    rows, columns = glance.rows, len(glance.header)
    return lang.pick(f"{rows:,} rows, {columns:,} columns", f"{rows:,}행, {columns:,}열")


def _drawable(value: Any, *, narrow: bool = False) -> Any:
    """Give a document as the page's blocks: each is its fields and the name of its type."""
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, Chart):
        from evenhand.report.plot import to_spec

        shown = {"caption": visible(value.caption), "legend": _drawable(value.legend)}
        return {"type": "Chart", **shown, "spec": _in_page_colours(to_spec(value, narrow=narrow))}
    if isinstance(value, list | tuple | Deferred):
        return [_drawable(one, narrow=narrow) for one in value]
    if is_dataclass(value):
        fields = {name: _drawable(one, narrow=narrow) for name, one in vars(value).items()}
        return {"type": type(value).__name__, **fields}
    return value


def _in_page_colours(spec: dict[str, Any]) -> dict[str, Any]:
    """Name the page's own colours, so that a chart follows dark mode."""
    from evenhand.report.theme import COLOURS, GRID, INK, MUTED

    names = {colour: f"series-{at}" for at, colour in enumerate(COLOURS)}
    names |= {INK: "ink", "black": "ink", "white": "paper", MUTED: "muted", GRID: "grid"}

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {
                key: one if key in ("datasets", "title", "sort") else renamed(one)
                for key, one in value.items()
            }
        if isinstance(value, list):
            return list(map(renamed, value))
        return f"var(--{names[value]})" if isinstance(value, str) and value in names else value

    return dict(renamed(spec))


def _to_json(reply: Request) -> str:
    return json.dumps(reply, allow_nan=False, separators=(",", ":"))
