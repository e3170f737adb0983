"""Gold answers: reading a file of them, and grading an answer by one."""

import re
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from verimill.auditing.ids import Ids, listed
from verimill.auditing.tables import Line, read_lines
from verimill.errors import Rejection, UsageError
from verimill.memory.store import Row, Store
from verimill.nodes.verify.tasks import make_task
from verimill.tools.answers import answers_match, final_answer, gradable


def grade(row: Row, gold: str, answer: str) -> bool:
    """A gold answer may be a worked solution. One that states no answer counts against the row."""
    task = make_task(row)
    options = task["options"] or None
    stated = gold if gradable(gold, options) else final_answer(gold, options) or gold
    return answers_match(stated, answer, options, task["stem"])


def read_gold(store: Store, path: Path) -> tuple[dict[str, str], list[str]]:
    """Gold answers by the run's ids, and notes on what was left out."""
    questions, seeds = {}, set()
    for row in chain(store.rows(accepted=True), store.rows(accepted=False)):
        questions[row["id"]] = _plain(row.get("question"))
        seeds.add(row.get("seed_id"))
    ids, gold, seen = Ids(questions), dict[str, str](), Counter[str]()
    left_out: dict[str, list[str]] = defaultdict(list)
    broken = []
    for line in read_lines(path, "answer"):
        if isinstance(line, Rejection):
            broken.append(line.detail)
            continue
        where = f"{path}, line {line.number}"
        unnamed = "" if line.delimiter else f"line-{line.number}"  # As a run names a seed without an id.
        answer, written = _answer(line, where), str(line.fields.get("id") or unnamed)
        seen[written] += 1
        repeat = f"{written}#{seen[written]}"  # As a run names the repeats of an id.
        name = repeat if repeat in questions else ids.find(written, line, where)
        if not answer:
            left_out["ids with no answer"].append(written)
        elif written in seeds:
            left_out["ids of seeds, whose gold says nothing about the questions evolved from them"].append(
                written
            )
        elif name is None:
            left_out["ids that are not in this run"].append(written)
        elif questions[name] and _plain(line.fields.get("question")) not in ("", questions[name]):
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


def _answer(line: Line, where: str) -> str:
    answer = line.fields.get("answer")
    if {"evidence", "source_images"} <= line.fields.keys() or {"correct", "key"} <= line.fields.keys():
        raise UsageError(
            f"{where}: these are a run's own answers, not gold. A filled-in sheet goes to --marks."
        )
    if isinstance(answer, list | dict):
        raise UsageError(f"{where}: `answer` must be text or a number.")
    answer = "" if answer is None else str(answer)
    if line.delimiter == ";" and re.fullmatch(r"[-−]?\d+,\d+ ?%?", answer):
        raise UsageError(
            f"{where}: the comma in {answer} may be a decimal mark or a separator. Write 1234.5 in that form."
        )
    return answer


def _plain(question: object) -> str:
    return re.sub(r"\W+", "", normalize("NFKC", str(question or ""))).casefold()
