/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records as their differences from earlier ones of the batch. Most of a record is as
 * in the last of its kind, and finding that word by word costs a fifth of what zstd
 * spends to find it. docs/journal.md specifies the form.
 */
#ifndef PROVCAP_DELTA_H
#define PROVCAP_DELTA_H

#include "common/record.h"

/* The most that @size bytes of records can take, with room to overrun by a word. */
#define PROVCAP_DELTA_BOUND(size) ((size) + (size) / 4 + 16)

size_t provcap_delta_encode(u8 *out, const void *records, size_t size);
bool provcap_delta_decode(void *records, size_t size, const u8 *in,
			  size_t in_size);

#endif
