/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the forward-secure key that seals batches. Each batch is sealed with
 * the key for its serial number, which is then erased. From a key, every later
 * one can be derived, and no earlier one.
 *
 * Keys come from six levels of hash chains, one for each digit of the serial in
 * base 256. A digit is the number of libsodium derivations to take along the
 * chain of its level, and the link reached seeds the chain of the next level.
 * The key for any serial is therefore at most 1,536 derivations away, however
 * old a journal is or claims to be.
 */
#ifndef PROVCAP_KEY_H
#define PROVCAP_KEY_H

#include "segment.h"

#define PROVCAP_KEY_SIZE 32
#define PROVCAP_KEY_DIGITS 6
#define PROVCAP_SERIAL_LIMIT (1ULL << 8 * PROVCAP_KEY_DIGITS)

struct provcap_key {
	u8 id[16]; /* identifies the verifier's key, and is not secret */
	u64 serial; /* of the next batch, from 1 */
	/*
	 * The last element is the key for @serial. Each other is the next
	 * unused link of the chain at its level.
	 */
	u8 links[PROVCAP_KEY_DIGITS][PROVCAP_KEY_SIZE];
};

void provcap_key_start(struct provcap_key *key, const u8 *root);
void provcap_key_advance(struct provcap_key *key, u64 serial);
void provcap_key_seal(struct provcap_key *key, const u8 *digest, u8 *seal);

#endif
