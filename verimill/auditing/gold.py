"""Gold answers: reading a file of them, and grading an answer by one."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from verimill.auditing.ids import Ids, listed
from verimill.auditing.tables import Line
from verimill.errors import UsageError
from verimill.memory.store import Row, Store
from verimill.nodes.verify.tasks import make_task
from verimill.reading.folders import is_exported
from verimill.reading.headers import Cells
from verimill.reading.questions import Questions
from verimill.reading.wording import TAG, bare
from verimill.tools.answers import answers_match
from verimill.tools.answers.gold import gold_answer


def grade(row: Row, gold: str, answer: str) -> bool:
    """A gold answer may be a worked solution. One that states no answer counts against the row."""
    task = make_task(row)
    options = task["options"] or None
    return answers_match(gold_answer(gold, options, task["stem"]), answer, options, task["stem"])


def read_gold(
    store: Store, path: Path, columns: Mapping[str, str] | None = None
) -> tuple[dict[str, str], list[str]]:
    """Gold answers by the run's ids, and notes on what was left out. The file is read as a run reads seeds."""
    questions, seeds = {}, set()
    for row in chain(store.rows(accepted=True), store.rows(accepted=False)):
        questions[row["id"]] = _plain(row.get("question"))
        seeds.add(row.get("seed_id"))
    ids, gold, seen = Ids(questions), dict[str, str](), Counter[str]()
    left_out: dict[str, list[str]] = defaultdict(list)
    broken = []
    table = Questions(path, columns)
    _refuse_own_answers(table)
    delimiter = next((record.delimiter for _, record in table.first if isinstance(record, Cells)), None)
    for item in table:
        if not item.fields:
            broken.append(f"line {item.line}: {item.problem}")
            continue
        where, written, answer = f"{path}, line {item.line}", item.id, item.fields["answer"] or ""
        if delimiter == ";" and re.fullmatch(r"[-−]?\d+,\d+ ?%?", answer):
            raise UsageError(
                f"{where}: the comma in {answer} may be a decimal mark or a separator. Write 1234.5 in that form."
            )
        seen[written] += 1
        repeat = f"{written}#{seen[written]}"  # As a run names the repeats of an id.
        name = (
            repeat
            if repeat in questions
            else ids.find(written, Line(item.line or 0, item.fields, delimiter), where)
        )
        if not answer:
            left_out["ids with no answer"].append(written)
        elif written in seeds:
            left_out["ids of seeds, whose gold says nothing about the questions evolved from them"].append(
                written
            )
        elif name is None:
            left_out["ids that are not in this run"].append(written)
        elif questions[name] and _plain(item.fields["question"]) not in ("", questions[name]):
            left_out["ids whose `question` is not the run's"].append(written)
        elif gold.setdefault(name, answer) != answer:
            raise UsageError(f"{where}: {name!r} already has the answer {gold[name][:60]!r}. Keep one.")
    first = f"; see {broken[0]}" if broken else "."
    if len(left_out.get("ids with no answer", ())) == seen.total():
        raise UsageError(f"{path} has no line with an `id` and an `answer`{first}")
    notes = [f"Left out of the gold, {what}: {listed(names)}." for what, names in left_out.items()]
    if broken:
        notes.append(f"Left out of the gold, unreadable lines: {len(broken):,}{first}")
    return gold, notes


def _refuse_own_answers(table: Questions) -> None:
    names = set(table.names)
    if {"evidence", "source_images"} <= names or {"correct", "key"} <= names or is_exported(table.path):
        raise UsageError(
            f"{table.path} holds a run's own answers, not gold. A filled-in sheet goes to --marks."
        )


def _plain(question: object) -> str:
    asked = TAG.sub("", bare(str(question or ""), None, "")[0])
    return re.sub(r"\W+", "", normalize("NFKC", asked)).casefold()
