// SPDX-License-Identifier: GPL-2.0
/*
 * Encodes the records of a batch as differences from earlier records, and decodes them.
 * docs/journal.md specifies the format.
 *
 * A record is predicted from three earlier ones. Its header comes from the last record of its
 * thread. Its fields begin as those of the thread's last record about the same object do, so
 * an open, a read and a map of one file give its path once. The rest comes from its model.
 */
#include "delta.h"

#define HEADER PROVCAP_HEADER_WORDS
/* A record's object is its first field: a word for the field's header, and then the node. */
#define OBJECT_WORDS (1 + sizeof(struct provcap_node) / sizeof(u64))

/* The low two bits of a time give its form. The first three hold a step from the last time. */
#define TIME_FORM_BITS 2
#define TIME_BYTES_MIN 2
#define TIME_IN_FULL 3

struct preamble {
	u16 type;
	/* Twice the size in words, plus one if the header comes from @thread and not the last. */
	u16 words;
	u8 thread; /* a slot of history.by_thread */
	u8 distance; /* how many records back the one about the same object is */
	u8 shared; /* how many words after the header come from that one */
} __attribute__((packed));

static u8 thread_slot(const u64 *record)
{
	return provcap_as_record(record)->process.tid;
}

static size_t words_of(const u64 *record)
{
	return provcap_as_record(record)->size / sizeof(u64);
}

static void remember(struct provcap_delta_history *history, const u64 *record)
{
	history->by_thread[thread_slot(record)] = record;
	history->recent[history->count++] = record;
	history->last = record;
}

/* The flags go with the type of a record, and the session in the same word with its thread. */
static u64 expect_flags(const u64 *model, const u64 *thread)
{
	return provcap_as_record(model)->flags |
	       (u64)provcap_as_record(thread)->session << 32;
}

static u8 *put_time(u8 *out, u64 time, u64 last)
{
	u64 step = time - last;
	u32 form = (step >= 1 << 14) + (step >= 1 << 22);
	u32 packed = step << TIME_FORM_BITS | form;

	if (step < 1 << 30) {
		memcpy(out, &packed, sizeof(packed));
		return out + TIME_BYTES_MIN + form;
	}
	*out = TIME_IN_FULL;
	return mempcpy(out + 1, &time, sizeof(time));
}

static u64 take_time(struct provcap_unpacker *times, u64 last)
{
	u8 form = times->at < times->end ? *times->at % BIT(TIME_FORM_BITS) : 0;
	bool in_full = form == TIME_IN_FULL;
	struct provcap_bytes bytes;
	u64 value = 0;

	provcap_unpack_bytes(times, in_full);
	bytes = provcap_unpack_bytes(
		times, in_full ? sizeof(value) : (size_t)TIME_BYTES_MIN + form);
	if (bytes.size)
		memcpy(&value, bytes.data, bytes.size);
	return in_full ? value : last + (value >> TIME_FORM_BITS);
}

struct list {
	u8 *out;
	size_t next; /* the word after the last one that was changed */
};

static __always_inline void compare(struct list *list, const u64 *record,
				    size_t index, u64 expected)
{
	if (__builtin_expect(record[index] == expected, 1))
		return;
	list->out = provcap_put_change(list->out, index - list->next,
				       record[index], expected);
	list->next = index + 1;
}

/* The first of the words from @index up to @end in which @a and @b differ, or else @end. */
static __always_inline size_t find_difference(const u64 *a, const u64 *b,
					      size_t index, size_t end)
{
	for (; index + 4 <= end; index += 4) {
#pragma GCC unroll 4
		for (size_t i = 0; i < 4; i++) {
			if (a[index + i] != b[index + i])
				return index + i;
		}
	}
	while (index < end && a[index] == b[index])
		index++;
	return index;
}

/* A slot may be stale, or another object's. Then little is shared, and it is not used. */
static void find_object(struct provcap_delta_history *history,
			const u64 *record, struct preamble *preamble)
{
	const struct provcap_node *node = (const void *)&record[HEADER + 1];
	u64 key = node->number + node->generation +
		  provcap_as_record(record)->process.tid * 0x10001ULL;
	u8 *slot = &history->by_object[key * 0x9e3779b97f4a7c15 >>
				       (64 - PROVCAP_DELTA_OBJECT_BITS)];
	const u64 *earlier = history->recent[*slot];
	u8 distance = history->count - *slot;
	size_t end;

	*slot = history->count;
	if (!earlier)
		return;
	end = MIN(MIN(words_of(record), words_of(earlier)),
		  HEADER + G_MAXUINT8);
	end = find_difference(record, earlier, HEADER, end);
	if (end < HEADER + OBJECT_WORDS)
		return;
	preamble->distance = distance;
	preamble->shared = end - HEADER;
}

