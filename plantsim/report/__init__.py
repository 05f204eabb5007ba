"""`report.html`: one file that tells a run, made from its result and its recording."""
