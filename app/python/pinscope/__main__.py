"""`python -m pinscope`, for an environment whose bin folder is not on the PATH."""

import os
import signal
import sys

from ._command import program

if __name__ == "__main__":
    # Python ignores these, and a recorded program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program(), [str(program()), *sys.argv[1:]])
