"""Figures and model-labelled questions for the tests of `interpret`."""

from dataclasses import replace

from tests.support.algebra import FIGURES, figure


def drawn(chart, *, stacked=False):
    """Gives the bars and their labels places in a picture."""

    def placed(reading, row, column):
        left = 100 * row + (0 if stacked else 20 * column)
        return replace(reading, box=(left, 0, left + 20, 50), label_box=(100 * row, 60, 100 * row + 60, 70))

    series = [
        replace(s, readings=tuple(placed(r, row, column) for row, r in enumerate(s.readings)))
        for column, s in enumerate(chart.series)
    ]
    return replace(chart, series=tuple(series))


_GRID = figure("bar", "oak|elm|fir", {"north": "4 9 2", "coast": "7 9 5", "hill": "1 3 8"}, measure="Values")
ASKED = FIGURES | {
    "grid": drawn(_GRID),
    "stack": drawn(_GRID, stacked=True),
    "words": figure("bar", "moss|tide|cart|vine|drum|loaf", {"": "6 2 9 4 9 1"}, measure="Value"),
    "units": figure(
        "bar",
        "soap|rope|glue|wax",
        {"": "40 90 10 60"},
        measure="Units sold",
        title="Sales of different items",
    ),
    "poll": figure(
        "bar",
        "Apple|Mango|Pear|Plum",
        {"": "12 18 5 15"},
        measure="Number of students",
        title="Favourite fruit",
        category="Fruit",
    ),
    "nations": figure(
        "bar",
        "Chile|Kenya|Nepal|Spain|Togo",
        {"": "42 17 28 63 10"},
        units="%",
        measure="Share of households",
    ),
    "world": figure("bar", "Chile|World|Nepal", {"": "42 77 28"}),
    "trade": drawn(
        figure(
            "bar",
            "2016|2017|2018|2019",
            {"Ghana": "20 25 40 30", "Laos": "10 30 35 60"},
            measure="Rice exports",
            category="Year",
        )
    ),
    "years": figure("bar", "2010|2011|2012|2013|2014", {"": "50 80 60 120 90"}, measure="Number of permits"),
    "menu": figure("table", "muffin|bagel|fruit tart|scone", {"Price": "2.25 1.50 4 3"}, units="$"),
    "deli": figure("table", "ham|brie", {"Price per kg": "12 20"}, units="$"),
    "order": figure("table", "pen|pad", {"Price": "2 5", "Quantity": "10 3"}, units={"Price": "$"}),
    "slices": figure("pie", "Red|Green|Blue|Yellow", {"": "15 40 25 20"}, units="%"),
    "firms": figure(
        "table",
        "Acme|Brio|Cato",
        {"Revenue": "200 500 80", "Profit": "50 75 24"},
        units="$",
        category="Company",
    ),
    "tests": figure(
        "table",
        "Ava|Ben|Cleo",
        {"Math": "80 65 92", "Science": "70 85 88", "Art": "90 60 75"},
        category="Student",
    ),
    "laps": figure(
        "table", "Monday|Tuesday|Wednesday|Thursday", {"Number of laps": "8 12 6 14"}, category="Day"
    ),
    "sizes": figure("bar", "1|2|3|4", {"": "6 9 3 2"}, category="Siblings", measure="Number of children"),
    "ages": figure("bar", "10|11|12", {"": "4 9 5"}, category="Age", measure="Number of children"),
    "pets": figure("table", "0|1|2|3", {"Frequency": "4 9 5 2"}, category="Number of pets"),
    "heights": figure("bar", "Ann|Bo|Cy", {"": "150 162 171"}, title="Heights of students", units="cm"),
    "growth": figure(
        "bar", "Peru|Chad|Fiji", {"": "3 5 2"}, measure="Revenue growth", title="Change in output"
    ),
    "shifts": figure("bar", "Peru|Chad", {"2020": "3 5", "2021": "4 9"}, title="Change in output"),
    "mistitled": figure("table", "Lamp|Desk", {"Units": "3 5"}, title="Revenue by product"),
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
    "billions": figure(
        "bar", "2020|2021", {"Cloud": "14 19", "Ads": "50 61"}, measure="Income in billion euros"
    ),
    "twins": figure("bar", "Left|Right|Unsure", {"Agree": "50 20 30", "Unsure": "10 15 40"}, units="%"),
    "acc": figure(
        "bar",
        "finch|lathe|onion|pearl|sword",
        {"": "7 3 8 5 2"},
        measure="Accuracy",
        title="Accuracy of different algorithms",
    ),
    "pref": figure(
        "bar",
        "bell|kite|raft|sled",
        {"": "30 80 50 20"},
        measure="Percent of People",
        title="Most preferred objects",
        units="%",
    ),
    "dv": drawn(
        figure(
            "bar",
            "crab|lamp|mist",
            {"dune": "3 8 6", "fern": "5 2 9"},
            measure="Units sold",
            title="Sales statistics for items in different stores",
        )
    ),
    "books": figure(
        "table",
        "Hana|Ivan|Jude|Kira|Leo",
        {"Number of books": "4 9 6 9 2"},
        category="Name",
        title="Books read",
    ),
    "rain": figure(
        "bar",
        "January|February|March|April|May",
        {"": "60 45 80 95 20"},
        measure="Rainfall (mm)",
        title="Monthly rainfall",
        category="Month",
        units="mm",
    ),
    "unemp": figure(
        "bar", "2017|2018|2019|2020", {"": "5.5 4.8 4.4 8.1"}, measure="Unemployment rate", units="%"
    ),
    "medal": figure(
        "table",
        "Norway|Japan|Italy|Canada",
        {"Gold": "16 3 2 4", "Silver": "8 6 7 8", "Bronze": "13 9 8 14"},
        category="Country",
        title="Medals won",
    ),
    "spend": figure(
        "pie", "Housing|Food|Transport|Leisure", {"": "45 25 20 10"}, units="%", title="Monthly expenses"
    ),
    "toys": figure("table", "yo-yo|toy boat|puzzle|kite", {"": "1.75 6.20 4.50 3"}, units="$"),
    "temp": figure(
        "heatmap",
        "City 1|City 2|City 3",
        {"Morning": "12 18 9", "Noon": "21 27 15", "Evening": "16 22 12"},
        title="Temperature by time of day",
    ),
    "club": drawn(
        figure(
            "bar",
            "Chess|Drama|Robotics|Choir",
            {"Boys": "14 6 18 4", "Girls": "10 16 12 20"},
            measure="Number of members",
            category="Club",
        )
    ),
    "zoo": figure("table", "Lions|Zebras|Otters", {"Number": "4 11 7"}, category="Animal"),
    "dept": figure(
        "table",
        "HR|IT|Legal|Design",
        {"Employees": "10 40 5 25", "Budget": "200 1200 250 500"},
        category="Department",
        units={"Budget": "$"},
    ),
    "repeats": figure("bar", "quill|brick|moth|yarn|clove|dock", {"": "3 8 5 8 1 5"}, measure="Values"),
    "items": drawn(
        figure(
            "bar",
            "Item 1|Item 2|Item 3|Item 4",
            {"Category 1": "5 2 7 6", "Category 2": "3 9 4 8"},
            measure="Values",
        )
    ),
    "market": figure(
        "bar", "Germany|Brazil|India|Egypt", {"": "34.5 21 58.5 12"}, measure="Market share", units="%"
    ),
    "tourists": drawn(
        figure(
            "bar",
            "2005|2006|2007|2008",
            {"Cuba": "120 150 90 200", "Mali": "60 100 180 160"},
            measure="Number of tourists",
            category="Year",
            title="Tourist arrivals",
        )
    ),
    "cakes": figure(
        "table",
        "Friday|Saturday|Sunday|Monday|Tuesday",
        {"Number of cakes": "14 22 18 7 9"},
        category="Day",
        title="Cakes baked",
    ),
    "stationery": figure(
        "table",
        "eraser|ruler|stapler|glue stick",
        {"Price": "0.40 1.10 5.75 0.95"},
        category="Item",
        units="$",
    ),
    "commute": figure(
        "pie", "Bus|Walk|Car|Bike", {"": "40 30 20 10"}, units="%", title="How students get to school"
    ),
    "regions": figure(
        "heatmap",
        "North|South|East|West",
        {"Q1": "20 35 15 40", "Q2": "25 30 45 10", "Q3": "30 28 22 36"},
        title="Revenue by region and quarter",
    ),
    "bodies": figure(
        "table",
        "Noor|Otto|Pia|Raj",
        {"Height (cm)": "152 168 160 171", "Weight (kg)": "45 61 52 58"},
        category="Name",
    ),
    "sports": figure(
        "bar",
        "Soccer|Tennis|Hockey|Golf",
        {"": "24 10 16 6"},
        title="Favorite Sport",
        measure="Number of votes",
        category="Sport",
    ),
    "histogram": figure(
        "bar", "0-9|10-19|20-29|30-39", {"": "3 8 6 2"}, category="Score", measure="Frequency"
    ),
    "income": figure("bar", "2017|2018", {"": "240 330"}, measure="Net income in million euros"),
}


def cases(text):
    """Lines of `question [options] => answer` under a `# figure`. A dash means that it must be declined."""
    for line in filter(None, text.splitlines()):
        if line.startswith("# "):
            name = line[2:]
            continue
        asked, answer = line.split(" => ")
        question, _, options = asked.removesuffix("]").partition(" [")
        yield name, question, options.split("|") if options else [], None if answer == "-" else answer
