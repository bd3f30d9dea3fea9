# SPDX-License-Identifier: GPL-2.0
"""Serves a FUSE filesystem whose one file the kernel reads and writes by passthrough.

Usage: passfs.py FILE MOUNTPOINT

MOUNTPOINT/file stands for FILE. Debian's libfuse is older than passthrough, so this speaks
the protocol of <linux/fuse.h> by itself.
"""

import ctypes
import errno
import fcntl
import os
import struct
import sys
from typing import Union

LOOKUP, FORGET, GETATTR, SETATTR, OPEN, RELEASE, INIT, BATCH_FORGET = 1, 2, 3, 4, 14, 18, 26, 42
INIT_EXT, PASSTHROUGH_IN_FLAGS2, OPEN_PASSTHROUGH = 1 << 30, 1 << 5, 1 << 7
IOCTL_BACKING_OPEN = 0x4010E501
ROOT, FILE = 1, 2

real = os.open(sys.argv[1], os.O_RDWR)
device = os.open("/dev/fuse", os.O_RDWR)
options = f"fd={device},rootmode=40000,user_id=0,group_id=0"
assert not ctypes.CDLL(None).mount(b"passfs", sys.argv[2].encode(), b"fuse", 0, options.encode())


def attributes(node: int) -> bytes:
    mode = 0o40755 if node == ROOT else 0o100644
    return struct.pack("<2Q44x2I20x", node, os.fstat(real).st_size, mode, 1)


def answer(operation: int, node: int) -> Union[bytes, int]:
    """Returns the body of the reply, or an error number."""
    global backing
    if operation == INIT:
        return struct.pack("<4I4xI8x2I24x", 7, 40, 0, INIT_EXT, 4096, PASSTHROUGH_IN_FLAGS2, 1)
    if operation == LOOKUP:
        return struct.pack("<Q32x", FILE) + attributes(FILE)
    if operation in (GETATTR, SETATTR):
        return bytes(16) + attributes(node)
    if operation == OPEN:
        backing = backing or fcntl.ioctl(device, IOCTL_BACKING_OPEN,
                                         bytearray(struct.pack("<i12x", real)))
        return struct.pack("<8xIi", OPEN_PASSTHROUGH, backing)
    return b"" if operation == RELEASE else errno.ENOSYS


backing = 0
while True:
    try:
        request = os.read(device, 1 << 17)
    except OSError:
        break
    operation, unique, node = struct.unpack_from("<4xI2Q", request)
    if operation not in (FORGET, BATCH_FORGET):
        reply = answer(operation, node)
        error, body = (reply, b"") if isinstance(reply, int) else (0, reply)
        os.write(device, struct.pack("<IiQ", 16 + len(body), -error, unique) + body)
