"""A recipe: every choice that a training run makes, read from a TOML file."""

import math
import tomllib
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any

from typomine.errors import TypomineError
from typomine.model.candidates.proposals import Kind
from typomine.model.detector import SHIPPED
from typomine.model.network.transformer import TypomineConfig
from typomine.model.training.loop import Stage

RECIPES = Path(__file__).parent.parent / "recipes"
STAGES = ("cloze", "screen", "judge", "review")
MAY_BE_ZERO = {"seed", "steps", "weight_decay", "anchor", "word_margin", "context_margin", "screen_share"}
SHARES = {"screened_share", "screen_share", "sure_confidence"}
LONGEST_CHAIN = 10


@dataclass(frozen=True)
class Recipe:
    """For a new model."""

    seed: int
    words_per_repository: int
    phrase_buckets: int
    screened_share: float  # of the standing sites in context, the share that the transformer learns from
    word_margin: float  # how far a scan raises the screen's floors above those of training, in log-odds
    context_margin: float
    calibration: dict[str, list[float]]
    min_confidence: dict[str, float]
    sure_confidence: float
    screen_share: float
    stages: dict[str, Stage]
    network: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Adaptation:
    """For fine-tuning a model. A recipe is of this kind if it has an [adapt] stage."""

    seed: int
    anchor: float  # how hard the logits are held to those of the base model
    stages: dict[str, Stage]
    base: str = ""  # a model folder, in place of the shipped model

    @property
    def base_folder(self) -> Path:
        return Path(self.base or SHIPPED)


def load_recipe(name_or_path: str) -> Recipe | Adaptation:
    path = _path_of(name_or_path, Path())
    try:
        settings = _settings(path, LONGEST_CHAIN)
        if "adapt" in settings:
            stages = _stages(settings, ("adapt",))
            return _checked(Adaptation, settings, "", stages=stages)
        stages = _stages(settings, STAGES)
        recipe = _checked(Recipe, settings, "", stages=stages)
        _check_network(recipe.network)
        _check_calibration(recipe.calibration)
        _check_min_confidence(recipe.min_confidence)
        return recipe
    except (OSError, ValueError) as error:
        raise TypomineError(f"{path}: {error}") from error


def _path_of(name_or_path: str, folder: Path) -> Path:
    known = sorted(recipe.stem for recipe in RECIPES.glob("*.toml"))
    path = RECIPES / f"{name_or_path}.toml" if name_or_path in known else folder / name_or_path
    if not path.is_file():
        raise TypomineError(f"no recipe {name_or_path!r}; give a .toml file or one of: {', '.join(known)}")
    return path


def _settings(path: Path, chain: int) -> dict[str, Any]:
    """The file's settings, over those of the recipe that it extends. Paths are relative to the file."""
    own = tomllib.loads(path.read_text("utf-8-sig"))
    if isinstance(own.get("base"), str):
        own["base"] = str(path.parent / own["base"])
    if "extends" not in own:
        return own
    if not chain:
        raise ValueError("its recipes extend each other in a circle")
    settings = _settings(_path_of(str(own.pop("extends")), path.parent), chain - 1)
    for key, value in own.items():
        are_tables = isinstance(value, dict) and isinstance(settings.get(key), dict)
        settings[key] = settings[key] | value if are_tables else value
    return settings


def _stages(settings: dict[str, Any], names: tuple[str, ...]) -> dict[str, Stage]:
    for name in names:
        if not isinstance(settings.get(name), dict):
            raise ValueError(f"it needs a [{name}] table")
    return {name: _checked(Stage, settings.pop(name), f"{name}.") for name in names}


def _checked[Table](kind: type[Table], settings: dict[str, Any], prefix: str, **ready: object) -> Table:
    wanted = {each.name: each for each in fields(kind) if each.name not in ready}  # type: ignore[arg-type]
    _refuse_unknown(settings, list(wanted), prefix)
    for name, each in wanted.items():
        if name not in settings:
            if each.default is MISSING and each.default_factory is MISSING:
                raise ValueError(f"{prefix}{name} is missing")
        elif each.type in (int, float):
            _check_number(prefix, name, settings[name], whole=each.type is int)
        elif not isinstance(settings[name], str if each.type is str else dict):
            raise ValueError(f"{prefix}{name} must be a {'string' if each.type is str else 'table'}")
    return kind(**settings, **ready)


def _refuse_unknown(settings: dict[str, Any], known: list[str], prefix: str) -> None:
    if unknown := sorted(settings.keys() - set(known)):
        raise ValueError(f"unknown key {prefix}{unknown[0]}; the keys there are: {', '.join(known)}")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _check_number(prefix: str, name: str, value: Any, *, whole: bool) -> None:
    if not _is_number(value) or (whole and not isinstance(value, int)):
        raise ValueError(f"{prefix}{name} must be a {'whole ' * whole}number, not {value!r}")
    if value < 0 or (value == 0 and name not in MAY_BE_ZERO):
        raise ValueError(f"{prefix}{name} must be {'at least' if name in MAY_BE_ZERO else 'above'} 0, not {value}")
    if name in SHARES and value > 1:
        raise ValueError(f"{prefix}{name} must be at most 1, not {value}")


def _check_network(sizes: dict[str, int]) -> None:
    _refuse_unknown(sizes, list(TypomineConfig.__annotations__), "network.")
    for name, size in sizes.items():
        _check_number("network.", name, size, whole=True)
    config = TypomineConfig(**sizes)  # type: ignore[arg-type]
    if config.hidden_size % config.num_attention_heads:
        raise ValueError("network.hidden_size must be a multiple of network.num_attention_heads")


def _check_calibration(calibration: dict[str, list[float]]) -> None:
    for name in dict.fromkeys([*(kind.label for kind in Kind), "run_together", *calibration]):
        line = calibration.get(name)
        if not (isinstance(line, list) and len(line) == 2 and all(map(_is_number, line))):
            raise ValueError(f"calibration.{name} must be two numbers: a slope and an intercept")


def _check_min_confidence(by_kind: dict[str, float]) -> None:
    kinds = [kind.label for kind in Kind]
    _refuse_unknown(by_kind, kinds, "min_confidence.")
    for kind in kinds:
        if not (_is_number(by_kind.get(kind)) and 0 <= by_kind[kind] <= 1):
            raise ValueError(f"min_confidence.{kind} must be at least 0 and at most 1")
