"""The largest inputs accepted. Each is well above what real studies need."""

from pta_core.errors import InputError

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_MODEL_BYTES = 500_000_000  # unpacked
MAX_TABLE_BYTES = 20_000_000
MAX_WORKBOOK_BYTES = 200_000_000  # unpacked
MAX_CELLS = 2_000_000
MAX_REACTIONS = 50_000
MAX_SAMPLED_VALUES = 100_000_000  # effective draws times the variables in each
MAX_ZIP_MEMBERS = 50_000
MAX_LINLOG_CONDITIONS = 1000
MAX_LINLOG_REACTIONS = 500
MAX_LINLOG_METABOLITES = 300
MAX_LINLOG_TERMS = 16  # of one reaction
MAX_LINLOG_BATCHES = 50
MAX_JOINT_CELLS = 50_000  # conditions times reactions and metabolites; each has its draws kept


def check_size(item: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{item} is larger than the limit of {limit // 1_000_000:,} MB. "
            "Check that it is the right file, or cut it down."
        )


def check_count(items: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"There are {count:,} {items}, and the limit is {limit:,}. Use fewer.")
