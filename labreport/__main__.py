"""The entry point of the `labreport` command."""

import gc
import os
import sys

from labreport.utils.parallel import GC_THRESHOLD
from labreport.utils.progress import INTERRUPTED_EXIT_STATUS


def main() -> None:
    """Configure the process before the numerical libraries are imported, and run the command line."""
    gc.set_threshold(GC_THRESHOLD)
    # By default, idle OpenBLAS threads spin for 0.1 seconds, on the core that the rendering worker needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    try:
        from labreport import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_EXIT_STATUS)
    finally:
        gc.freeze()  # This skips the garbage collection at interpreter exit.


if __name__ == "__main__":
    main()
