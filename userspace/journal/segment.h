/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Defines the format of a segment, which is one file of a journal. It has a
 * header and then batches of compressed records, each of which can be checked
 * and read alone. docs/journal.md specifies the format.
 */
#ifndef PROVCAP_SEGMENT_H
#define PROVCAP_SEGMENT_H

#include <zstd.h>

#include "delta.h"
#include "records/entry.h"
#include "util/error.h"

#define PROVCAP_SEGMENT_MAGIC "PROVCAP\n"
#define PROVCAP_SEGMENT_VERSION 1
#define PROVCAP_SEGMENT_ID_SIZE 16
#define PROVCAP_BATCH_MAGIC "\x89PCB"
#define PROVCAP_BATCH_MAX (1 << 20) /* bytes of records */
#define PROVCAP_DELTA_MAX PROVCAP_DELTA_BOUND(PROVCAP_BATCH_MAX)
#define PROVCAP_STORED_MAX ZSTD_COMPRESSBOUND(PROVCAP_DELTA_MAX)
#define PROVCAP_DIGEST_SIZE 32
#define PROVCAP_SEAL_SIZE 20

/* Both headers may grow. The digest in each covers all that follows it. */
struct provcap_segment_header {
	char magic[8];
	__u32 version;
	__u32 header_size;
	__u8 id[PROVCAP_SEGMENT_ID_SIZE]; /* its digest */
	__u64 created;
	__u64 number;
	struct provcap_origin origin;
};

#define PROVCAP_BATCH_FIRST (1U << 0) /* of its segment */
#define PROVCAP_BATCH_LAST (1U << 1)
/* Release 1 set bit 2 in some batches. Readers ignore it; never reuse it. */

struct provcap_batch_header {
	char magic[4];
	__u8 seal[PROVCAP_SEAL_SIZE];
	__u8 digest[PROVCAP_DIGEST_SIZE];
	__u16 header_size;
	__u16 encoding;
	__u32 flags;
	__u32 stored_size;
	__u32 records_size;
	__u64 next_seq;
	__u64 serial; /* of the key that sealed it, or zero */
	/*
	 * The segment's id. Unprivileged users cannot learn it, so they cannot
	 * plant bytes in a record that would pass for a batch.
	 */
	__u8 segment[PROVCAP_SEGMENT_ID_SIZE];
	__u8 previous[PROVCAP_DIGEST_SIZE];
};

struct provcap_segment {
	struct provcap_segment_header header;
	bool damaged; /* the header is damaged, and cannot be relied on */
	int fd;
	u64 size; /* when it was last looked at */
	u64 offset; /* where the last intact batch ends */
	u64 wasted; /* bytes hashed for batches that proved invalid */
	char *buffer;
};

struct provcap_batch {
	struct provcap_batch_header header;
	const void *stored; /* lasts until the next batch is read */
	u64 offset;
};

GArray *provcap_segment_list(const char *folder, GError **error);
char *provcap_segment_path(const char *folder, u64 number);

void provcap_segment_digest(u8 *id, const void *header, size_t size);
void provcap_batch_digest(u8 *digest, const void *batch, size_t size);

/* Call provcap_segment_close() whether or not this succeeds. */
bool provcap_segment_open(struct provcap_segment *segment, const char *path,
			  GError **error);
bool provcap_segment_next(struct provcap_segment *segment,
			  struct provcap_batch *batch);
bool provcap_segment_ends_damaged(const struct provcap_segment *segment);
void provcap_segment_close(struct provcap_segment *segment);

void provcap_segment_claim(int fd);
bool provcap_segment_is_claimed(const struct provcap_segment *segment);

#endif
