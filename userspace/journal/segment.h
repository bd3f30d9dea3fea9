/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Defines the format of a segment, which is one file of a journal. It has a
 * header and then batches of compressed records. A batch can be checked and read
 * alone, unless it is a short one, which continues the batch before it.
 * docs/journal.md specifies the format.
 */
#ifndef PROVCAP_SEGMENT_H
#define PROVCAP_SEGMENT_H

#include <zstd.h>

#include "delta.h"
#include "records/entry.h"
#include "util/error.h"

#define PROVCAP_SEGMENT_MAGIC "PROVCAP\n"
#define PROVCAP_SEGMENT_VERSION 2
#define PROVCAP_SEGMENT_ID_SIZE 16
#define PROVCAP_BATCH_MAGIC "\x89PCB"
#define PROVCAP_BATCH_MAX (1 << 20) /* bytes of records */
#define PROVCAP_DELTA_MAX PROVCAP_DELTA_BOUND(PROVCAP_BATCH_MAX)
#define PROVCAP_TIMES_MAX PROVCAP_TIMES_BOUND(PROVCAP_BATCH_MAX)
#define PROVCAP_STORED_MAX                        \
	(PROVCAP_PACKED_MAX + PROVCAP_TIMES_MAX + \
	 ZSTD_COMPRESSBOUND(PROVCAP_DELTA_MAX))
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
	/*
	 * Format 1 ends here. These are the least and the greatest time in the segment before this
	 * one. They are zero if they are not known, or if that segment reports a loss.
	 */
	__u64 previous_earliest;
	__u64 previous_latest;
};

#define PROVCAP_FORMAT_1_HEADER \
	offsetof(struct provcap_segment_header, previous_earliest)

/* The recorder no longer writes the first two. */
#define PROVCAP_ENCODING_FIRST_DELTA 1
#define PROVCAP_ENCODING_FIRST_RUN 2
#define PROVCAP_ENCODING_DELTA 3
/* The same, in a stream that short batches may continue. Together they are called a run. */
#define PROVCAP_ENCODING_RUN 4

static inline bool provcap_encoding_is_run(u16 encoding)
{
	return encoding == PROVCAP_ENCODING_RUN ||
	       encoding == PROVCAP_ENCODING_FIRST_RUN;
}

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

#define PROVCAP_SHORT_SEALED 0x8a
#define PROVCAP_SHORT_UNSEALED 0x8b

/*
 * A quiet host makes a batch of every few records, and a whole header would be larger than they
 * are. A short header has only what does not follow from the batch before it.
 */
struct provcap_short_header {
	__u8 marker;
	__u8 check[5]; /* the start of its digest */
	__u16 stored_size;
	__u16 records_size;
	__u16 seq_count; /* what it adds to the run's next_seq */
	__u8 seal[PROVCAP_SEAL_SIZE]; /* left out if it is not sealed */
};

/* What a short batch follows from. */
struct provcap_run_end {
	struct provcap_batch_header last;
	u64 next_seq; /* the latest in the run that is not zero */
};

struct provcap_segment {
	struct provcap_segment_header header;
	bool damaged; /* the header is damaged, and cannot be relied on */
	int fd;
	u64 size; /* when it was last looked at */
	u64 offset; /* where the last intact batch ends */
	u64 wasted; /* bytes hashed for batches that proved invalid */
	char *buffer;
	struct provcap_run_end run; /* up to @offset */
};

struct provcap_batch {
	struct provcap_batch_header header;
	const void *stored; /* lasts until the next batch is read */
	u64 offset;
	bool is_short; /* @header is then the whole one that it stands for */
};

/* Says whether the segment @number is to be read. */
typedef bool provcap_segment_choice(void *context, u64 number);

GArray *provcap_segment_list(const char *folder, GError **error);
char *provcap_segment_path(const char *folder, u64 number);

void provcap_segment_digest(u8 *id, const void *header, size_t size);
void provcap_batch_digest(u8 *digest, const void *batch, size_t size);

void provcap_run_extend(struct provcap_run_end *run,
			const struct provcap_batch_header *header,
			bool is_short);

static inline size_t provcap_short_header_size(u8 marker)
{
	return sizeof(struct provcap_short_header) -
	       (marker == PROVCAP_SHORT_SEALED ? 0 : PROVCAP_SEAL_SIZE);
}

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
