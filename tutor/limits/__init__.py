"""Fair shares: what one learner may ask for, what the site spends, and how large a request may be."""
