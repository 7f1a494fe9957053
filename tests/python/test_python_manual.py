"""The examples of the manual print what it says they do."""

import re

import libraries
from programs import ROOT


def test_each_example_prints_the_text_below_it(manygrep, build, tmp_path, monkeypatch, capsys):
    libraries.require(build, "UTF8PROC")
    monkeypatch.chdir(tmp_path)
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n([^`]*)```\n\n```text\n([^`]*)```", manual)
    assert len(examples) == manual.count("```text") > 0
    names = {}
    for example, printed in examples:
        exec(example, names)
        assert capsys.readouterr().out == printed, example
