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

#define PROVCAP_DELTA_MODELS 256

/*
 * The earlier records, which the encoder and the decoder track identically. It starts as zero,
 * and points to records, which must stay where they are for as long as it is used.
 */
struct provcap_delta_history {
	const u64 *models[PROVCAP_DELTA_MODELS];
	const u64 *last;
};

size_t provcap_delta_encode(struct provcap_delta_history *history, u8 *out,
			    const void *records, size_t size);
bool provcap_delta_decode(struct provcap_delta_history *history, void *records,
			  size_t size, const u8 *in, size_t in_size);

#endif
