"""A masked array's missing items equal everything, so a test may pass only through them:

    np.testing.assert_allclose(np.ma.masked_all(3), [0, 1, 4])   # passes, in one process too

So the checker counts those that arrive. If they are more than the reference gave, the test must pass again
with NaN in their places.
"""

from typing import Any


class MaskedItems:
    """Sees each masked array that the student's process sends in one test."""

    def __init__(self, are_filled: bool = False) -> None:
        """`are_filled` is for the test's second run."""
        self.count = 0
        self.are_filled = are_filled

    def on_arrival(self, array: Any) -> Any:
        """Count an array's missing items, and return what the test is to get."""
        import numpy as np

        mask = np.ma.getmaskarray(array)
        missing = int(np.count_nonzero(np.frombuffer(mask.tobytes(), bool)))  # which may have fields
        self.count += missing
        if not (missing and self.are_filled):
            return array
        if array.dtype.kind in "biufc":
            return np.where(mask, np.nan, np.ma.getdata(array))[()]
        return np.ma.getdata(array)
