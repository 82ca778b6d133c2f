"""Every rule that a case names. Students receive the rules, so they hold no solution."""

from .rules_figures import shows_correlations, shows_history
from .rules_gaps import fills_gaps
from .rules_neuron import same_change, same_classes, same_curve, same_fraction, trains
from .rules_tables import holds_the_file, parts_the_rows

__all__ = [
    "fills_gaps",
    "holds_the_file",
    "parts_the_rows",
    "same_change",
    "same_classes",
    "same_curve",
    "same_fraction",
    "shows_correlations",
    "shows_history",
    "trains",
]
