"""What a workbook is made of. It stands apart, as openpyxl is slow to import."""

from typing import NamedTuple

import pandas as pd

CONTENTS = "Contents"


class Sheet(NamedTuple):
    name: str
    caption: str
    table: pd.DataFrame
