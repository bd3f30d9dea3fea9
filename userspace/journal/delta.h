/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the delta encoding that a batch gets before it is compressed. Most
 * of a record is the same as in the last record of its kind, and comparing the
 * two word by word costs a fifth of what zstd spends to find those matches.
 */
#ifndef PROVCAP_DELTA_H
#define PROVCAP_DELTA_H

#include "common/record.h"

/*
 * The largest encoding of @size bytes of records. It includes slack, because
 * the encoder always writes a whole word and may use only part of it.
 */
#define PROVCAP_DELTA_BOUND(size) ((size) + (size) / 4 + 16)

size_t provcap_delta_encode(u8 *out, const void *records, size_t size);
bool provcap_delta_decode(void *records, size_t size, const u8 *in,
			  size_t in_size);

#endif
