"""How much of each of the sampler's loops a device does at once. It changes the speed, and not the draws."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Tiling:
    """The defaults suit a CPU, which pays for every idle element and wants its arrays in its cache."""

    strings: int = 512  # that are parsed together
    labels: int = 512  # that are visited together
    children: int = 512  # that are seated together
    lengths: int = 4  # of the spans that are scored together
    positions: int = 1  # of a step that does not depend on the step before
    stride: int = 1  # positions of a chart, between two checks for its end
    siblings: int = 1  # of a label, that are visited together
    levels: int = 1  # of an urn, that are done with no check for its bottom

    @classmethod
    def of(cls, tile: int, block: int, width: int) -> "Tiling":
        """The tiling that parses `tile` strings at once, of a `block` of strings of up to `width` letters.

        A `tile` of 0 suits an accelerator, which pays for every kernel and for every check that the host must
        see: each loop then takes all that it can in one step, and idle elements are masked.
        """
        if tile:
            return cls(min(tile, block), min(tile, 2 * block), min(tile, 4 * block))
        return cls(
            block, 2 * block, 10 * block, lengths=width, positions=width + 1, stride=4, siblings=12, levels=32
        )
