/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A buffer holds the tables of a store in memory. Entries are only appended, and are sorted
 * when a scan first needs them.
 *
 * If nobody puts, several threads may get from a buffer and scan it.
 */
#ifndef PROVCAP_INDEX_BUFFER_H
#define PROVCAP_INDEX_BUFFER_H

#include "merge.h"

struct provcap_buffer;

struct provcap_buffer *provcap_buffer_new(void);
void provcap_buffer_free(struct provcap_buffer *buffer);
size_t provcap_buffer_size(const struct provcap_buffer *buffer);

void provcap_buffer_put(struct provcap_buffer *buffer, enum provcap_table table,
			struct provcap_bytes key, struct provcap_bytes value);
/* @hash is that of @key. */
bool provcap_buffer_get(const struct provcap_buffer *buffer,
			enum provcap_table table, struct provcap_bytes key,
			u64 hash, struct provcap_bytes *value);
void provcap_buffer_prefetch(const struct provcap_buffer *buffer,
			     enum provcap_table table, u64 hash);
void provcap_buffer_join(struct provcap_buffer *buffer,
			 struct provcap_merge *merge);

#endif
