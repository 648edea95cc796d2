"""The report: runs in; figures, and one self-contained page, out."""
