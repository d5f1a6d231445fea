"""Fair shares: what one learner may ask for, and what the site spends."""
