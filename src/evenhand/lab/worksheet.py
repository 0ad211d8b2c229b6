"""`evenhand worksheet`: the exercises on paper, a sheet for each seed, with the keys apart."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Any, Literal, NamedTuple

from cyclopts import Parameter
from jinja2 import Template

from evenhand.cli.commands import options_of
from evenhand.errors import InputError, listed, reason
from evenhand.lab.chapter_command import ChapterName, OnOwnTable
from evenhand.lab.chapters import exercised
from evenhand.lab.lesson.article import CHAPTERS, kicker, opening
from evenhand.lab.lesson.exercises import KINDS, Exercise
from evenhand.lab.lesson.translator import Translator
from evenhand.lab.own_table import dataset_for, read_dataset
from evenhand.lab.settings import RANGES
from evenhand.lab.training import Runner
from evenhand.language import Language, sentences
from evenhand.progress import progress
from evenhand.report.document import Record
from evenhand.report.html import templates
from evenhand.tables.writing import check_writable, write_csv, write_whole

MOST_SHEETS = 1_000
_SEEDS = re.compile(r"\s*([0-9]{1,10})\s*(?:[-–]\s*([0-9]{1,10})\s*)?")
_TEMPLATE = Path(__file__).with_name("worksheet.html.jinja")


class Sheet(NamedTuple):
    seed: int
    opening: str
    chapters: Mapping[str, Sequence[Exercise]]
    """By heading."""


@options_of(read_dataset)
def worksheet_command(
    file: Annotated[str | None, Parameter(name="FILE")] = None,
    /,
    *,
    seeds: str,
    out: Path,
    chapter: tuple[ChapterName, ...] = (),
    lang: Literal["en", "ko"] = "en",
    by: Annotated[tuple[str, ...], OnOwnTable] = (),
    label: Annotated[str | None, OnOwnTable] = None,
    **options: Any,
) -> None:
    """Write the lab's exercises as a printable sheet for each seed, and their keys in a folder apart.

    Args:
        file: Your own table, in place of the Adult data. The sheets hold counts from it, and no rows.
        seeds: One for each learner, as in 1-30 or 1-10,15.
        out: The folder to write `sheets` and `keys` in.
        chapter: Set only this chapter's exercises. Repeat it for several.
        lang: English or Korean.
    """
    language, wanted, out = Language(lang), parse_seeds(seeds), out.expanduser()
    names = {seed: f"seed-{seed}.html" for seed in wanted}
    _refuse_leftovers(out, set(names.values()))
    runner = Runner(dataset_for("worksheet", file, by, label, **options), eager=True)
    chapters = [name for name in CHAPTERS if name in (chapter or CHAPTERS)]
    with progress("Training a model for each seed"):
        sheets = [_sheet(runner, seed, chapters, language) for seed in wanted]
    pages = {out / "all-sheets.html": _html(sheets, language, key=False)}
    for sheet in sheets:
        pages[out / "sheets" / names[sheet.seed]] = _html([sheet], language, key=False)
        pages[out / "keys" / names[sheet.seed]] = _html([sheet], language, key=True)
    _write(pages, out / "keys" / "keys.csv", [row for sheet in sheets for row in _key_rows(sheet)], file)
    print(
        language.pick(
            f"Hand out {out / 'sheets'}, or print {out / 'all-sheets.html'}: one sheet for each seed, "
            f"{len(sheets):,} in all.\nKeep {out / 'keys'}: the keys with their rubrics, and keys.csv for a "
            "grade book.\nA learner can compute the key with the lab or this command, so mark the working.",
            f"나눠 줄 것: {out / 'sheets'} (시드마다 한 부, 모두 {len(sheets):,}부). 한꺼번에 인쇄하려면 "
            f"{out / 'all-sheets.html'}\n따로 둘 것: {out / 'keys'} (정답과 채점 기준, 성적부용 keys.csv)\n"
            "학습자도 실습실이나 이 명령으로 정답을 구할 수 있으니, 풀이 과정을 채점하세요.",
        ),
        file=sys.stderr,
    )


def parse_seeds(text: str) -> list[int]:
    highest = int(RANGES["seed"].high)
    parts = [_SEEDS.fullmatch(part) for part in text.split(",")]
    runs = [range(int(part[1]), int(part[2] or part[1]) + 1) for part in parts if part]
    if not (all(parts) and all(runs)) or max(run[-1] for run in runs) > highest:
        raise InputError(
            f"--seeds takes whole numbers from 0 to {highest:,}, and rising ranges of them, as in 1-30 or "
            f"1-10,15. It cannot take {text!r}.",
            f"--seeds 값은 1-30이나 1-10,15처럼 0부터 {highest:,}까지의 정수나 그 범위(작은 수부터)여야 "
            f"합니다. 받은 값은 {text!r}입니다.",
        )
    if (count := sum(run.stop - run.start for run in runs)) > MOST_SHEETS:
        raise InputError(
            f"--seeds names {count:,} seeds, and one run writes at most {MOST_SHEETS:,} sheets. Give a "
            "shorter range.",
            f"--seeds에 시드가 {count:,}개 있는데, 한 번에 {MOST_SHEETS:,}부까지만 만듭니다. 범위를 "
            "줄이세요.",
        )
    return sorted({seed for run in runs for seed in run})


def _refuse_leftovers(out: Path, names: set[str]) -> None:
    """An earlier run's sheet would pass for one of these, and keys.csv would not have its answers."""
    others = {
        path.name for folder in ("sheets", "keys") for path in (out / folder).glob("seed-*.html")
    } - names
    if others:
        raise InputError(
            f"--out: {str(out)!r} holds the sheets of other seeds ({listed(sorted(others), 3)}), which the "
            "new keys.csv would leave out. Choose another folder, or delete them.",
            f"--out: {str(out)!r} 폴더에 다른 시드의 문제지({listed(sorted(others), 3)})가 있는데, 새 "
            "keys.csv에는 그 정답이 들어가지 않습니다. 다른 폴더를 고르거나 그 파일을 지우세요.",
        )


