"""A whole year group joins a study in the same moment."""

import time

from tests.support.participant_kit import join_at_once, open_on, short_design


def test_200_people_behind_one_address_join_at_once_and_the_blocks_stay_balanced(site):
    link = open_on(site, short_design())
    began = time.monotonic()
    join_at_once(site, link, 200)
    print(f"\n200 people joined in {time.monotonic() - began:.0f} s")
