// SPDX-License-Identifier: GPL-2.0
/*
 * Computes the seal of a batch, and derives each sealing key from the one
 * before. key.h describes the scheme, and writer.c seals each batch that it
 * writes.
 */
#include <sodium.h>

#include "key.h"

#define LAST (PROVCAP_KEY_DIGITS - 1)

enum purpose {
	NEXT_LINK = 1,
	CHAIN_BELOW,
	KEY_ID
};

static void derive(u8 *derived, size_t size, enum purpose purpose,
		   const u8 *from)
{
	u8 bytes[PROVCAP_KEY_SIZE];

	crypto_kdf_derive_from_key(bytes, size, purpose, "provcap1", from);
	memcpy(derived, bytes, size);
	sodium_memzero(bytes, sizeof(bytes));
}

static void step(struct provcap_key *key, int level, unsigned int steps)
{
	while (steps--)
		derive(key->links[level], PROVCAP_KEY_SIZE, NEXT_LINK,
		       key->links[level]);
}

static unsigned int digit(u64 serial, int level)
{
	return serial >> 8 * (LAST - level) & 0xff;
}

/*
 * Derive the chains below @level for @serial, given that the chain at @level is
 * already at the link for @serial. Each upper chain is then stepped once more,
 * which erases the link that the chain below it came from.
 */
static void descend(struct provcap_key *key, int level, u64 serial)
{
	for (; level < LAST; level++) {
		derive(key->links[level + 1], PROVCAP_KEY_SIZE, CHAIN_BELOW,
		       key->links[level]);
		step(key, level, 1);
		step(key, level + 1, digit(serial, level + 1));
	}
	key->serial = serial;
}

/* Derive the key for the first batch from @root, the verifier's secret. */
void provcap_key_start(struct provcap_key *key, const u8 *root)
{
	derive(key->id, sizeof(key->id), KEY_ID, root);
	derive(key->links[0], PROVCAP_KEY_SIZE, CHAIN_BELOW, root);
	descend(key, 0, 1);
}

/*
 * Move @key forward to @serial, erasing the earlier keys. This does nothing if
 * @serial is not ahead of the key, or is beyond the limit.
 */
void provcap_key_advance(struct provcap_key *key, u64 serial)
{
	int level = 0;

	if (serial <= key->serial || serial >= PROVCAP_SERIAL_LIMIT)
		return;
	while (level < LAST &&
	       digit(serial, level) == digit(key->serial, level))
		level++;
	step(key, level,
	     digit(serial, level) - digit(key->serial, level) - (level < LAST));
	descend(key, level, serial);
}

/*
 * Compute the @seal of the batch that has @digest, and advance @key to the next
 * serial, which erases the key that was used.
 */
void provcap_key_seal(struct provcap_key *key, const u8 *digest, u8 *seal)
{
	/*
	 * A seal can never reveal a derived key: both are keyed BLAKE2b, but a
	 * derivation hashes an empty message, and a seal does not.
	 */
	crypto_generichash(seal, PROVCAP_SEAL_SIZE, digest, PROVCAP_DIGEST_SIZE,
			   key->links[LAST], PROVCAP_KEY_SIZE);
	provcap_key_advance(key, key->serial + 1);
}
