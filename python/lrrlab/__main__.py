"""The lrrlab command."""

import os
import sys

PROGRAM = os.path.join(os.path.dirname(__file__), "bin", "lrrlab.exe" if os.name == "nt" else "lrrlab")


def main() -> None:
    if os.name != "nt":
        os.execv(PROGRAM, ["lrrlab", *sys.argv[1:]])
    # Windows cannot replace a process. Ctrl-C reaches the program too, which ends by itself.
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([PROGRAM, *sys.argv[1:]]))


if __name__ == "__main__":
    main()
