/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A map with binary keys and bounded size. It keeps at least the entries that were used
 * most recently, up to its capacity, and never holds more than twice that many.
 */
#ifndef PROVCAP_RECENT_H
#define PROVCAP_RECENT_H

#include <glib.h>

struct provcap_recent;

/* Keys are @key_size bytes, which must not include padding. Values are freed with g_free(). */
struct provcap_recent *provcap_recent_new(size_t key_size, guint capacity);
void provcap_recent_free(struct provcap_recent *recent);
void provcap_recent_clear(struct provcap_recent *recent);

/* Takes ownership of @value. If that is NULL, the key is removed. */
void provcap_recent_put(struct provcap_recent *recent, const void *key,
			void *value);
/* Returns NULL if there is no such key. The value is valid until the next put. */
void *provcap_recent_get(struct provcap_recent *recent, const void *key);

#endif
