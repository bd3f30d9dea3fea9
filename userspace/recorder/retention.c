// SPDX-License-Identifier: GPL-2.0
#include <sodium.h>
#include <sys/stat.h>

#include "journal/segment.h"
#include "recorder/enrich/annotation.h"
#include "retention.h"

#define SEGMENT_SIZE (16ULL << 20)
#define BATCH_SIZE (256ULL << 10)
/* A segment ends at this share of either limit, so little goes at a time. */
#define SHARES 8

static u64 segment_size(const struct provcap_limits *limits)
{
	return limits->size ? MIN(SEGMENT_SIZE, limits->size / SHARES) :
			      SEGMENT_SIZE;
}

size_t provcap_limits_batch_size(const struct provcap_limits *limits)
{
	return MIN(BATCH_SIZE, segment_size(limits));
}

bool provcap_limits_end_segment(const struct provcap_limits *limits,
				const struct provcap_writer_extent *extent)
{
	return extent->size >= segment_size(limits) ||
	       (limits->age && extent->size &&
		(u64)(g_get_monotonic_time() - extent->started) >=
			limits->age * (G_USEC_PER_SEC / SHARES));
}

/* The digest is what the next segment's first batch follows. */
static struct provcap_record *make_note(const char *path, u64 number, u64 size,
					const char *cause)
{
	static const struct provcap_process sensor = { .comm = "provcap" };
	struct provcap_record *note =
		provcap_added_new(PROVCAP_EVENT_SENSOR_RETENTION, &sensor);
	char text[2 * PROVCAP_DIGEST_SIZE + 1] = "";
	struct provcap_segment segment;
	struct provcap_batch batch;

	if (provcap_segment_open(&segment, path, NULL)) {
		while (provcap_segment_next(&segment, &batch))
			sodium_bin2hex(text, sizeof(text), batch.header.digest,
				       sizeof(batch.header.digest));
	}
	provcap_added_put_number(&note, PROVCAP_FIELD_SEGMENT, (s64)number);
	provcap_added_put_number(&note, PROVCAP_FIELD_SEGMENT_SIZE, (s64)size);
	provcap_added_put_number(&note, PROVCAP_FIELD_SEGMENT_CREATED,
				 (s64)segment.header.created);
	provcap_added_put_string(&note, PROVCAP_FIELD_SEGMENT_DIGEST, text);
	provcap_added_put_string(&note, PROVCAP_FIELD_CAUSE, cause);
	provcap_segment_close(&segment);
	return note;
}

static void free_expiry(void *data)
{
	struct provcap_expiry *expiry = data;

	g_free(expiry->path);
	g_free(expiry->note);
	g_free(expiry);
}

/*
 * The segments before @current that must go, oldest first. Room is left for that
 * one to be filled, and overfilled by a batch.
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
	/* Once one goes so do all before it, whatever the clock has done. */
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
		expiry.note = make_note(path, number, status.st_size, cause);
		expiry.path = g_steal_pointer(&path);
		g_ptr_array_insert(plan, 0, g_memdup2(&expiry, sizeof(expiry)));
	}
	return plan;
}
