// SPDX-License-Identifier: GPL-2.0
/*
 * Encodes the records of a batch as differences from earlier records, and
 * decodes them. Each record is compared, in 64-bit words, with its model: an
 * earlier record that is likely to resemble it. docs/journal.md specifies the
 * format.
 */
#include "delta.h"

#define WORD(member) (offsetof(struct provcap_record, member) / sizeof(u64))
#define HEADER_WORDS (sizeof(struct provcap_record) / sizeof(u64))

/*
 * A change starts with one byte. Its upper five bits are the number of
 * unchanged words to skip, and its lower three the size in bytes of the
 * difference that follows.
 */
#define SKIP_MAX 30
#define SKIP_ONLY (31 << 3) /* skips SKIP_MAX words, and changes none */
#define END (SKIP_ONLY | 1)
#define DIFFERENCE_BYTES_MAX 5 /* beyond that, the word itself follows */

struct preamble {
	u16 type;
	/*
	 * Twice the record's size in words. The lowest bit is set if the header
	 * is predicted from the previous record, and not from the model.
	 */
	u16 words;
};

static const u64 zeros[PROVCAP_RECORD_MAX / sizeof(u64)];

static const struct provcap_record *as_record(const u64 *words)
{
	return (const struct provcap_record *)words;
}

/*
 * Return the model for @record, and put @record in its slot. The slot is a hash
 * of the record's type, its size and the previous record's type. If the slot is
 * empty, or holds a record of another size, the model is all zeros.
 */
static const u64 *swap_model(struct provcap_delta_history *history,
			     const u64 *record, u32 type, u32 words)
{
	const u64 **slot =
		&history->models[(type * 29 + words * 7 +
				  as_record(history->last)->type * 101) %
				 PROVCAP_DELTA_MODELS];
	const u64 *model = *slot;

	*slot = record;
	return model && as_record(model)->size == words * sizeof(u64) ? model :
									zeros;
}

static inline u8 *put_change(u8 *out, size_t skipped, u64 word, u64 expected)
{
	s64 difference = (s64)(word - expected);
	u64 zigzag = (u64)difference << 1 ^ (u64)(difference >> 63);
	size_t size = (71 - __builtin_clzll(zigzag)) / 8;

	for (; skipped > SKIP_MAX; skipped -= SKIP_MAX)
		*out++ = SKIP_ONLY;
	if (size > DIFFERENCE_BYTES_MAX) {
		zigzag = word;
		size = sizeof(word);
	}
	*out = skipped << 3 | (size & 7);
	memcpy(out + 1, &zigzag, sizeof(zigzag));
	return out + 1 + size;
}

static inline u8 *put_changes(u8 *out, const u64 *record, const u64 *model,
			      size_t from, size_t to)
{
	size_t next = from;

#pragma GCC unroll 8
	for (size_t i = from; i < to; i++) {
		if (record[i] != model[i]) {
			out = put_change(out, i - next, record[i], model[i]);
			next = i + 1;
		}
	}
	*out++ = END;
	return out;
}

/* Predict the record's header, so that only departures from that are stored. */
static inline void expect_header(u64 *expected, const u64 *model,
				 const u64 *last, struct preamble preamble)
{
	memcpy(expected, preamble.words & 1 ? last : model,
	       sizeof(struct provcap_record));
	expected[0] = preamble.words / 2 * sizeof(u64) |
		      sizeof(struct provcap_record) << 32 |
		      (u64)preamble.type << 48;
	expected[WORD(flags)] = model[WORD(flags)];
	expected[WORD(seq)] = last[WORD(seq)] + 1;
	expected[WORD(time)] = last[WORD(time)];
}

/*
 * Encode the @size bytes of valid records at @records into @out, which has
 * PROVCAP_DELTA_BOUND(@size) bytes. Returns the encoded size.
 */
size_t provcap_delta_encode(struct provcap_delta_history *history, u8 *out,
			    const void *records, size_t size)
{
	const u8 *start = out;

	history->last = history->last ?: zeros;
	for (const u64 *record = records;
	     (const void *)record < records + size;) {
		const struct provcap_record *header = as_record(record);
		u32 words = header->size / sizeof(u64);
		const u64 *model =
			swap_model(history, record, header->type, words);
		struct preamble preamble = {
			header->type,
			2 * words +
				(model == zeros ||
				 header->process.tid ==
					 as_record(history->last)->process.tid),
		};
		u64 expected[HEADER_WORDS];

		memcpy(out, &preamble, sizeof(preamble));
		expect_header(expected, model, history->last, preamble);
		out = put_changes(out + sizeof(preamble), record, expected, 0,
				  HEADER_WORDS);
		out = put_changes(out, record, model, HEADER_WORDS, words);
		history->last = record;
		record += words;
	}
	return out - start;
}

/*
 * Apply one list of changes to the @count @words. Returns the first byte after
 * the list, or NULL if the list is malformed or @in is NULL.
 */
static const u8 *apply_changes(u64 *words, size_t count, const u8 *in,
			       const u8 *end)
{
	for (size_t i = 0; in && in < end; i++) {
		u8 change = *in++;
		size_t size = change & 7 ?: sizeof(u64);
		u64 value = 0;

		if (change == END)
			return in;
		i += change == SKIP_ONLY ? SKIP_MAX - 1 : change >> 3;
		if (change == SKIP_ONLY)
			continue;
		if (i >= count || size > (size_t)(end - in))
			break;
		memcpy(&value, in, size);
		in += size;
		words[i] = size == sizeof(u64) ?
				   value :
				   words[i] + (value >> 1 ^ -(value & 1));
	}
	return NULL;
}

/*
 * Decode @in, which is not trusted, into @records. Returns whether it gave
 * exactly @size bytes of valid records.
 */
bool provcap_delta_decode(struct provcap_delta_history *history, void *records,
			  size_t size, const u8 *in, size_t in_size)
{
	const u8 *end = in + in_size;
	struct preamble preamble;
	u64 *record = records;

	history->last = history->last ?: zeros;
	while ((size_t)(end - in) >= sizeof(preamble)) {
		const u64 *model;
		size_t words;

		memcpy(&preamble, in, sizeof(preamble));
		words = preamble.words / 2;
		if (words < HEADER_WORDS || words > ARRAY_SIZE(zeros) ||
		    words * sizeof(u64) > size)
			return false;
		model = swap_model(history, record, preamble.type, words);
		memcpy(record, model, words * sizeof(u64));
		expect_header(record, model, history->last, preamble);
		in = apply_changes(record, HEADER_WORDS, in + sizeof(preamble),
				   end);
		in = apply_changes(record + HEADER_WORDS, words - HEADER_WORDS,
				   in, end);
		if (!in || as_record(record)->size != words * sizeof(u64) ||
		    !provcap_record_valid(as_record(record), size))
			return false;
		size -= words * sizeof(u64);
		history->last = record;
		record += words;
	}
	return in == end && !size;
}
