// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>
#include <zstd.h>

#include "journal.h"
#include "segment.h"

struct reading {
	const struct provcap_journal_visitor *visitor;
	const char *path;
	struct provcap_segment segment;
	u64 load_id;
	u64 next_seq; /* in that load */
	bool any; /* a record has been handed out */
	u64 records[PROVCAP_BATCH_MAX / sizeof(u64)];
};

static bool hand_out(struct reading *reading, const void *record,
		     GError **error)
{
	struct provcap_entry entry = { record,
				       &reading->segment.header.origin };

	reading->any = true;
	if (!(entry.record->flags & PROVCAP_RECORD_ADDED)) {
		reading->load_id = entry.origin->load_id;
		reading->next_seq = provcap_record_next_seq(record);
	}
	return reading->visitor->entry(reading->visitor->context, &entry,
				       error);
}

static void report_damage(const struct reading *reading, size_t offset)
{
	g_autofree char *message = g_strdup_printf(
		"%s is damaged at byte %zu; what is intact is still read",
		reading->path, offset);

	reading->visitor->damage(reading->visitor->context, message);
}

/* A recorder accounts for every number, so a jump is harm done since. */
static bool account_for_jump(struct reading *reading,
			     const struct provcap_record *next, GError **error)
{
	u64 loss[64];

	if (!reading->next_seq || next->flags & PROVCAP_RECORD_ADDED ||
	    reading->load_id != reading->segment.header.origin.load_id ||
	    next->seq <= reading->next_seq)
		return true;
	provcap_record_make_loss((void *)loss, reading->next_seq,
				 next->seq - reading->next_seq, next->time,
				 "damaged");
	return hand_out(reading, loss, error);
}

static bool read_batch(struct reading *reading,
		       const struct provcap_batch *batch, GError **error)
{
	const struct provcap_record *record;
	size_t size, offset = 0;

	if (batch->header.encoding != PROVCAP_BATCH_ZSTD)
		return provcap_fail(
			error,
			"%s uses encoding %u, which this program cannot read: use a newer provcap",
			reading->path, batch->header.encoding);

	size = ZSTD_decompress(reading->records, sizeof(reading->records),
			       batch->stored, batch->header.stored_size);
	while (size == batch->header.records_size && offset < size) {
		record = (void *)reading->records + offset;
		if (!provcap_record_valid(record, size - offset))
			break;
		if (!account_for_jump(reading, record, error) ||
		    !hand_out(reading, record, error))
			return false;
		offset += record->size;
	}
	if (offset != size)
		report_damage(reading, batch->offset);
	return true;
}

static bool read_segment(struct reading *reading, GError **error)
{
	struct provcap_segment *segment = &reading->segment;
	size_t expected = segment->damaged ? 0 : segment->offset;
	struct provcap_batch batch;

	while (provcap_segment_next(segment, &batch)) {
		if (batch.offset != expected)
			report_damage(reading, expected);
		expected = segment->offset;
		if (!read_batch(reading, &batch, error))
			return false;
	}
	if (provcap_segment_ends_damaged(segment))
		report_damage(reading, expected);
	return true;
}

static bool check_folder(const char *folder, GError **error)
{
	if (g_file_test(folder, G_FILE_TEST_IS_REGULAR))
		return provcap_fail(
			error,
			"%s is a file, and a journal is a folder: give the folder that was given to 'provcap record -o'",
			folder);
	if (access(folder, R_OK | X_OK) == 0)
		return true;
	if (errno == ENOENT)
		return provcap_fail(
			error,
			"there is no journal at %s: check the path, or make one with 'provcap record -o DIR'",
			folder);
	return provcap_fail(
		error,
		"cannot read the journal %s (%m): run as a user who may, or read a copy",
		folder);
}

/* Hand every record of the journal to @visitor, in order. */
bool provcap_journal_read(const char *folder,
			  const struct provcap_journal_visitor *visitor,
			  GError **error)
{
	g_autofree struct reading *reading = g_new0(struct reading, 1);
	g_autoptr(GPtrArray) paths = NULL;

	if (!check_folder(folder, error))
		return false;
	paths = provcap_segment_list(folder, error);
	if (!paths)
		return false;

	reading->visitor = visitor;
	for (guint i = 0; i < paths->len; i++) {
		bool done;

		reading->path = paths->pdata[i];
		if (!provcap_segment_open(&reading->segment, reading->path,
					  error))
			return false;
		done = read_segment(reading, error);
		provcap_segment_close(&reading->segment);
		if (!done)
			return false;
	}
	if (!reading->any)
		return provcap_fail(
			error,
			"the journal %s is empty: record into it first with 'provcap record -o DIR'",
			folder);
	return true;
}
