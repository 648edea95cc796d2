"""Users' files as text, and the ranking of its passages."""