def _sheet(runner: Runner, seed: int, chapters: Sequence[str], lang: Language) -> Sheet:
    info = runner.dataset.info
    t = Translator(info, replace(info.defaults, seed=seed), lang)
    exercises = {}
    for name in chapters:
        found = exercised(name, runner, seed)
        assert found is not None  # an eager runner defers nothing
        exercises[kicker(name, t)] = found[lang]
    terms = t.pick(
        f"Y is the label: 1 for {t.positive}, and 0 otherwise. Answer each prediction before you read on, "
        "and show your working. A fraction whose denominator is 0 is “undefined”.",
        f"Y는 라벨로, {t.positive} 사람은 1, 나머지는 0입니다. 예측 문제는 뒤를 읽기 전에 답하고, 계산 "
        "문제에는 풀이를 적으세요. 분모가 0인 값은 ‘미정의’라고 씁니다.",
    )
    credit = t.pick(
        "Data: Adult, by Becker and Kohavi (1996), CC BY 4.0.",
        "데이터: Adult, Becker와 Kohavi(1996), CC BY 4.0.",
    )
    return Sheet(seed, sentences(opening(t), terms, credit if info.is_adult else ""), exercises)


def _key_rows(sheet: Sheet) -> list[Record]:
    return [
        {
            "seed": sheet.seed,
            "exercise": one.name,
            "kind": one.kind,
            "points": len(one.rubric) or 1,
            "answer": one.answer.replace(",", ""),
            "unit": one.unit,
            "lowest": one.number and one.number.low,
            "highest": one.number and one.number.high,
            "working": one.working,
            "rubric": " ".join(f"({point}) {text}" for point, text in enumerate(one.rubric, 1)),
        }
        for exercises in sheet.chapters.values()
        for one in exercises
    ]


def _html(sheets: Sequence[Sheet], lang: Language, *, key: bool) -> str:
    return _template().render(
        sheets=sheets, lang=lang, say=lang.pick, key=key, kinds=KINDS, letters=ascii_uppercase
    )


@cache
def _template() -> Template:
    return templates().from_string(_TEMPLATE.read_text("utf-8"))


def _write(pages: Mapping[Path, str], table: Path, rows: Sequence[Record], file: str | None) -> None:
    inputs = [] if file is None else [file]
    for folder in dict.fromkeys(path.parent for path in pages):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"--out: cannot make the folder {str(folder)!r}: {reason(error)}.",
                f"--out: {str(folder)!r} 폴더를 만들 수 없습니다: {reason(error)}.",
                cause="cannot_write",
            ) from None
    # All or none, so that new sheets never lie beside old keys.
    for path in (*pages, table):
        check_writable(path, inputs)
    for path, page in pages.items():
        with write_whole(path, inputs) as draft:
            draft.write_bytes(page.encode())
    write_csv(rows, table, inputs)
