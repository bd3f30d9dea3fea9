/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the reader of a journal's records. Nothing in a journal is trusted.
 */
#ifndef PROVCAP_JOURNAL_H
#define PROVCAP_JOURNAL_H

#include "segment.h"

/* Where the next record is, and which sequence number it should have. */
struct provcap_journal_position {
	u64 segment; /* its number; zero is the start of the journal */
	u64 batch; /* its offset in the segment, or that of the first batch of its run */
	u8 digest[PROVCAP_DIGEST_SIZE]; /* of that batch */
	u64 offset; /* among the records of the batch, or of the run */
	u64 load_id;
	u64 next_seq; /* in that load */
};

static inline bool
provcap_position_is_after(const struct provcap_journal_position *position,
			  const struct provcap_journal_position *other)
{
	return (COMPARE(position->segment, other->segment)     ?:
			COMPARE(position->batch, other->batch) ?:
			COMPARE(position->offset, other->offset)) > 0;
}

/*
 * Receives a warning for the user. If @damage is true, some records at this
 * point in the journal cannot be read.
 */
typedef void provcap_journal_warn(void *context, const char *message,
				  bool damage);

struct provcap_journal_listener {
	provcap_journal_warn *warn;
	void *context;
};

struct provcap_journal;

struct provcap_journal *provcap_journal_open(const char *folder,
					     provcap_journal_warn *warn,
					     void *context, GError **error);
void provcap_journal_close(struct provcap_journal *journal);

/* Returns the listener that @listener replaces. */
struct provcap_journal_listener
provcap_journal_listen(struct provcap_journal *journal,
		       struct provcap_journal_listener listener);
void provcap_journal_choose(struct provcap_journal *journal,
			    provcap_segment_choice *wanted, void *context);
const struct provcap_entry *
provcap_journal_next(struct provcap_journal *journal, GError **error);
bool provcap_journal_has_records(const struct provcap_journal *journal,
				 GError **error);

const struct provcap_journal_position *
provcap_journal_tell(const struct provcap_journal *journal);
bool provcap_journal_resume(struct provcap_journal *journal,
			    const struct provcap_journal_position *position);
void provcap_journal_rewind(struct provcap_journal *journal, u64 segment);
double provcap_journal_progress(const struct provcap_journal *journal);

#endif
