// SPDX-License-Identifier: GPL-2.0
/* Detects that sha256() takes a size_t, as it does since Linux 6.16. */
#include <crypto/sha2.h>

void (*probe)(const u8 *, size_t, u8 *) = sha256;
