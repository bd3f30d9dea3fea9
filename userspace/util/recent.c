// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps two generations of entries. An entry that is used moves to the young one, and when
 * a put finds that full, the old one is dropped.
 */
#include "recent.h"

struct provcap_recent {
	GHashTable *young, *old;
	size_t key_size;
	guint capacity;
};

static GHashTable *new_generation(void)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
				     (GDestroyNotify)g_bytes_unref, g_free);
}

struct provcap_recent *provcap_recent_new(size_t key_size, guint capacity)
{
	struct provcap_recent recent = { new_generation(), new_generation(),
					 key_size, capacity };

	return g_memdup2(&recent, sizeof(recent));
}

void provcap_recent_free(struct provcap_recent *recent)
{
	g_hash_table_unref(recent->young);
	g_hash_table_unref(recent->old);
	g_free(recent);
}

void provcap_recent_clear(struct provcap_recent *recent)
{
	g_hash_table_remove_all(recent->young);
	g_hash_table_remove_all(recent->old);
}

void provcap_recent_put(struct provcap_recent *recent, const void *key,
			void *value)
{
	g_autoptr(GBytes) bytes = g_bytes_new(key, recent->key_size);

	g_hash_table_remove(recent->old, bytes);
	g_hash_table_remove(recent->young, bytes);
	if (!value)
		return;
	if (g_hash_table_size(recent->young) >= recent->capacity) {
		g_hash_table_unref(recent->old);
		recent->old = recent->young;
		recent->young = new_generation();
	}
	g_hash_table_insert(recent->young, g_steal_pointer(&bytes), value);
}

void *provcap_recent_get(struct provcap_recent *recent, const void *key)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(key, recent->key_size);
	void *value = g_hash_table_lookup(recent->young, bytes);
	void *kept_key;

	if (!value &&
	    g_hash_table_steal_extended(recent->old, bytes, &kept_key, &value))
		g_hash_table_insert(recent->young, kept_key, value);
	return value;
}
