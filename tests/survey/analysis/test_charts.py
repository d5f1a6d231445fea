from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pandas as pd

from survey.analysis.figures import charts
from survey.analysis.preference import analyze


def results(choices=("metacrit", "metacrit", "metacrit", "zero-shot", "tie"), **more):
    answers = pd.DataFrame(
        {"participant": range(len(choices)), "task": "t", "question": "Q3", "choice": choices}
    )
    return {"preference": analyze(answers.assign(aspect="trust", sub_dimension="")), **more}


def test_a_charts_table_has_its_numbers():
    table = charts(results())["preference"].table
    assert dict(zip(table.condition, table.percent, strict=True)) == {
        "metacrit": 75,
        "multi-agent": 0,
        "zero-shot": 25,
    }


def test_only_charts_with_data_are_given():
    assert list(charts(results())) == ["preference", "heatmap"]
    assert charts(results(["tie"])) == {}


def test_a_researchers_words_are_never_taken_for_mathematics_or_markup():
    odd = r"$\nosuch{$ <b> 你好"
    background = [{"academic_level": odd, "proficiency": "_low", "count": 1}]
    for chart in charts(results(aspect_names={"trust": odd}, background=background)).values():
        assert r"$\nosuch{$" in "".join(ElementTree.fromstring(chart.svg()).itertext())


def test_simulated_is_written_in_the_picture():
    real, made_up = (
        charts(results(study={"simulated": flag}))["preference"] for flag in (False, True)
    )
    assert b"Simulated" not in real.svg()
    assert b"<!-- Simulated" in made_up.svg()  # matplotlib names each text that it draws
    assert made_up.png().startswith(b"\x89PNG")


def test_threads_draw_the_same_picture():
    chart = charts(results())["heatmap"]
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: chart.svg(), range(3)))) == 1