static __always_inline u8 *encode(struct provcap_delta_history *history,
				  u8 *out, const u64 *record, const u64 *last)
{
	const struct provcap_record *header = provcap_as_record(record);
	const u64 *thread = history->by_thread[thread_slot(record)];
	size_t words = words_of(record), at;
	const u64 *model = provcap_delta_swap_model(history, record, last,
						    header->type, words);
	struct preamble preamble = { header->type, 2 * words, 0, 0, 0 };
	struct list list = { out + sizeof(preamble), 0 };

	if (thread && thread != last &&
	    provcap_as_record(thread)->process.tid == header->process.tid) {
		preamble.words++;
		preamble.thread = thread_slot(record);
	} else {
		thread = last;
	}
	if (words >= HEADER + OBJECT_WORDS)
		find_object(history, record, &preamble);
	memcpy(out, &preamble, sizeof(preamble));

	compare(&list, record, 0, provcap_first_word(header->type, words));
	compare(&list, record, PROVCAP_WORD(flags),
		expect_flags(model, thread));
	compare(&list, record, PROVCAP_WORD(seq), last[PROVCAP_WORD(seq)] + 1);
#pragma GCC unroll 9
	for (size_t i = PROVCAP_WORD(process); i < HEADER; i++)
		compare(&list, record, i, thread[i]);
	for (at = HEADER + preamble.shared;
	     (at = find_difference(record, model, at, words)) < words; at++)
		compare(&list, record, at, model[at]);
	*list.out = PROVCAP_CHANGES_END;
	return list.out + 1;
}

/*
 * Encode the @size bytes of valid records at @records. @changes has PROVCAP_DELTA_BOUND(@size)
 * bytes, and @times has PROVCAP_TIMES_BOUND(@size).
 */
struct provcap_delta provcap_delta_encode(struct provcap_delta_history *history,
					  u8 *changes, u8 *times,
					  const void *records, size_t size)
{
	const u64 *last = history->last ?: provcap_zero_words;
	u8 *changes_end = changes, *times_end = times;

	for (const u64 *record = records; (const void *)record < records + size;
	     last = record, record += words_of(record)) {
		times_end = put_time(times_end, record[PROVCAP_WORD(time)],
				     last[PROVCAP_WORD(time)]);
		changes_end = encode(history, changes_end, record, last);
		remember(history, record);
	}
	return (struct provcap_delta){
		provcap_bytes_between(changes, changes_end),
		provcap_bytes_between(times, times_end),
	};
}

/* Returns false if @preamble refers to something that is not there. */
static bool predict(struct provcap_delta_history *history, u64 *record,
		    const u64 *last, struct preamble preamble)
{
	const u64 *thread =
		preamble.words & 1 ? history->by_thread[preamble.thread] : last;
	const u64 *earlier =
		history->recent[(u8)(history->count - preamble.distance)];
	size_t words = preamble.words / 2, rest = HEADER + preamble.shared;
	const u64 *model = provcap_delta_swap_model(history, record, last,
						    preamble.type, words);

	if (!thread || rest > words ||
	    (preamble.shared && (!earlier || rest > words_of(earlier))))
		return false;
	memcpy(record, thread, sizeof(struct provcap_record));
	record[0] = provcap_first_word(preamble.type, words);
	record[PROVCAP_WORD(flags)] = expect_flags(model, thread);
	record[PROVCAP_WORD(seq)] = last[PROVCAP_WORD(seq)] + 1;
	if (preamble.shared)
		memcpy(record + HEADER, earlier + HEADER,
		       preamble.shared * sizeof(u64));
	memcpy(record + rest, model + rest, (words - rest) * sizeof(u64));
	return true;
}

/*
 * Decode @delta, which is not trusted, into @records. Returns whether it gave
 * exactly @size bytes of valid records.
 */
bool provcap_delta_decode(struct provcap_delta_history *history, void *records,
			  size_t size, struct provcap_delta delta)
{
	const u8 *in = delta.changes.data, *end = in + delta.changes.size;
	struct provcap_unpacker times = provcap_unpacker(delta.times);
	struct preamble preamble;
	u64 *record = records;

	while ((size_t)(end - in) >= sizeof(preamble)) {
		const u64 *last = history->last ?: provcap_zero_words;
		size_t words;

		memcpy(&preamble, in, sizeof(preamble));
		words = preamble.words / 2;
		if (words > PROVCAP_WORDS_MAX || words * sizeof(u64) > size ||
		    !predict(history, record, last, preamble))
			return false;
		record[PROVCAP_WORD(time)] =
			take_time(&times, last[PROVCAP_WORD(time)]);
		in = provcap_apply_changes(record, words, in + sizeof(preamble),
					   end);
		if (!in || !provcap_decoded_is_valid(record, words, size))
			return false;
		size -= words * sizeof(u64);
		remember(history, record);
		record += words;
	}
	return in == end && !size && !times.failed && times.at == times.end;
}
