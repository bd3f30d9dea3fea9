/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One file of a journal: a header, then batches of compressed records, each of
 * which can be checked and read alone. docs/journal.md specifies the format.
 */
#ifndef PROVCAP_SEGMENT_H
#define PROVCAP_SEGMENT_H

#include "lib/entry.h"
#include "lib/error.h"

#define PROVCAP_SEGMENT_MAGIC "PROVCAP\n"
#define PROVCAP_SEGMENT_VERSION 1
#define PROVCAP_BATCH_MAGIC "\x89PCB"
#define PROVCAP_BATCH_ZSTD 1
#define PROVCAP_BATCH_MAX (1 << 20) /* bytes of records */
#define PROVCAP_DIGEST_SIZE 16

/* Both headers may grow. The digest of each covers all that follows it. */
struct provcap_segment_header {
	char magic[8];
	__u32 version;
	__u32 header_size;
	__u8 digest[PROVCAP_DIGEST_SIZE];
	__u64 created;
	struct provcap_origin origin;
};

struct provcap_batch_header {
	char magic[4];
	/* Keyed by the segment's, so a record's bytes cannot pass for a batch. */
	__u8 digest[PROVCAP_DIGEST_SIZE];
	__u16 header_size;
	__u16 encoding;
	__u32 stored_size;
	__u32 records_size;
	__u64 first_seq;
	__u64 next_seq;
};

struct provcap_segment {
	struct provcap_segment_header header;
	bool damaged; /* the header is, so nothing can be read */
	GMappedFile *file;
	size_t offset;
};

struct provcap_batch {
	struct provcap_batch_header header;
	const void *stored;
	size_t offset;
};

GPtrArray *provcap_segment_list(const char *folder, GError **error);
char *provcap_segment_next_path(const char *folder, const GPtrArray *paths);

void provcap_segment_digest(u8 *digest, const void *header, size_t size);
void provcap_batch_digest(u8 *digest, const void *batch, size_t size,
			  const struct provcap_segment_header *segment);

bool provcap_segment_open(struct provcap_segment *segment, const char *path,
			  GError **error);
bool provcap_segment_next(struct provcap_segment *segment,
			  struct provcap_batch *batch);
bool provcap_segment_ends_damaged(const struct provcap_segment *segment);
void provcap_segment_close(struct provcap_segment *segment);

#endif
