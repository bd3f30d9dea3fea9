// SPDX-License-Identifier: GPL-2.0
/* Fills the last overview, and begins one that is four times as large when that is full. */
#include "overview.h"

#define FIRST_WORDS (1 << 18)
#define KEYS_A_WORD 4
#define PREFETCH_DISTANCE 16

static void clear_overview(void *overview)
{
	g_free(((struct provcap_overview *)overview)->words);
}

GArray *provcap_overviews_new(void)
{
	GArray *overviews =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_overview));

	g_array_set_clear_func(overviews, clear_overview);
	return overviews;
}

static struct provcap_overview *last_of(const GArray *overviews)
{
	return overviews->len ?
		       &g_array_index(overviews, struct provcap_overview,
				      overviews->len - 1) :
		       NULL;
}

void provcap_overviews_add(GArray *overviews, guint position,
			   const GArray *hashes)
{
	struct provcap_overview *last = last_of(overviews);
	const u64 *hash = (const u64 *)hashes->data;

	if (!last || !last->room) {
		u64 count = last ? 4 * (last->mask + 1) : FIRST_WORDS;
		struct provcap_overview next = { position, position,
						 count * KEYS_A_WORD, count - 1,
						 g_new0(u64, count) };

		last = last_of(g_array_append_val(overviews, next));
	}
	for (guint i = 0; i < hashes->len; i++) {
		if (i + PREFETCH_DISTANCE < hashes->len)
			__builtin_prefetch(
				&last->words[hash[i + PREFETCH_DISTANCE] &
					     last->mask]);
		last->words[hash[i] & last->mask] |=
			provcap_overview_bits(hash[i]);
	}
	last->room -= MIN(last->room, hashes->len);
	last->end = position + 1;
}
