from dataclasses import replace
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.algebra import FIGURES, figure
from verimill.tools.algebra import compose, interpret
from verimill.tools.sandbox import run_program

MORE = FIGURES | {
    "pets": figure("table", "0|1|2|3", {"Frequency": "4 9 5 2"}, category="Number of pets"),
    "ages": figure("bar", "10|11|12", {"": "4 9 5"}, category="Age", measure="Number of children"),
    "heights": figure("bar", "Ann|Bo|Cy", {"": "150 162 171"}, title="Heights of students", units="cm"),
    "growth": figure(
        "bar", "Peru|Chad|Fiji", {"": "3 5 2"}, measure="Revenue growth", title="Change in output"
    ),
    "shifts": figure("bar", "Peru|Chad", {"2020": "3 5", "2021": "4 9"}, title="Change in output"),
    "units": figure("table", "Lamp|Desk", {"Units": "3 5"}, title="Revenue by product"),
    "school": figure(
        "table", "Grade 1|Grade 2|Grade 3", {"Number of Students": "31 28 35"}, category="Grade"
    ),
    "stores": figure(
        "heatmap",
        "Tea|Milk|Soap",
        {"Store A": "3 9 4", "Store B": "8 1 2"},
        title="Sales",
        category="Product",
    ),
    "tied": figure("bar", "Red|Blue|Green", {"": "5 5 2"}),
    "race": figure("table", "Ann|Bo|Cy", {"Rank": "2 1 3", "Range": "40 55 31"}),
    "thousands": figure("bar", "Oslo|Lima", {"": "12 30"}, measure="Visitors", title="Visitors (thousands)"),
    "dealers": figure("bar", "Ace|Bell|Cole", {"": "14 9 21"}, title="Cars sold by dealer"),
}


