// SPDX-License-Identifier: GPL-2.0
/*
 * Decides when a segment ends, and which old segments must be removed to keep a
 * journal within its limits of size and age.
 */
#include <sodium.h>
#include <sys/stat.h>

#include "journal/segment.h"
#include "recorder/enrich/annotation.h"
#include "retention.h"

#define SEGMENT_SIZE (16ULL << 20)
#define BATCH_SIZE (256ULL << 10)
/*
 * A segment ends when it reaches this fraction of either limit, so that
 * removing one discards only a small part of the journal.
 */
#define SEGMENTS_PER_LIMIT 8

static u64 segment_size(const struct provcap_limits *limits)
{
	return limits->size ?
		       MIN(SEGMENT_SIZE, limits->size / SEGMENTS_PER_LIMIT) :
		       SEGMENT_SIZE;
}

size_t provcap_limits_batch_size(const struct provcap_limits *limits)
{
	return MIN(BATCH_SIZE, segment_size(limits));
}

/* Whether the segment that is being written is large or old enough to end. */
bool provcap_limits_end_segment(const struct provcap_limits *limits,
				const struct provcap_writer_extent *extent)
{
	return extent->size >= segment_size(limits) ||
	       (limits->age && extent->size &&
		(u64)(g_get_monotonic_time() - extent->started) >=
			limits->age * (G_USEC_PER_SEC / SEGMENTS_PER_LIMIT));
}

/*
 * Make the sensor.retention record for the segment at @path. It holds the
 * digest of the segment's last batch, to which the next segment's first batch
 * is chained, so that verification can account for the missing segment.
 */
static struct provcap_record *
make_retention_record(const char *path, u64 number, u64 size, const char *cause)
{
	static const struct provcap_process sensor = { .comm = "provcap" };
	struct provcap_record *record =
		provcap_annotation_new(PROVCAP_EVENT_SENSOR_RETENTION, &sensor);
	char text[2 * PROVCAP_DIGEST_SIZE + 1] = "";
	struct provcap_segment segment;
	struct provcap_batch batch;

	if (provcap_segment_open(&segment, path, NULL)) {
		while (provcap_segment_next(&segment, &batch))
			sodium_bin2hex(text, sizeof(text), batch.header.digest,
				       sizeof(batch.header.digest));
	}
	provcap_annotation_put_number(&record, PROVCAP_FIELD_SEGMENT,
				      (s64)number);
	provcap_annotation_put_number(&record, PROVCAP_FIELD_SEGMENT_SIZE,
				      (s64)size);
	provcap_annotation_put_number(&record, PROVCAP_FIELD_SEGMENT_CREATED,
				      (s64)segment.header.created);
	provcap_annotation_put_string(&record, PROVCAP_FIELD_SEGMENT_DIGEST,
				      text);
	provcap_annotation_put_string(&record, PROVCAP_FIELD_CAUSE, cause);
	provcap_segment_close(&segment);
	return record;
}

static void free_expiry(void *data)
{
	struct provcap_expiry *expiry = data;

	g_free(expiry->path);
	g_free(expiry->record);
	g_free(expiry);
}

/*
 * Returns a struct provcap_expiry for each segment before @current that must be
 * removed, oldest first. The size limit is applied as if @current were already
 * full, and had overshot by one batch.
 */
GPtrArray *provcap_retention_plan(const char *folder,
				  const struct provcap_limits *limits,
				  u64 current, GError **error)
{
	g_autoptr(GArray) numbers = provcap_segment_list(folder, error);
	u64 total = segment_size(limits) + provcap_limits_batch_size(limits);
	const char *cause = NULL;
	GPtrArray *plan;

	if (!numbers)
		return NULL;
	plan = g_ptr_array_new_with_free_func(free_expiry);
	/*
	 * Go from the newest to the oldest. Once a segment has expired, so have
	 * all older ones, even if a change of the clock makes them look recent.
	 */
	for (guint i = numbers->len; i--;) {
		u64 number = g_array_index(numbers, u64, i);
		g_autofree char *path = provcap_segment_path(folder, number);
		struct provcap_expiry expiry;
		struct stat status;

		if (number >= current || lstat(path, &status) != 0)
			continue;
		total += status.st_size;
		if (!cause && limits->size && total > limits->size)
			cause = "max-size";
		if (!cause && limits->age &&
		    time(NULL) - status.st_mtime > (time_t)limits->age)
			cause = "max-age";
		if (!cause)
			continue;
		expiry.record = make_retention_record(path, number,
						      status.st_size, cause);
		expiry.path = g_steal_pointer(&path);
		g_ptr_array_insert(plan, 0, g_memdup2(&expiry, sizeof(expiry)));
	}
	return plan;
}
