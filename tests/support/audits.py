"""Run folders with chosen evidence, written straight to the store, and a person who fills in sheets."""

import csv

from verimill.memory.store import Store
from verimill.reporting.outputs import write_outputs


def evidence(confidence=1.0, channels=(), votes=2, solvers=2, **more):
    findings = [{"channel": channel, "verdict": "supports"} for channel in (*channels, "refuter")]
    hypotheses = [{"answer": "4"}] * solvers
    return {"hypotheses": hypotheses, "votes": votes, "confidence": confidence, "findings": findings, **more}


def row(name, right=None, confidence=1.0, **fields):
    """An accepted row with an image of its own. `right` is what its given answer says of it."""
    return {
        "id": name,
        "images": [f"media/{name}.png"],
        "question": f"How many in {name}?",
        "answer": "4",
        "given_answer": {True: "4", False: "5", None: None}[right],
        "label": {True: "confirmed", False: "contradicted", None: None}[right],
        "evidence": evidence(confidence),
    } | fields


def group(prefix, right, wrong, confidence):
    return [row(f"{prefix}{number}", number < right, confidence) for number in range(right + wrong)]


def store_rows(folder, rows):
    """One whole pass that yields these rows."""
    folder.mkdir(exist_ok=True)
    with Store(folder, create=True) as store:
        store.set("graph", "verify")
        store.set("settings", {"seed": 0})
        store.begin_pass()
        for one in rows:
            store.save(store.see(one["id"], "digest"), [one])
        store.end_pass(whole=True)
        write_outputs(store)
    return folder


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill_in(path, judge):
    """`judge(line)` gives each line's mark."""
    lines = [line | {"correct": judge(line)} for line in read_sheet(path)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, lines[0])
        writer.writeheader()
        writer.writerows(lines)
    return path
