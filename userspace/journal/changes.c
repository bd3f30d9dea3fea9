// SPDX-License-Identifier: GPL-2.0
/* Applies a list of changes, which is not trusted. */
#include "changes.h"

const u64 provcap_zero_words[PROVCAP_WORDS_MAX];

/*
 * Apply one list of changes to the @count @words. Returns the first byte after
 * the list, or NULL if the list is malformed or @in is NULL.
 */
const u8 *provcap_apply_changes(u64 *words, size_t count, const u8 *in,
				const u8 *end)
{
	for (size_t i = 0; in && in < end; i++) {
		u8 change = *in++;
		size_t size = change & 7 ?: sizeof(u64);
		u64 value = 0;

		if (change == PROVCAP_CHANGES_END)
			return in;
		if (change == PROVCAP_SKIP_ONLY) {
			i += PROVCAP_SKIP_MAX - 1;
			continue;
		}
		i += change >> 3;
		if (i >= count || size > (size_t)(end - in))
			break;
		memcpy(&value, in, size);
		in += size;
		words[i] = size == sizeof(u64) ?
				   value :
				   words[i] + (value >> 1 ^ -(value & 1));
	}
	return NULL;
}
