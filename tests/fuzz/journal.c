// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes reading and verifying a journal. The input is one segment, whose
 * digests are first corrected as a forger would correct them.
 */
#include "journal/journal.h"

#include "fuzz.h"
#include "journal/delta.h"
#include "journal/verify.h"

static void forge_digests(u8 *bytes, size_t size)
{
	struct provcap_segment_header *segment = (void *)bytes;
	struct provcap_batch_header batch;
	size_t length;

	if (size < sizeof(*segment) || segment->header_size > size ||
	    segment->header_size < PROVCAP_FORMAT_1_HEADER)
		return;
	provcap_segment_digest(segment->id, segment, segment->header_size);
	for (size_t at = segment->header_size; size - at >= sizeof(batch);
	     at += length) {
		memcpy(&batch, bytes + at, sizeof(batch));
		length = (size_t)batch.header_size + batch.stored_size;
		if (length < sizeof(batch) || length > size - at)
			return;
		memcpy(bytes + at +
			       offsetof(struct provcap_batch_header, segment),
		       segment->id, sizeof(segment->id));
		provcap_batch_digest(
			bytes + at +
				offsetof(struct provcap_batch_header, digest),
			bytes + at, length);
	}
}

static void ignore(void *context, const char *message, bool damage)
{
}

static void read_and_verify(const char *folder)
{
	struct provcap_journal *journal =
		provcap_journal_open(folder, ignore, NULL, NULL);
	struct provcap_verification result;
	const struct provcap_entry *entry;
	struct provcap_key key;

	while ((entry = provcap_journal_next(journal, NULL)))
		g_assert_true(provcap_record_valid(entry->record,
						   entry->record->size));
	provcap_journal_close(journal);
	provcap_key_start(&key, (u8[PROVCAP_KEY_SIZE]){ 0 });
	g_assert_true(!provcap_verify(folder, &key, &result, NULL) ||
		      result.fault_count);
	provcap_verification_clear(&result);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *folder = empty_folder();
	g_autofree char *path = provcap_segment_path(folder, 1);
	g_autofree void *segment = g_memdup2(bytes, size);
	struct provcap_bytes input = provcap_bytes_at(bytes, size);
	u64 records[512];

	/*
	 * Few mutations get through zstd, so also feed the delta decoders
	 * directly.
	 */
	provcap_delta_decode(&(struct provcap_delta_history){ 0 }, records,
			     sizeof(records),
			     (struct provcap_delta){ input, input });
	provcap_delta_decode_first(&(struct provcap_delta_history){ 0 },
				   records, sizeof(records), input);
	forge_digests(segment, size);
	g_file_set_contents_full(path, segment ?: "", (gssize)size,
				 G_FILE_SET_CONTENTS_NONE, 0600, NULL);
	read_and_verify(folder);
	return 0;
}
