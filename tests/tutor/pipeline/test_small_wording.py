import pytest

from tutor.pipeline.small.wording import is_cut_short


@pytest.mark.parametrize(
    ("praise", "cut"),
    [
        ("This helps your reader to understand that Dr.", True),
        ("This helps your reader to see what Mrs", True),
        ("This helps your reader to see why sport matters.", False),
        ("This helps your reader to see the cost", False),
    ],
)
def test_praise_that_stops_at_a_title_is_cut_short(praise, cut):
    assert is_cut_short(praise) == cut
