/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remembers the SHA-256 of the programs that have been hashed, so that a new segment or a
 * restart of the recorder need not read them again. Only one thread may use this at a time.
 */
#ifndef PROVCAP_DIGESTS_H
#define PROVCAP_DIGESTS_H

#include <nettle/sha2.h>

#include "device/device.h"

struct provcap_version {
	struct provcap_node node;
	s64 size;
	s64 changed;
};

struct provcap_digests;

/* If @folder is not NULL, the digests are also kept there. A reboot must empty that folder. */
struct provcap_digests *provcap_digests_new(const char *folder);
void provcap_digests_free(struct provcap_digests *digests);

bool provcap_digests_find(struct provcap_digests *digests,
			  const struct provcap_version *version,
			  u8 digest[SHA256_DIGEST_SIZE]);
void provcap_digests_add(struct provcap_digests *digests,
			 const struct provcap_version *version,
			 const u8 digest[SHA256_DIGEST_SIZE]);

#endif
