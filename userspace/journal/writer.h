/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the writer, which seals batches of records and appends them to a
 * journal. Each writer starts a segment of its own.
 */
#ifndef PROVCAP_WRITER_H
#define PROVCAP_WRITER_H

#include "records/entry.h"
#include "util/error.h"

struct provcap_writer;

/* A batch is full at @batch_size bytes of records. */
struct provcap_writer *provcap_writer_open(const char *folder,
					   const struct provcap_origin *origin,
					   size_t batch_size, GError **error);
void provcap_writer_close(struct provcap_writer *writer);

u64 provcap_writer_resume_seq(const struct provcap_writer *writer);
char *provcap_writer_take_warning(struct provcap_writer *writer);

struct provcap_record *provcap_writer_room(struct provcap_writer *writer);
void provcap_writer_keep(struct provcap_writer *writer,
			 const struct provcap_record *record);

/* After PROVCAP_ERROR_FULL nothing is lost, and the same call can be repeated. */
bool provcap_writer_flush(struct provcap_writer *writer, GError **error);
bool provcap_writer_sync(struct provcap_writer *writer, GError **error);
bool provcap_writer_end_segment(struct provcap_writer *writer, GError **error);

/* What someone else has removed, moved or replaced, of what the writer has open. */
enum provcap_displacement {
	PROVCAP_DISPLACED_NOTHING,
	PROVCAP_DISPLACED_KEY_STATE,
	PROVCAP_DISPLACED_RECORDS, /* the segment or the whole folder */
};

enum provcap_displacement
provcap_writer_displacement(const struct provcap_writer *writer);
void provcap_writer_abandon_files(struct provcap_writer *writer);

/* The segment that is being written, or would be by the next flush. */
struct provcap_writer_extent {
	u64 number;
	u64 size;
	gint64 started; /* by g_get_monotonic_time(), once it has a size */
};

const struct provcap_writer_extent *
provcap_writer_extent(const struct provcap_writer *writer);

#endif
