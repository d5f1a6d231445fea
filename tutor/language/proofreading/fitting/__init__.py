"""Fitting the detector to public corpora, and measuring it.

The running product imports none of this.
"""
