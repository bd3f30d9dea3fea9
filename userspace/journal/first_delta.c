// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes encodings 1 and 2, which earlier recorders wrote. A record is predicted from its model
 * and the record before it. docs/journal.md specifies the format.
 */
#include "delta.h"

struct preamble {
	u16 type;
	/*
	 * Twice the record's size in words. The lowest bit is set if the header
	 * is predicted from the previous record, and not from the model.
	 */
	u16 words;
};

static void predict(u64 *record, const u64 *model, const u64 *last,
		    struct preamble preamble)
{
	memcpy(record, model, preamble.words / 2 * sizeof(u64));
	if (preamble.words & 1)
		memcpy(record, last, sizeof(struct provcap_record));
	record[0] = provcap_first_word(preamble.type, preamble.words / 2);
	record[PROVCAP_WORD(flags)] = model[PROVCAP_WORD(flags)];
	record[PROVCAP_WORD(seq)] = last[PROVCAP_WORD(seq)] + 1;
	record[PROVCAP_WORD(time)] = last[PROVCAP_WORD(time)];
}

bool provcap_delta_decode_first(struct provcap_delta_history *history,
				void *records, size_t size,
				struct provcap_bytes changes)
{
	const u8 *in = changes.data, *end = in + changes.size;
	struct preamble preamble;
	u64 *record = records;

	while ((size_t)(end - in) >= sizeof(preamble)) {
		const u64 *last = history->last ?: provcap_zero_words;
		size_t words;

		memcpy(&preamble, in, sizeof(preamble));
		words = preamble.words / 2;
		if (words < PROVCAP_HEADER_WORDS || words > PROVCAP_WORDS_MAX ||
		    words * sizeof(u64) > size)
			return false;
		predict(record,
			provcap_delta_swap_model(history, record, last,
						 preamble.type, words),
			last, preamble);
		in = provcap_apply_changes(record, PROVCAP_HEADER_WORDS,
					   in + sizeof(preamble), end);
		in = provcap_apply_changes(record + PROVCAP_HEADER_WORDS,
					   words - PROVCAP_HEADER_WORDS, in,
					   end);
		if (!in || !provcap_decoded_is_valid(record, words, size))
			return false;
		size -= words * sizeof(u64);
		history->last = record;
		record += words;
	}
	return in == end && !size;
}
