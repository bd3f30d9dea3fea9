# SPDX-License-Identifier: GPL-2.0
"""Serves a FUSE filesystem that a test can bring to a halt.

Usage: gatefs.py FOLDER MOUNTPOINT

It holds the files of FOLDER, which can be renamed to any name, however long. A read waits for
as long as FOLDER/shut exists.
"""

import errno
import sys
import time
from pathlib import Path

from fusepy import FUSE, FuseOSError, Operations

FOLDER = Path(sys.argv[1]).resolve()


class Gated(Operations):
    use_ns = True
    files = {f"/{path.name}": path.read_bytes() for path in FOLDER.iterdir()}

    def getattr(self, path, handle=None):
        if path == "/":
            return {"st_mode": 0o40755, "st_nlink": 2}
        if path not in self.files:
            raise FuseOSError(errno.ENOENT)
        return {"st_mode": 0o100755, "st_nlink": 1, "st_size": len(self.files[path])}

    def rename(self, old, new):
        self.files[new] = self.files.pop(old)

    def read(self, path, size, offset, handle):
        while (FOLDER / "shut").exists():
            (FOLDER / "waiting").touch()
            time.sleep(0.1)
        return self.files[path][offset:offset + size]


FUSE(Gated(), sys.argv[2], foreground=True)
