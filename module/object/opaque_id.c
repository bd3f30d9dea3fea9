// SPDX-License-Identifier: GPL-2.0
/*
 * Computes opaque ids, with SipHash under a random key that is chosen at load.
 */
#include <linux/cache.h>
#include <linux/random.h>
#include <linux/siphash.h>

#include "compat/compat.h"
#include "opaque_id.h"

static siphash_aligned_key_t key __read_mostly;

int provcap_opaque_id_start(void)
{
	get_random_bytes(&key, sizeof(key));
	return 0;
}

u64 provcap_opaque_id(const void *bytes, size_t size)
{
	return siphash(bytes, size, &key);
}
