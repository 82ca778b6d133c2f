"""nbgrader's `CheckCellMetadata`, without checking its own schema again for every cell."""

from contextlib import suppress
from typing import Any

from jsonschema.validators import validator_for
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import CheckCellMetadata


class _QuickValidator(MetadataValidator):
    def __init__(self) -> None:
        super().__init__()
        self._checked = validator_for(self.schema)(self.schema)
        # What nbgrader goes on to check for each cell then allows everything, and is quick.
        self.schema: dict[str, Any] = {"$schema": self.schema["$schema"]}

    def validate_cell(self, cell: Any) -> None:
        if "nbgrader" in cell.metadata:
            self._checked.validate(cell.metadata.nbgrader)
        super().validate_cell(cell)


class QuickMetadataCheck(CheckCellMetadata):
    """A notebook that fails goes through nbgrader's own check, and so gets its message."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        with suppress(Exception):
            _QuickValidator().validate_nb(nb)
            return nb, resources
        return super().preprocess(nb, resources)
