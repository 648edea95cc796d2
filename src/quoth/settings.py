"""The types that a network's settings and a recipe's have in common. They need no torch."""

from typing import Annotated

from pydantic import Field

Share = Annotated[float, Field(ge=0, lt=1)]
"""Less than the whole: a dropout or a decay of 1 would leave nothing to learn from."""
