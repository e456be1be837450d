"""Deletes a file if nod allows it: python3 gate.py FILE

It needs the package in clients/python.
"""

import sys
from pathlib import Path

from nod_gate import Session

session = Session("example", name="files")


@session.tool()
def delete(path: Path) -> None:
    """Delete a file."""
    path.unlink()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    refusal = delete(Path(sys.argv[1]).absolute())
    sys.exit(refusal)
