/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes and applies a list of changes, which turns a predicted array of 64-bit words into the
 * true one. All the encodings of docs/journal.md use such lists.
 */
#ifndef PROVCAP_CHANGES_H
#define PROVCAP_CHANGES_H

#include "common/record.h"

#define PROVCAP_WORD(member) \
	(offsetof(struct provcap_record, member) / sizeof(u64))
#define PROVCAP_HEADER_WORDS (sizeof(struct provcap_record) / sizeof(u64))
#define PROVCAP_WORDS_MAX (PROVCAP_RECORD_MAX / sizeof(u64))

/*
 * A change starts with one byte. Its upper five bits are the number of unchanged words to skip,
 * and its lower three the size in bytes of the difference that follows.
 */
#define PROVCAP_SKIP_MAX 30
#define PROVCAP_SKIP_ONLY \
	(31 << 3) /* skips PROVCAP_SKIP_MAX words, and changes none */
#define PROVCAP_CHANGES_END (PROVCAP_SKIP_ONLY | 1)
#define PROVCAP_DIFFERENCE_BYTES_MAX \
	5 /* beyond that, the word itself follows */

/* The model of a record that has no other. */
extern const u64 provcap_zero_words[PROVCAP_WORDS_MAX];

static inline const struct provcap_record *provcap_as_record(const u64 *words)
{
	return (const struct provcap_record *)words;
}

/* The first word of a record, which has its size and its type. */
static inline u64 provcap_first_word(u64 type, u64 words)
{
	return words * sizeof(u64) | sizeof(struct provcap_record) << 32 |
	       type << 48;
}

/* @word differs from @expected. This may write up to seven bytes past the end that it returns. */
static inline u8 *provcap_put_change(u8 *out, size_t skipped, u64 word,
				     u64 expected)
{
	s64 difference = (s64)(word - expected);
	u64 zigzag = (u64)difference << 1 ^ (u64)(difference >> 63);
	size_t size = (63U ^ __builtin_clzll(zigzag)) / 8 + 1;

	for (; skipped > PROVCAP_SKIP_MAX; skipped -= PROVCAP_SKIP_MAX)
		*out++ = PROVCAP_SKIP_ONLY;
	if (size > PROVCAP_DIFFERENCE_BYTES_MAX) {
		zigzag = word;
		size = sizeof(word);
	}
	*out = skipped << 3 | (size & 7);
	memcpy(out + 1, &zigzag, sizeof(zigzag));
	return out + 1 + size;
}

/* Whether changes have left @record valid within @room bytes, and still @words long. */
static inline bool provcap_decoded_is_valid(const u64 *record, size_t words,
					    size_t room)
{
	return provcap_as_record(record)->size == words * sizeof(u64) &&
	       provcap_record_valid(provcap_as_record(record), room);
}

const u8 *provcap_apply_changes(u64 *words, size_t count, const u8 *in,
				const u8 *end);

#endif
