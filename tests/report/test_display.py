import sys
import time

import matplotlib

import comparator
from comparator import progress
from tests.support import V12, V13, table


def test_a_verdict_shows_itself_in_a_notebook_and_leaves_matplotlib_alone():
    before = matplotlib.rcParams.copy()
    shown = comparator.compare(table(V12), table(V13))._repr_html_()
    assert "INCONCLUSIVE" in shown
    assert shown.count("data:image/png") == 3
    assert "<html" not in shown
    assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_only_long_work_shows_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert list(progress.progress("ab", "Quick", 2)) == ["a", "b"]
    monkeypatch.setattr(progress, "DELAY", 0.01)
    for _ in progress.progress("ab", "Slow", 2):
        time.sleep(0.3)
    out, err = capsys.readouterr()
    assert out == ""
    assert "Quick" not in err
    assert "Slow" in err
