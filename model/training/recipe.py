"""A recipe: every choice that a training run makes, read from a TOML file."""

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path

from typomine.errors import TypomineError
from typomine.model.training.loop import Stage

RECIPES = Path(__file__).parent.parent / "recipes"
STAGES = ("cloze", "screen", "judge", "review")


@dataclass(frozen=True)
class Recipe:
    seed: int
    words_per_repository: int
    phrase_buckets: int
    screened_share: float  # of the standing sites in context, the share that a scan shows the transformer
    calibration: dict[str, list[float]]
    min_confidence: float
    sure_confidence: float
    stages: dict[str, Stage]
    network: dict[str, int] = field(default_factory=dict)

    def within(self, minutes: float) -> "Recipe":
        """The same with every stage shortened alike, so that together they take at most so long."""
        share = min(minutes / sum(stage.minutes for stage in self.stages.values()), 1)
        return replace(
            self, stages={n: replace(stage, minutes=stage.minutes * share) for n, stage in self.stages.items()}
        )


def load_recipe(name_or_path: str) -> Recipe:
    path = Path(name_or_path) if name_or_path.endswith(".toml") else RECIPES / f"{name_or_path}.toml"
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        stages = {name: Stage(**settings.pop(name)) for name in STAGES if name in settings}
        return Recipe(**settings, stages=stages)
    except FileNotFoundError as error:
        known = ", ".join(sorted(recipe.stem for recipe in RECIPES.glob("*.toml")))
        raise TypomineError(f"no recipe {name_or_path!r}; give a .toml file or one of: {known}") from error
    except (OSError, ValueError, TypeError) as error:
        raise TypomineError(f"{path}: {error}") from error
