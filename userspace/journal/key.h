/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sealing key. Each batch is sealed with the key for its serial number, which
 * is then erased. From a key, every later one can be derived, and no earlier one.
 *
 * The digits of a serial, in base 256, each count steps along a chain of libsodium
 * derivations, and each link of a chain starts the chain of the next digit. So any
 * serial is at most 1,536 steps away, however old a journal is or claims to be.
 */
#ifndef PROVCAP_KEY_H
#define PROVCAP_KEY_H

#include "segment.h"

#define PROVCAP_KEY_SIZE 32
#define PROVCAP_KEY_DIGITS 6
#define PROVCAP_SERIAL_LIMIT (1ULL << 8 * PROVCAP_KEY_DIGITS)

struct provcap_key {
	u8 id[16]; /* of the verifier's key; no secret */
	u64 serial; /* of the next batch, from 1 */
	/* The current link of the last chain, and the next one of each other. */
	u8 links[PROVCAP_KEY_DIGITS][PROVCAP_KEY_SIZE];
};

void provcap_key_start(struct provcap_key *key, const u8 *root);
void provcap_key_advance(struct provcap_key *key, u64 serial);
void provcap_key_seal(struct provcap_key *key, const u8 *digest, u8 *seal);

#endif
