// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps two generations of entries. An entry that is used moves to the young one, and when
 * a put finds that full, the old one is dropped.
 */
#include "bytes.h"
#include "recent.h"

struct provcap_recent {
	GHashTable *young, *old;
	size_t key_size;
	guint capacity;
};

/* A key in a table has its bytes right behind it. */
static guint hash_key(const void *key)
{
	return provcap_bytes_hash(*(const struct provcap_bytes *)key);
}

static gboolean keys_equal(const void *first, const void *second)
{
	return provcap_bytes_equal(*(const struct provcap_bytes *)first,
				   *(const struct provcap_bytes *)second);
}

static struct provcap_bytes *copy_key(struct provcap_bytes key)
{
	struct provcap_bytes *copy = g_malloc(sizeof(*copy) + key.size);

	*copy = provcap_bytes_at(memcpy(copy + 1, key.data, key.size),
				 key.size);
	return copy;
}

static GHashTable *new_generation(void)
{
	return g_hash_table_new_full(hash_key, keys_equal, g_free, g_free);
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
	struct provcap_bytes bytes = provcap_bytes_at(key, recent->key_size);

	g_hash_table_remove(recent->old, &bytes);
	g_hash_table_remove(recent->young, &bytes);
	if (!value)
		return;
	if (g_hash_table_size(recent->young) >= recent->capacity) {
		g_hash_table_unref(recent->old);
		recent->old = recent->young;
		recent->young = new_generation();
	}
	g_hash_table_insert(recent->young, copy_key(bytes), value);
}

void *provcap_recent_get(struct provcap_recent *recent, const void *key)
{
	struct provcap_bytes bytes = provcap_bytes_at(key, recent->key_size);
	void *value = g_hash_table_lookup(recent->young, &bytes);
	void *kept_key;

	if (!value &&
	    g_hash_table_steal_extended(recent->old, &bytes, &kept_key, &value))
		g_hash_table_insert(recent->young, kept_key, value);
	return value;
}
