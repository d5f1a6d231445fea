"""Work that the tests' processes leave out, as no test is about it.

Benchmarks leave out nothing.
"""

import gc


def take_shortcuts():
    from django.contrib.auth.hashers import PBKDF2PasswordHasher

    PBKDF2PasswordHasher.iterations = 1  # or each sign-up takes half a second
    gc.set_threshold(50_000)  # or the collector keeps walking through what was imported
