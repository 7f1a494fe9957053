"""The commands of docs/recipes.md find the answers that recipes.py plants."""

import libraries
import pytest
import recipes


@pytest.mark.parametrize("kind", recipes.JOBS)
def test_a_recipe_gives_the_planted_answer(engine, build, tmp_path, kind):
    libraries.require(build, *kind.needs)
    times = recipes.run(kind(tmp_path, size=1_000_000), [engine.program, *engine.flags])
    assert times and all(messages == "" for _, _, messages in times)
