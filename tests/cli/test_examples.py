"""The manual's examples print what it shows, and the guide's jobs find the answers that recipes.py plants."""

import shutil

import libraries
import pages
import pytest
import recipes

PAGES = ["../README.md", "guide.md", "command.md", "input.md", "records.md"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.removeprefix("../"))
def test_each_example_prints_what_the_page_shows(engine, build, tmp_path, page):
    libraries.require(build, "ARCHIVE", "PCRE2_HEADER", "UTF8PROC")
    folder = shutil.copytree(pages.SAMPLE, tmp_path / "sample")
    examples = pages.examples(page)
    program = [engine.program, *engine.flags]
    assert examples
    assert [(command, pages.shown_by(command, folder, program)) for command, _ in examples] == examples


@pytest.mark.parametrize("kind", recipes.JOBS)
def test_a_job_of_the_guide_gives_the_planted_answer(engine, build, tmp_path, kind):
    libraries.require(build, *kind.needs)
    times = recipes.run(kind(tmp_path, size=1_000_000), [engine.program, *engine.flags])
    assert times and all(messages == "" for _, _, messages in times)
