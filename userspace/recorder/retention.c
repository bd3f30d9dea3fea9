// SPDX-License-Identifier: GPL-2.0
/*
 * Decides when a segment ends, and which old segments must be removed to keep a
 * journal within its limits of size and age.
 *
 * A segment is normally removed after the record of its removal is on disk. On a
 * full disk the order must be the reverse. The segment is then replaced by a
 * tombstone: an empty file whose name holds the facts for that record, so that a
 * later recorder can write it if this one does not get to.
 */
#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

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

#define TOMBSTONE_FORMAT "%s/%010llu_%llu_%llu_%s_%s.removed"
#define TOMBSTONE_PATTERN \
	"^(\\d{10})_(\\d+)_(\\d+)_(max-size|max-age)_([0-9a-f]{64}|)\\.removed$"

/*
 * What a sensor.retention record says. The next segment's first batch is chained
 * to @digest, so verification can account for the missing segment.
 */
struct removal {
	u64 number;
	u64 size;
	u64 created;
	const char *cause;
	const char *digest; /* of the segment's last batch, in hex */
};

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

static void free_expiry(void *data)
{
	struct provcap_expiry *expiry = data;

	g_free(expiry->path);
	g_free(expiry->tombstone);
	g_free(expiry->record);
	g_free(expiry);
}

static struct provcap_expiry *new_expiry(const char *folder,
					 const struct removal *removal)
{
	static const struct provcap_process sensor = { .comm = "provcap" };
	struct provcap_expiry *expiry = g_new(struct provcap_expiry, 1);
	struct provcap_record *record =
		provcap_annotation_new(PROVCAP_EVENT_SENSOR_RETENTION, &sensor);

	provcap_annotation_put_number(&record, PROVCAP_FIELD_SEGMENT,
				      (s64)removal->number);
	provcap_annotation_put_number(&record, PROVCAP_FIELD_SEGMENT_SIZE,
				      (s64)removal->size);
	provcap_annotation_put_number(&record, PROVCAP_FIELD_SEGMENT_CREATED,
				      (s64)removal->created);
	provcap_annotation_put_string(&record, PROVCAP_FIELD_SEGMENT_DIGEST,
				      removal->digest);
	provcap_annotation_put_string(&record, PROVCAP_FIELD_CAUSE,
				      removal->cause);
	expiry->record = record;
	expiry->path = provcap_segment_path(folder, removal->number);
	expiry->tombstone = g_strdup_printf(TOMBSTONE_FORMAT, folder,
					    removal->number, removal->size,
					    removal->created, removal->cause,
					    removal->digest);
	return expiry;
}

static struct provcap_expiry *expire(const char *folder, u64 number, u64 size,
				     const char *cause)
{
	g_autofree char *path = provcap_segment_path(folder, number);
	char digest[2 * PROVCAP_DIGEST_SIZE + 1] = "";
	struct provcap_segment segment;
	struct provcap_batch batch;

	if (provcap_segment_open(&segment, path, NULL)) {
		while (provcap_segment_next(&segment, &batch))
			sodium_bin2hex(digest, sizeof(digest),
				       batch.header.digest,
				       sizeof(batch.header.digest));
	}
	provcap_segment_close(&segment);
	return new_expiry(folder, &(struct removal){ number, size,
						     segment.header.created,
						     cause, digest });
}

/* Add an expiry for each tombstone whose segment is gone. */
static void add_tombstones(GPtrArray *plan, const char *folder)
{
	g_autoptr(GRegex) pattern =
		g_regex_new(TOMBSTONE_PATTERN, G_REGEX_RAW, 0, NULL);
	g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		g_autoptr(GMatchInfo) match = NULL;
		g_auto(GStrv) parts = NULL;
		struct provcap_expiry *expiry;

		if (!g_regex_match(pattern, name, 0, &match))
			continue;
		parts = g_match_info_fetch_all(match);
		expiry = new_expiry(
			folder,
			&(struct removal){ g_ascii_strtoull(parts[1], NULL, 10),
					   g_ascii_strtoull(parts[2], NULL, 10),
					   g_ascii_strtoull(parts[3], NULL, 10),
					   parts[4], parts[5] });
		/* A tombstone alone never makes us remove a segment. */
		if (access(expiry->path, F_OK) == 0)
			free_expiry(expiry);
		else
			g_ptr_array_add(plan, expiry);
	}
}

static int compare_expiries(const void *first, const void *second)
{
	const struct provcap_expiry *const *a = first, *const *b = second;

	return strcmp((*a)->path, (*b)->path);
}

/*
 * Returns a struct provcap_expiry for each segment before @current that must be
 * removed and for each tombstone, oldest first. The size limit is applied as if
 * @current were already full, and had overshot by one batch. @ages is NULL if
 * there is no limit of age.
 */
GPtrArray *provcap_retention_plan(const char *folder,
				  const struct provcap_limits *limits,
				  struct provcap_ages *ages, u64 current,
				  GError **error)
{
	g_autoptr(GArray) numbers = provcap_segment_list(folder, error);
	u64 total = segment_size(limits) + provcap_limits_batch_size(limits);
	const char *cause = NULL;
	GPtrArray *plan;

	if (!numbers)
		return NULL;
	plan = g_ptr_array_new_with_free_func(free_expiry);
	if (ages)
		provcap_ages_update(ages, current);
	/* Once a segment has expired, so have all older ones. */
	for (guint i = numbers->len; i--;) {
		u64 number = g_array_index(numbers, u64, i);
		g_autofree char *path = provcap_segment_path(folder, number);
		struct stat status;

		if (number >= current || lstat(path, &status) != 0)
			continue;
		total += status.st_size;
		if (!cause && limits->size && total > limits->size)
			cause = "max-size";
		if (!cause && ages &&
		    provcap_ages_get(ages, number) / G_USEC_PER_SEC >=
			    limits->age)
			cause = "max-age";
		if (cause)
			g_ptr_array_add(plan, expire(folder, number,
						     status.st_size, cause));
	}
	add_tombstones(plan, folder);
	g_ptr_array_sort(plan, compare_expiries);
	return plan;
}

/*
 * Remove a segment before its record is written, and leave its tombstone. Returns
 * whether there was a segment to remove.
 */
bool provcap_expiry_remove_early(const struct provcap_expiry *expiry)
{
	int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	int fd = open(expiry->tombstone, flags, 0640);
	bool removed = unlink(expiry->path) == 0;

	/* The filesystem may have had no room even for an empty file. */
	if (fd < 0)
		fd = open(expiry->tombstone, flags, 0640);
	if (fd >= 0)
		close(fd);
	return removed;
}
