"""What `from checker import ...` offers in a notebook."""

from ..sliders import explore
from .checks import check, hint, progress, ready, use_earlier_work
from .restore_cells import restore
from .submit import hand_in

EXPORTS = {
    function.__name__: function
    for function in (check, explore, hand_in, hint, progress, ready, restore, use_earlier_work)
}
