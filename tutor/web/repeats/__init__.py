"""Every form is safe to send twice: the repeat changes nothing, and gets the answer that the first
one got.
"""

FIELD = "once"  # the hidden field that holds a form's key
