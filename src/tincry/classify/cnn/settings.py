"""The network and its training. The defaults are the paper's."""

from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from tincry.core.settings import Auto, Settings

Width = Annotated[int, Field(ge=1, le=4096)]
Share = Annotated[float, Field(ge=0, le=0.9)]
_MOST_CANDIDATES = 200


class CnnSettings(Settings):
    filters: tuple[Width, Width, Width, Width, Width] = (4, 8, 16, 32, 32)
    """Filters. In each of the five blocks."""
    dense: Width = 512
    """Width of the dense layers."""
    dropout: Share = 0.2
    """Dropout."""
    optimiser: Literal["sgd", "adamw"] = "sgd"
    """Optimiser."""
    learning_rate: PositiveFloat = 0.0005
    """Learning rate."""
    one_cycle: bool = False
    """One-cycle schedule."""
    weight_decay: NonNegativeFloat = 0.0005
    """Weight decay."""
    batch: Annotated[int, Field(ge=2, le=4096)] = 128
    """Batch size."""
    epochs: Annotated[int, Field(ge=1, le=10_000)] = 30
    """Epochs."""
    shift: Share = 0
    """Shift. Images are moved along time by up to this share of their width."""
    validation_share: Annotated[float, Field(gt=0, le=0.5)] = 2 / 9
    """Share for validation."""
    validate_on: Literal["groups", "events"] = "groups"
    """Validate on."""
    patience: NonNegativeInt = 10
    """Patience. Stop after so many epochs without a better validation loss, and keep the best. 0 keeps the last."""
    device: Literal["cpu", "cuda", "mps"] | Auto = "auto"
    """Device."""
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Grid. Values to try for any of the settings above. The lowest validation loss wins."""

    @model_validator(mode="after")
    def _grid_is_sound(self) -> Self:
        if self.grid.keys() & {"grid", "validation_share", "validate_on"}:
            raise ValueError("the grid cannot change itself, or the validation hits that judge it.")
        if self.grid:
            self.candidates()
        return self

    def candidates(self) -> list["CnnSettings"]:
        found: list[CnnSettings] = []
        for values in product(*self.grid.values()):
            if len(found) == _MOST_CANDIDATES:
                raise ValueError(f"the grid has over {_MOST_CANDIDATES} candidates. Try fewer values.")
            changes: dict[str, Any] = dict(zip(self.grid, values, strict=True)) | {"grid": {}}
            found.append(CnnSettings.checked(self.model_dump() | changes, "in the grid"))
        return found
