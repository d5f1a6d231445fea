"""What a turn reads and writes about a draft: versions, notes, estimates, the plan
and the memory.
"""
