import pytest

from benchmarks import detector
from tests.support.needs import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data


@pytest.mark.parametrize(
    ("read", "size", "floor"), [(detector.xstest, 2061, 0.93), (detector.financebench, 1344, 0.88)]
)
def test_the_detector_reaches_its_floor(read, size, floor):
    rows = list(read(SHARED_DATA))
    assert len(rows) == size
    assert detector.score(rows).f1 >= floor
