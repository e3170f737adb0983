from benchmarks.consensus import measure


def test_equivalence_finds_the_consensus_that_strings_miss():
    answers = [(r"\frac{1}{2}", True), ("0.5", True), ("3", False)]
    replies = [{"text": rf"So \boxed{{{answer}}}.", "published_correct": right} for answer, right in answers]
    problems = [{"question": "What share is red?", "gold": "1/2", "responses": replies}]
    assert measure(problems, "last box or line, equal strings") == {2: {}, 3: {}}
    assert measure(problems, "final_answer, same_answer") == {
        2: {"agreed": 1, "checker": 1, "published": 1},
        3: {},
    }
