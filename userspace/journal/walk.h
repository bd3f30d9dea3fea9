/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the iterator over a journal's batches, which also reports the damage
 * and unclean ends between them.
 */
#ifndef PROVCAP_WALK_H
#define PROVCAP_WALK_H

#include "segment.h"

enum provcap_walk_step {
	PROVCAP_WALK_FAILED,
	/*
	 * There is nothing more for now. A later step finds what has been
	 * written since.
	 */
	PROVCAP_WALK_END,
	PROVCAP_WALK_BATCH,
	/* The bytes from @from to @to are not what a recorder wrote. */
	PROVCAP_WALK_DAMAGE,
	/*
	 * The segment ends without a batch that is flagged as its last. Any
	 * bytes from @from to @to are an incomplete write.
	 */
	PROVCAP_WALK_UNCLEAN,
};

struct provcap_walk {
	char *folder;
	u64 number; /* of @segment */
	char *path; /* of @segment, or NULL before the first */
	struct provcap_segment segment;
	struct provcap_batch batch;
	u64 from;
	u64 to;
	/*
	 * The first and last numbers of segments that were passed over because they
	 * are gone, or zeros. Those before the first that was read do not count.
	 * The caller may reset these.
	 */
	u64 first_missing;
	u64 last_missing;
	/* If the caller sets this, other segments are passed over, and @has_skipped is set. */
	provcap_segment_choice *wanted;
	void *context;
	bool has_skipped;
	/* Private. */
	u64 last_opened; /* the number of a segment, or zero */
	GArray *numbers;
	guint next;
	bool batch_pending; /* @batch follows the damage just reported */
	bool closed; /* the last batch has been seen */
	bool finished; /* the end of @segment has been reported */
};

bool provcap_journal_check_folder(const char *folder, GError **error);

/* Call provcap_walk_finish() whether or not this succeeds. */
bool provcap_walk_start(struct provcap_walk *walk, const char *folder,
			u64 first_number, GError **error);
enum provcap_walk_step provcap_walk_next(struct provcap_walk *walk,
					 GError **error);
bool provcap_walk_seek(struct provcap_walk *walk, u64 offset);
char *provcap_walk_explain_end(struct provcap_walk *walk, u64 last_time);
void provcap_walk_finish(struct provcap_walk *walk);

#endif
