"""What a page reports while somebody writes on it. Studies and classes both record this."""

BREAK_SECONDS = 120  # a page in use reports far more often, so a longer silence is a break
MAX_PASTES = 1000  # for each text


def paste_sizes(reported: str) -> list[int]:
    """`reported` is sizes with spaces between them."""
    return [int(size) for size in reported.split() if size.isdecimal() and len(size) <= 9]
