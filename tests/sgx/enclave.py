#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: enclave.py [PROVCAP [KEY]]. Builds enclaves, and checks provcap against them.

Run it as root with the module loaded. KEY is from "openssl genrsa -3 3072".
"""
import ctypes
import fcntl
import hashlib
import json
import mmap
import os
import re
import struct
import subprocess
import sys

PAGE = 4096
CREATE, ADD_PAGES, INIT, PROVISION = 0x4008a400, 0xc030a401, 0x4008a402, 0x4008a403
DEBUG, MODE64, XFRM, MEASURE, MAP_FIXED = 2, 4, 3, 1, 0x10
TCS, DATA = 1 << 8, 2 << 8 | 3
SHA256_INFO = bytes.fromhex("3031300d060960864801650304020105000420")

libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = ctypes.c_uint64
libc.mmap.argtypes = [ctypes.c_uint64] * 6


def ioctl(fd, request, *arguments):
    """Each argument that is bytes is passed as the address of a page-aligned copy."""
    words, buffers = [], []
    for argument in arguments:
        if isinstance(argument, bytes):
            buffers.append(mmap.mmap(-1, max(len(argument), PAGE)))
            buffers[-1].write(argument)
            argument = ctypes.addressof(ctypes.c_char.from_buffer(buffers[-1]))
        words.append(argument)
    fcntl.ioctl(fd, request, struct.pack(f"{len(words)}Q", *words))


class Key:
    def __init__(self, pem):
        text = subprocess.check_output(["openssl", "rsa", "-noout", "-text"], input=pem).decode()
        self.modulus, self.private = (
            int(re.sub(r"\W", "", re.findall(name + r":\n((?: .*\n)+)", text)[0]), 16)
            for name in ("modulus", "privateExponent"))
        self.mrsigner = hashlib.sha256(self.modulus.to_bytes(384, "little")).hexdigest()

    def sign(self, attributes, mrenclave):
        header = struct.pack("<2Q8x2Q88x", 0xe100000006, 0x10000000000, 0x6000000101, 0x100000060)
        body = struct.pack("<28x4Q32s32x2H", attributes, XFRM, 0, 0, mrenclave, 7, 3)
        digest = SHA256_INFO + hashlib.sha256(header + body).digest()
        padded = int.from_bytes((b"\0" + digest).rjust(382, b"\xff").rjust(383, b"\1"), "big")
        signature = pow(padded, self.private, self.modulus)
        q1, rest = divmod(signature ** 2, self.modulus)
        modulus, signature, q1, q2 = (number.to_bytes(384, "little") for number in (
            self.modulus, signature, q1, signature * rest // self.modulus))
        return header + modulus + struct.pack("<I", 3) + signature + body + bytes(12) + q1 + q2


class Enclave:
    """Page 0 is a TCS, 1 and 2 its frames, and 3 a hole. `content` starts at page 4."""

    def __init__(self, content, debug=True, size=16 * PAGE):
        self.fd = os.open("/dev/sgx_enclave", os.O_RDWR)
        self.size, self.attributes = size, MODE64 | DEBUG * debug
        reserved = libc.mmap(0, 2 * size, 0, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, 2 ** 64 - 1, 0)
        self.base = -(-reserved // size) * size
        self.data = self.base + 4 * PAGE
        ioctl(self.fd, CREATE, struct.pack("<2QI28x2Q", size, self.base, 1, self.attributes, XFRM))
        self.hash = hashlib.sha256(struct.pack("<8sIQ44x", b"ECREATE", 1, size))
        self.add(0, struct.pack("<16xQ2I32x2I", PAGE, 0, 2, 0xfff, 0xfff).ljust(PAGE, b"\0"), TCS)
        self.add(PAGE, bytes(2 * PAGE))
        self.add(4 * PAGE, content)

    def add(self, offset, pages, flags=DATA):
        ioctl(self.fd, ADD_PAGES, pages, offset, len(pages), struct.pack("<Q", flags), MEASURE, 0)
        for at in range(0, len(pages), 256):
            if at % PAGE == 0:
                self.hash.update(struct.pack("<8s2Q40x", b"EADD", offset + at, flags))
            self.hash.update(struct.pack("<8sQ48x", b"EEXTEND", offset + at) + pages[at:at + 256])

    def initialize(self, key, mrenclave=None):
        ioctl(self.fd, INIT, key.sign(self.attributes, mrenclave or self.hash.digest()))
        assert self.base == libc.mmap(self.base, self.size, mmap.PROT_READ | mmap.PROT_WRITE,
                                      mmap.MAP_SHARED | MAP_FIXED, self.fd, 0)
        return self

    def destroy(self):
        libc.munmap(ctypes.c_uint64(self.base), ctypes.c_uint64(self.size))
        os.close(self.fd)


def check(provcap, key):
    def sgx(*arguments):
        return subprocess.run([provcap, "sgx", *map(str, arguments)], capture_output=True)

    content = os.urandom(3 * PAGE)
    debug, production = (Enclave(content, debug).initialize(key) for debug in (True, False))
    listed = {int(each["base"], 16): each for each in
              json.loads(sgx("list", "--json").stdout)["enclaves"] if each["pid"] == os.getpid()}
    for enclave in debug, production:
        assert listed[enclave.base].items() >= {
            "mrenclave": enclave.hash.hexdigest(), "mrsigner": key.mrsigner, "product_id": 7,
            "svn": 3, "debug": enclave is debug, "tcs": [hex(enclave.base)]}.items()
    print("ok: both enclaves are listed, with the identities computed here")
    assert sgx("read", os.getpid(), debug.data, len(content), "--raw").stdout == content
    print("ok: the debug enclave reads back byte for byte")
    assert b"not a debug enclave" in sgx("read", os.getpid(), production.data, 8).stderr
    print("ok: the production enclave is refused")


if __name__ == "__main__":
    check(sys.argv[1] if sys.argv[1:] else "provcap",
          Key(open(sys.argv[2], "rb").read() if sys.argv[2:] else
              subprocess.check_output(["openssl", "genrsa", "-3", "3072"])))
