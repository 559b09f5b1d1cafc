"""The process of one trial. It reads its order from standard input, and works in a folder."""

import json
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from shelftalk.app.sweeping.attempts import RUN_FOLDER, VERDICT_FILE
from shelftalk.app.sweeping.settings import PROTOCOLS
from shelftalk.errors import ShelftalkError, ShelftalkWarning
from shelftalk.llm import connect


def main(folder: Path) -> None:
    order = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_input, daemon=True).start()
    with warnings.catch_warnings(record=True, action="always", category=ShelftalkWarning) as caught:
        error = _perform(order, folder / RUN_FOLDER)
    for one in caught:
        print(f"{one.category.__name__}: {one.message}", file=sys.stderr)
    own = (str(one.message) for one in caught if issubclass(one.category, ShelftalkWarning))
    draft = folder / f".{VERDICT_FILE}"
    draft.write_text(json.dumps({"error": error, "warnings": list(dict.fromkeys(own))}))
    draft.replace(folder / VERDICT_FILE)


def _perform(order: Mapping[str, Any], out: Path) -> str | None:
    """What went wrong, if anything did."""
    try:
        settings = PROTOCOLS[order["protocol"]].model_validate(order["settings"])
        clients = {role: connect(one) for role, one in settings.models().items()}
        settings.run(order["method"], order["options"], out, clients)
    except ShelftalkError as error:
        return str(error)
    except Exception as error:
        # It may be a fault of anyone's method, which must not stop the other trials.
        traceback.print_exc()
        return f"{type(error).__name__}: {error}"
    return None


def _end_with_input() -> None:
    # Not through sys.stdin, whose lock would then be held when the process ends.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
