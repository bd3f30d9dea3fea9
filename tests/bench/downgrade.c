// SPDX-License-Identifier: GPL-2.0
/*
 * Writes unsealed segments again in format 1 and encoding 1, so that release 1 can read them.
 *
 * Usage: downgrade SEGMENT...
 */
#include <err.h>
#include <sodium.h>

#include "journal/encoding.h"

/* This is the level that release 1 used. */
#define COMPRESSION_LEVEL (-3)

static struct provcap_decoder decoder;
static u8 changes[PROVCAP_DELTA_MAX];
static struct {
	struct provcap_batch_header header;
	u8 stored[PROVCAP_STORED_MAX];
} out;

static u8 *put_list(u8 *at, const u64 *words, const u64 *expected, size_t from,
		    size_t to)
{
	for (size_t i = from; i < to; i++) {
		if (words[i] == expected[i])
			continue;
		at = provcap_put_change(at, i - from, words[i], expected[i]);
		from = i + 1;
	}
	*at = PROVCAP_CHANGES_END;
	return at + 1;
}

static size_t encode(const u64 *record, const void *end)
{
	struct provcap_delta_history history = { 0 };
	const u64 *last = provcap_zero_words;
	u8 *at = changes;

	while ((const void *)record < end) {
		const struct provcap_record *header = provcap_as_record(record);
		size_t words = header->size / sizeof(u64);
		const u64 *model = provcap_delta_swap_model(
			&history, record, last, header->type, words);
		bool follows = model == provcap_zero_words ||
			       header->process.tid ==
				       provcap_as_record(last)->process.tid;
		const u16 preamble[] = { header->type, 2 * words + follows };
		u64 expected[PROVCAP_HEADER_WORDS];

		memcpy(expected, follows ? last : model, sizeof(expected));
		expected[0] = provcap_first_word(header->type, words);
		expected[PROVCAP_WORD(flags)] = model[PROVCAP_WORD(flags)];
		expected[PROVCAP_WORD(seq)] = last[PROVCAP_WORD(seq)] + 1;
		expected[PROVCAP_WORD(time)] = last[PROVCAP_WORD(time)];
		at = put_list(mempcpy(at, preamble, sizeof(preamble)), record,
			      expected, 0, PROVCAP_HEADER_WORDS);
		at = put_list(at, record, model, PROVCAP_HEADER_WORDS, words);
		last = record;
		record += words;
	}
	return at - changes;
}

static void add_batch(GByteArray *file, const struct provcap_batch *batch)
{
	u8 previous[PROVCAP_DIGEST_SIZE];
	const void *end;

	if (!provcap_batch_decode(&decoder, batch))
		errx(1, "a batch is damaged");
	end = (void *)decoder.records + decoder.size;
	memcpy(previous, out.header.digest, sizeof(previous));
	out.header = batch->header;
	memcpy(out.header.previous, previous, sizeof(previous));
	out.header.encoding = PROVCAP_ENCODING_FIRST_DELTA;
	out.header.stored_size = ZSTD_compress(
		out.stored, sizeof(out.stored), changes,
		encode(end - out.header.records_size, end), COMPRESSION_LEVEL);
	provcap_batch_digest(out.header.digest, &out,
			     sizeof(out.header) + out.header.stored_size);
	g_byte_array_append(file, (u8 *)&out,
			    sizeof(out.header) + out.header.stored_size);
}

int main(int argc, char **argv)
{
	if (argc < 2 || sodium_init() < 0)
		errx(2, "give the segments, in order");
	for (int i = 1; i < argc; i++) {
		g_autoptr(GByteArray) file = g_byte_array_new();
		struct provcap_segment segment;
		struct provcap_batch batch;
		GError *error = NULL;

		if (!provcap_segment_open(&segment, argv[i], &error))
			errx(1, "%s", error->message);
		g_byte_array_append(file, (u8 *)&segment.header,
				    sizeof(segment.header));
		file->data[offsetof(struct provcap_segment_header, version)] =
			1;
		while (provcap_segment_next(&segment, &batch))
			add_batch(file, &batch);
		provcap_segment_close(&segment);
		if (!g_file_set_contents(argv[i], (char *)file->data, file->len,
					 &error))
			errx(1, "%s", error->message);
	}
	return 0;
}
