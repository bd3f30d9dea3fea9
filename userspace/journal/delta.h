/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the delta encoding that a batch gets before it is compressed. Most of a record has
 * been said by an earlier one, and it costs far less to compare the two word by word than to
 * have zstd find those matches.
 */
#ifndef PROVCAP_DELTA_H
#define PROVCAP_DELTA_H

#include "changes.h"
#include "util/bytes.h"

/*
 * The most that @size bytes of records give of changes, and of times. Both include slack,
 * because the encoder always writes a whole word and may use only part of it.
 */
#define PROVCAP_DELTA_BOUND(size) ((size) + (size) / 4 + 16)
#define PROVCAP_TIMES_BOUND(size) ((size) / 8 + 16)

#define PROVCAP_DELTA_SLOTS 256
#define PROVCAP_DELTA_OBJECT_BITS 10

/*
 * The earlier records, which the encoder and the decoder track identically. It starts as zero,
 * and points to records, which must stay where they are for as long as it is used.
 */
struct provcap_delta_history {
	const u64 *models[PROVCAP_DELTA_SLOTS];
	const u64 *last;
	const u64 *by_thread[PROVCAP_DELTA_SLOTS];
	const u64 *recent[PROVCAP_DELTA_SLOTS]; /* by the low byte of @count */
	u8 count;
	/* Only the encoder has this: where in @recent to look, by a hash of thread and object. */
	u8 by_object[1 << PROVCAP_DELTA_OBJECT_BITS];
};

/*
 * The times are apart from the rest. They do not compress, and one in each record would keep
 * zstd from matching many records at once.
 */
struct provcap_delta {
	struct provcap_bytes changes;
	struct provcap_bytes times;
};

/*
 * Return the model for @record, and put @record in its slot. The slot is a hash of the record's
 * type, its size and the previous record's type. If the slot is empty, or holds a record of
 * another size, the model is all zeros.
 */
static inline const u64 *
provcap_delta_swap_model(struct provcap_delta_history *history,
			 const u64 *record, const u64 *last, u32 type,
			 u32 words)
{
	const u64 **slot =
		&history->models[(type * 29 + words * 7 +
				  provcap_as_record(last)->type * 101) %
				 PROVCAP_DELTA_SLOTS];
	const u64 *model = *slot;

	*slot = record;
	return model && provcap_as_record(model)->size == words * sizeof(u64) ?
		       model :
		       provcap_zero_words;
}

struct provcap_delta provcap_delta_encode(struct provcap_delta_history *history,
					  u8 *changes, u8 *times,
					  const void *records, size_t size);
bool provcap_delta_decode(struct provcap_delta_history *history, void *records,
			  size_t size, struct provcap_delta delta);
/* The same for encodings 1 and 2, which have the times among the changes. */
bool provcap_delta_decode_first(struct provcap_delta_history *history,
				void *records, size_t size,
				struct provcap_bytes changes);

#endif
