"""Many scenarios as one test run, with its files for people and for CI servers."""
