"""A recipe: every choice that a training run makes, read from a TOML file."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator, with_config

from typomine.errors import TypomineError
from typomine.model.detector import SHIPPED

RECIPES = Path(__file__).parent.parent / "recipes"
LONGEST_CHAIN = 10
_CHECKED = ConfigDict(extra="forbid", allow_inf_nan=False)

type Count = Annotated[int, Field(strict=True, ge=0)]
type Size = Annotated[int, Field(strict=True, gt=0)]
type Amount = Annotated[float, Field(strict=True, ge=0)]
type Positive = Annotated[float, Field(strict=True, gt=0)]
type Share = Annotated[float, Field(strict=True, ge=0, le=1)]


@with_config(_CHECKED)
@dataclass(frozen=True)
class Stage:
    """A stage ends after `steps` or `minutes`, whichever comes first."""

    steps: Count
    minutes: Positive
    batch: Size
    learning_rate: Positive
    weight_decay: Amount = 0.05


class _Table(BaseModel):
    model_config = _CHECKED


class Network(_Table):
    """The sizes in `TypomineConfig`."""

    buckets: Annotated[int, Field(strict=True, gt=1)]
    piece_size: Size
    word_size: Size
    hidden_size: Size
    num_hidden_layers: Size
    num_attention_heads: Size
    intermediate_size: Size
    screen_size: Annotated[int, Field(strict=True, gt=1)]
    judge_size: Annotated[int, Field(strict=True, gt=1)]
    gate_buckets: Annotated[int, Field(strict=True, gt=1)]
    gate_size: Size
    gate_layers: Annotated[int, Field(strict=True, gt=0, le=7)]  # each sees one word further, and scans cut at 8

    @model_validator(mode="after")
    def _has_whole_heads(self) -> Self:
        if self.hidden_size % self.num_attention_heads:
            raise ValueError("hidden_size must be a multiple of num_attention_heads")
        return self


class Confidences(_Table):
    nonword: Share
    realword: Share
    missing: Share
    extra: Share
    spacing: Share
    repeat: Share


class Recipe(_Table):
    """For a new model."""

    seed: Count
    words_per_repository: Size
    phrase_buckets: Size
    words_per_site: Size  # of prose with noise, for each misspelling in a batch of the judge stage
    word_margin: Amount  # how far a scan raises the screen's floor above that of training, in log-odds
    gate_share: Share  # of the words of sentences, those that a default scan shows the transformer
    min_confidence: Confidences
    thorough_confidence: Confidences
    sure_confidence: Share
    screen_share: Share
    compile: Annotated[bool, Field(strict=True)] = False  # pays off in a long run on a GPU
    network: Network
    screen: Stage
    cloze: Stage
    judge: Stage
    gate: Stage

    @property
    def stages(self) -> dict[str, Stage]:
        return {"screen": self.screen, "cloze": self.cloze, "judge": self.judge, "gate": self.gate}


class Adaptation(_Table):
    """For fine-tuning a model. A recipe is of this kind if it has an [adapt] stage."""

    seed: Count
    anchor: Amount  # how hard the logits are held to those of the base model
    adapt: Stage
    base: str = ""  # a model folder, in place of the shipped model

    @property
    def stages(self) -> dict[str, Stage]:
        return {"adapt": self.adapt}

    @property
    def base_folder(self) -> Path:
        return Path(self.base or SHIPPED)


def load_recipe(name_or_path: str) -> Recipe | Adaptation:
    path = _path_of(name_or_path, Path())
    try:
        settings = _settings(path, LONGEST_CHAIN)
        return Adaptation(**settings) if "adapt" in settings else Recipe(**settings)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise TypomineError(f"{path}: {'; '.join(problems)}") from error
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
