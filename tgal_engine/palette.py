"""One colour for each community, in every view and figure.

The first seven are Okabe and Ito's. The rest were picked to lie as far as possible, in CIELAB, from
each other and from those, under normal vision and under simulated protanopia, deuteranopia and tritanopia.
"""

import numpy as np

COLOURS = (
    "#e69f00", "#56b4e9", "#009e73", "#d55e00", "#0072b2", "#cc79a7", "#f0e442", "#9084fc", "#900078", "#9cf084",
    "#604824", "#60f0f0", "#c0cc9c", "#b49048", "#e43060", "#0c48a8", "#90480c", "#783c54", "#486c48", "#f0b4c0",
    "#786c9c", "#fc78e4", "#f07884", "#b4b448", "#78b49c", "#24cc6c", "#c03078", "#6c7830", "#b460cc", "#6c9018",
)  # fmt: skip
RGB = np.array([list(bytes.fromhex(colour[1:])) for colour in COLOURS], np.uint8)
UNASSIGNED = (176, 182, 190)
METHOD_COLOURS = ("#0072b2", "#e69f00")  # TGAL, and the one rival shown beside it
RIVAL_COLOUR = "#9aa5b1"


def community_name(label: int) -> str:
    """Labels count from 0 in arrays, and from 1 wherever people read them."""
    return f"Community {label + 1}"
