"""quoth recipes"""

import json
from typing import Annotated

from typer import Argument

from quoth.cli import options


def recipes(
    name: Annotated[
        str | None, Argument(metavar="[RECIPE]", help="Show every setting of this recipe or file.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the training recipes, with the scores that their studies published.

    Example:
      quoth recipes bidaf-char64
    """
    from quoth.training.recipe import load_recipe, packaged_names

    if name is not None:
        settings = load_recipe(name).model_dump(mode="json", exclude_none=True)
        tables = {key: value for key, value in settings.items() if isinstance(value, dict)}
        flat = {key: value for key, value in settings.items() if key not in (*tables, "name")}
        flat |= {f"{table}.{key}": v for table, own in tables.items() for key, v in own.items()}
        toml = "\n".join(f"{key} = {json.dumps(value)}" for key, value in flat.items())
        print(json.dumps(settings, indent=2) if as_json else toml)
        return
    found = [load_recipe(name) for name in packaged_names()]
    if as_json:
        keys = {"name", "description", "published"}
        print(json.dumps([recipe.model_dump(include=keys) for recipe in found], indent=2))
        return
    print(f"{'Recipe':<25}{'EM':>6}{'F1':>7}{'AvNA':>7}")
    for recipe in found:
        scores = (recipe.published.get(key) for key in ("exact", "f1", "AvNA"))
        figures = " ".join(f"{value:6.2f}" if value else f"{'-':>6}" for value in scores)
        print(f"{recipe.name:<25}{figures}  {recipe.description}")
