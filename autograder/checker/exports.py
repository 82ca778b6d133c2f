"""What `from checker import ...` offers in a notebook."""

from .handin import hand_in
from .repair import restore
from .sliders import explore
from .student import check, hint, progress, ready, use_earlier_work

EXPORTS = {
    function.__name__: function
    for function in (check, explore, hand_in, hint, progress, ready, restore, use_earlier_work)
}
