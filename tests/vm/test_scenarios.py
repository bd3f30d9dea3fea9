# SPDX-License-Identifier: GPL-2.0
"""Records scenarios of tests/story afresh, and checks their stories."""
import pytest

from journal import provcap
from measure import questions, score
from stage import set_up


@pytest.mark.pair
@pytest.mark.stock
def test_demo_is_told_truly(series, turn, tmp_path):
    with set_up(series) as stage:
        stage.play("threads", tmp_path / "journal")
    for arguments, truth in questions("threads").items():
        story = provcap("trace", tmp_path / "journal", *arguments.split()).stdout
        assert score(story, truth).is_good and "INCOMPLETE" not in story, story
