import html

from processing.learning import learners
from workflows.pages import as_html
from workflows.training import report
from workflows.training.options import Options
from workflows.training.train import train


def test_a_full_comparison_has_the_paper_s_tables(shared, monkeypatch):
    monkeypatch.setattr(learners, "_TREES", 8)  # forests would take most of the time
    training = train(Options(source=shared / "data/ecg-subtraction", jobs=1))
    page = html.unescape(as_html("", report.blocks(training)))
    for words in ("the model beats a constant", "Table 2", "Table 3", "paper's split", "Ranking +"):
        assert words in page
