/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares retention, which keeps a journal within a size and an age by
 * removing its oldest segments.
 */
#ifndef PROVCAP_RETENTION_H
#define PROVCAP_RETENTION_H

#include "ages.h"
#include "journal/writer.h"

#define PROVCAP_MAX_SIZE_MIN (64 * 1024ULL)

/* Zero is no limit. */
struct provcap_limits {
	u64 size; /* bytes */
	u64 age; /* seconds */
};

size_t provcap_limits_batch_size(const struct provcap_limits *limits);
bool provcap_limits_end_segment(const struct provcap_limits *limits,
				const struct provcap_writer_extent *extent);

/* A segment that is to be removed, or whose removal has yet to be recorded. */
struct provcap_expiry {
	char *path;
	char *tombstone; /* the path that its tombstone has, or would have */
	struct provcap_record *record; /* the sensor.retention to write first */
};

GPtrArray *provcap_retention_plan(const char *folder,
				  const struct provcap_limits *limits,
				  struct provcap_ages *ages, u64 current,
				  GError **error);
bool provcap_expiry_remove_early(const struct provcap_expiry *expiry);

#endif
