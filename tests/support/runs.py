"""Real run folders, made on a scripted server. Scripted models test control flow only.

    seeds = write_seeds(tmp_path, [{"question": "What is 3 more than 4?", "answer": "7"}])
    with scripted_server(Teacher()) as server:
        summary = verimill.run("verify", seeds, tmp_path / "run", served(server))

or, in one step, `make_run(tmp_path, "verify", rows)`.
"""

import json
import re

import numpy as np
from PIL import Image

import verimill
from tests.support.server import scripted_server


def paint(path, number=0, size=(96, 64)):
    """A small image with no text, different for each number."""
    blocks = np.random.default_rng(number).integers(0, 256, (4, 6, 3), dtype=np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(blocks).resize(size, Image.Resampling.NEAREST).save(path)
    return path


def write_seeds(folder, rows, images=1):
    """`seeds.jsonl`. Rows get an id and, in turn, one of `images` pictures, unless they have their own."""
    for number in range(images):
        paint(folder / f"picture-{number}.png", number)
    lines = []
    for number, row in enumerate(rows):
        image = {} if "images" in row else {"image": f"picture-{number % images}.png"}
        lines.append(json.dumps({"id": f"q{number}", **image, **row}, ensure_ascii=False))
    (folder / "seeds.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder / "seeds.jsonl"


def sums(count):
    """Rows that `Teacher` can answer."""
    return [{"question": f"What is {number} more than 4?"} for number in range(count)]


def served(server, **settings):
    """A context for this server. Write the dots in settings' names as double underscores."""
    dotted = {name.replace("__", "."): value for name, value in settings.items()}
    return verimill.Context(base_url=server.url, settings={"model.retries": 0} | dotted)


def read_rows(run, name="accepted"):
    return [json.loads(line) for line in (run / f"{name}.jsonl").read_bytes().splitlines()]


def make_run(folder, graph, rows, images=1, script=None, **settings):
    """Run a graph on these rows and return the run folder."""
    with scripted_server(script or Teacher()) as server:
        verimill.run(graph, write_seeds(folder, rows, images), folder / "run", served(server, **settings))
    return folder / "run"


def form_of(call):
    """The name of the form that a call asks for, or "text"."""
    return call.schema["title"] if call.schema else "text"


class Teacher:
    """A script that plays every role well, for questions that hold "N more than M".

    `Teacher(Solution=change)` replaces a form's reply by `change(call, usual_reply)`.
    """

    def __init__(self, **changes):
        self.changes = changes

    def __call__(self, call):
        form = form_of(call)
        usual = getattr(self, form.lower())(call.prompt)
        return self.changes[form](call, usual) if form in self.changes else usual

    @staticmethod
    def terms(prompt):
        return tuple(map(int, re.search(r"(\d+) more than (\d+)", prompt).groups()))

    def solution(self, prompt):
        first, second = self.terms(prompt)
        letter = re.search(rf"^([A-Z])\. {first + second}$", prompt, re.MULTILINE)
        return {
            "observations": [
                {"what": "squares in a column", "value": "4", "printed": False, "region": "centre"}
            ],
            "reasoning": f"{first} + {second} = {first + second}.",
            "answer": letter[1] if letter else str(first + second),
        }

    def refutation(self, prompt):
        first, second = self.terms(prompt)
        options = {
            letter: int(text) for letter, text in re.findall(r"^([A-Z])\. (\d+)$", prompt, re.MULTILINE)
        }
        tested = f"{options}[answer]" if options else "answer"
        code = f"first, second = {first}, {second}\nassert {tested} == first + second"
        return {
            "check": "I get the same.",
            "observations_hold": True,
            "assertions": code,
            "verdict": "stands",
        }

    def decision(self, prompt):
        return {"reasoning": "The objection is sound.", "action": "reject", "answer": ""}

    def transcript(self, prompt):
        return {"numbers": []}

    def guess(self, prompt):
        return {"reasoning": "It depends on the image.", "answer": "unknown"}

    def route(self, prompt):
        return {"family": "counting", "answer_type": "number", "tools": ["pixels"], "evidence": "Squares."}

    def rewrites(self, prompt):
        seed = re.search(r"(\d+) more than", prompt)
        start, count = 10 * (int(seed[1]) + 1 if seed else 1), int(re.search(r"Write (\d+)", prompt)[1])
        return {
            "questions": [
                {"question": f"What is {n} more than 4?", "working": "Add.", "answer": str(n + 4)}
                for n in range(start, start + count)
            ]
        }

    def judgements(self, prompt):
        good = dict.fromkeys(("grounded", "consistent", "harder", "new", "same_language"), True)
        numbers = re.findall(r"^(\d+)\. ", prompt, re.MULTILINE)
        return {"judgements": [{"number": int(number), "note": "Fine.", **good} for number in numbers]}

    def values(self, prompt):
        return {"values": []}

    def text(self, prompt):
        return f"Answer: {sum(self.terms(prompt))}"
