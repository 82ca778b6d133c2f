"""What a suite declares an exercise with. `docs/writing-exercises.md` is the guide."""

from autograder.checker.drivers import printed, raised
from autograder.checker.serialization import File
from autograder.declare.cases import Array, Case, Rng
from autograder.declare.exercise import Exercise, Mistake
from autograder.declare.loading import solved, supplied
from autograder.declare.shipping import made
from autograder.declare.variables import MultipleChoice, ShortAnswer, Variable

__all__ = [
    "Array",
    "Case",
    "Exercise",
    "File",
    "Mistake",
    "MultipleChoice",
    "Rng",
    "ShortAnswer",
    "Variable",
    "made",
    "printed",
    "raised",
    "solved",
    "supplied",
]