@pytest.mark.parametrize(
    ("name", "question", "answer"),
    [
        ("shop", "What is the price of the desk?", "180"),
        ("shop", "According to the table, what is the highest price?", "180"),
        ("shop", "Which product has the lowest sales?", "Mirror"),
        ("shop", "Which product has the most hours?", "Desk"),
        ("shop", "What are the total sales of Lamp, Desk and Rug?", "249"),
        ("shop", "What is the median price of all the products?", "55.45"),
        ("shop", "What is the average price? Round your answer to two decimal places.", "70.61"),
        ("shop", "What is the difference in price between Desk and Chair?", "104.75"),
        (
            "shop",
            "What is the absolute difference between the price of Chair and the price of Desk?",
            "104.75",
        ),
        ("shop", "What is the difference between the highest and lowest sales?", "121"),
        ("shop", "How many products have a price above $50?", "3"),
        ("shop", "How many products have sales of more than 500?", "0"),
        ("shop", "Is the price of the Rug higher than the price of the Shelf?", "No"),
        ("shop", "Is the price of the Rug less than $50?", "Yes"),
        ("shop", "Which has the higher price, Lamp or Mirror?", "Mirror"),
        ("shop", "What is the ratio of the hours for Desk to the hours for Chair?", "1.5"),
        ("quarters", "What is the Q2 value for Lima?", "91"),
        ("quarters", "Which city has the highest value in Q4?", "Cairo"),
        ("quarters", "In which quarter did Perth have the highest value?", "Q3"),
        ("quarters", "What is the total for Oslo across all quarters?", "535"),
        ("quarters", "What is the difference between Q4 and Q1 for Oslo?", "35"),
        ("visitors", "How many visitors were there in July?", "715"),
        ("visitors", "How many more visitors were there in May than in March?", "43"),
        ("visitors", "How many visitors were there in total?", "3418"),
        (
            "visitors",
            "The bar chart shows the visitors to a museum. Which month had the fewest visitors?",
            "Feb",
        ),
        ("grouped", "Which year had the highest Online revenue?", "2023"),
        ("pie", "What percentage of the budget is Rent?", "38"),
        ("pie", "Is the Food slice smaller than the Rent slice?", "Yes"),
        ("pie", "Which slice is the smallest?", "Travel"),
        ("pie", "Which category has the largest share?", "Rent"),
        ("grouped", "What is the Online revenue in 2020, in $ million?", "18.1"),
        ("weather", "What is the average temperature for Turin in April?", "13"),
        ("weather", "What is the range of the values for Sapporo?", "27"),
        ("bare", "What is the value of the tallest bar?", "12"),
        ("bare", "What is the sum of the values of A and C?", "16"),
        ("bare", "What is the value of B minus the value of C?", "-6"),
        ("bare", "How many bars are there?", "5"),
        ("marks", "What is the median score for Student B?", "84.5"),
        ("marks", "Which student has the highest average score?", "Student B"),
        ("marks", "Student C's score in History is", "83"),
        ("metrics", "What is the highest Revenue?", "530"),
        ("partial", "What is the total mass of {x} and 10-19?", "57"),
        ("ages", "What is the total number of children?", "18"),
        ("school", "What is the total number of students in Grade 3?", "35"),
        ("school", "How many students are there in Grade 2?", "28"),
        ("stores", "Which product had the highest total sales across all stores?", "Tea"),
        ("stores", "Which store has the lowest sales of Soap?", "Store B"),
        ("tied", "Which bar is the smallest?", "Green"),
        ("dealers", "Which dealer sold the most cars?", "Cole"),
    ],
)
def test_plain_questions_get_a_program(name, question, answer):
    found = interpret(question, MORE[name])
    assert found is not None
    assert found.answer == answer == str(run_program(found.program).value)
    assert found.question == question


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("shop", "Which product does not have the highest price?"),
        ("shop", "Which product doesn't have the highest price?"),
        ("shop", "What is the second highest price?"),
        ("shop", "What is the highest price below $100?"),
        ("shop", "What is the highest price other than Desk?"),
        ("shop", "What is the price of the desk in euros?"),
        ("shop", "What is the price of the desk in cents?"),
        ("shop", "What is the price of 3 desks?"),
        ("shop", "What are the sales per hour for Lamp?"),
        ("shop", "What are the total sales of Lamp in dollars?"),
        ("shop", "What is the total price of Lamp?"),
        ("shop", "What is the total for Lamp?"),
        ("shop", "What is the sum of the Sales and Hours for Lamp?"),
        ("shop", "What is the average price?"),
        ("shop", "What is the highest value?"),
        ("shop", "Which is the largest product?"),
        ("shop", "What is the price of the product with the highest sales?"),
        ("shop", "What is the difference in price between Chair and Desk?"),
        ("shop", "How much higher is the price of Lamp than the price of Desk?"),
        ("shop", "How many products have sales of at least 51?"),
        ("shop", "How many products have sales of more than 51?"),
        ("shop", "What is the total number of products?"),
        ("shop", "How many lamps are there?"),
        ("shop", "Prices have doubled. What is the price of the desk?"),
        ("shop", "The table shows prices before a discount. What is the price of the desk?"),
        ("shop", "The table shows prices in cents. What is the price of the desk?"),
        ("shop", "The table shows the prices of 2 items. What is the price of the desk?"),
        ("shop", "What is the price of the desk? What is the price of the lamp?"),
        ("shop", "Is the price of the Rug $5 higher than the price of the Lamp?"),
        ("quarters", "What is the highest value in Q1?"),
        ("quarters", "What is the sum of the values for Oslo from Q1 to Q3?"),
        ("quarters", "What is the sum of the values for Oslo between Q1 and Q3?"),
        ("quarters", "What is the sum of the values for Oslo in Q1-Q3?"),
        ("quarters", "What is the sum of Oslo in Q1 and Lima in Q2?"),
        ("quarters", "What is the value for Oslo?"),
        ("visitors", "What is the highest month?"),
        ("visitors", "What is the percentage difference between the visitors in May and March?"),
        ("visitors", "How many times more visitors were there in May than in March?"),
        ("visitors", "How many months were there in Jan?"),
        ("grouped", "What is the Online revenue in 2020?"),
        ("grouped", "The chart shows Online revenue. Which year had the highest total revenue?"),
        ("pie", "What percentage of Rent is Food?"),
        ("weather", "What is the total for Riga?"),
        ("bare", "What is the largest bar?"),
        ("bare", "What is the value of the largest slice?"),
        ("bare", "What is the value of F?"),
        ("bare", "What is the value of A divided by the value of B?"),
        ("metrics", "What is the sum of the values in 2020?"),
        ("partial", "What is the highest mass?"),
        ("pets", "What is the mean?"),
        ("pets", "What is the median value?"),
        ("pets", "What is the average number of pets?"),
        ("ages", "What is the average age of the children?"),
        ("heights", "What is the total number of students?"),
        ("growth", "What is the revenue of Peru?"),
        ("growth", "What is the output of Peru?"),
        ("shifts", "What is the output of Peru in 2020?"),
        ("shifts", "What is the highest output for Peru?"),
        ("units", "What is the revenue for Lamp?"),
        ("bare", "Is B above C?"),
        ("tied", "Which bar is the largest?"),
        ("tied", "Is Red greater than Blue?"),
        ("race", "Who has the highest rank?"),
        ("race", "What is the range for Ann?"),
        ("thousands", "How many visitors were there in Oslo?"),
        ("dealers", "What is the total number of dealers?"),
        ("bare", ""),
        ("bare", "What is the value of " + "the " * 500 + "A?"),
    ],
    ids=lambda text: text[:60],
)
def test_anything_less_than_plain_is_declined(name, question):
    assert interpret(question, MORE[name]) is None


