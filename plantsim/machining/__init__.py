"""Material removal, and the inspection of what it leaves."""
