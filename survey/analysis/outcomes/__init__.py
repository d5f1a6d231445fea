"""Models of a study's outcomes, for any arms, waves and classes.

Each of these takes a `plan.AnalysisPlan`, a table of outcomes (see `table`), or their results:

    results.analyze_outcomes      differences, means and drop-out
    figures.over_time, flow       the two charts
    description.describe          the sentences for a preregistration or a methods paragraph
    r_script.analysis_script      analysis.R
    spss.outcomes_sav             the table for SPSS
    simulation.simulate_outcomes  a table with a known effect
    power.sample_size             how many participants or classes a design needs
"""