def test_choices_settle_or_unsettle_a_reading():
    shop = FIGURES["shop"]
    question = "Which of the following products has the highest price?"
    assert interpret(question, shop, ["Lamp", "rug", "Mirror"]).answer == "Rug"
    assert interpret(question, shop, ["Lamp", "Sofa"]) is None
    assert interpret("Which product has the highest price?", shop, ["Lamp", "Rug"]) is None
    assert interpret("What is the highest price?", shop, ["Lamp", "Desk"]) is None
    question = "What is the difference in sales between Desk and Lamp?"
    assert interpret(question, shop, ["104", "176"]).answer == "104"
    assert interpret(question, shop, ["104", "-104"]) is None


def test_a_row_needs_every_series_and_an_unnamed_series_needs_the_whole_figure():
    assert (
        interpret("What is the median score for Student B?", replace(MORE["marks"], complete=False)) is None
    )
    assert interpret("What is the value of A?", replace(MORE["bare"], complete=False)) is None


def test_rounding_at_an_exact_half_is_declined():
    assert interpret("What is the median score for Student B, to the nearest integer?", MORE["marks"]) is None


@pytest.mark.parametrize("name", FIGURES)
def test_a_composed_question_is_declined_or_answered_rightly(name):
    for depth in (2, 3, 4):
        for composed in islice(compose(FIGURES[name], seed="inverse", depth=depth), 40):
            found = interpret(composed.question, FIGURES[name])
            assert found is None or found.answer == composed.answer


_WORDS = (
    "what|which|is|the|how many|of|and|or|than|to|between|total|mean|median|range|highest|lowest|more|less"
    "|difference|ratio|minus|value|bar|all|following|Oslo|Lima|Q1|Q2|city|quarters|A|B|Revenue|2020|2021|100|$|."
)


@settings(derandomize=True, deadline=None, max_examples=600)
@given(
    st.lists(st.sampled_from(_WORDS.split("|")), max_size=7), st.sampled_from(["quarters", "bare", "metrics"])
)
def test_any_run_of_known_words_gives_nothing_or_a_working_program(words, name):
    found = interpret(" ".join(words), FIGURES[name])
    assert found is None or str(run_program(found.program).value) == found.answer


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["not", "second", "per", "twice", "except", "2", "increase", "if"]), st.integers(0, 9))
def test_one_unaccounted_word_anywhere_is_enough_to_decline(word, position):
    words = ["What", "is", "the", "total", "of", "the", "sales", "for", "all", "products"]
    assert interpret(" ".join(words), FIGURES["shop"]).answer == "407"
    words.insert(position, word)
    assert interpret(" ".join(words), FIGURES["shop"]) is None
