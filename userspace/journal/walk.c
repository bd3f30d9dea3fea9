// SPDX-License-Identifier: GPL-2.0
/*
 * Iterates over the batches of all segments of a journal, even while a recorder
 * appends to it and removes old segments.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "walk.h"

/*
 * Copying a journal causes records, which a running recorder writes at once. So a
 * copy of a live segment is made within about this long of its last record.
 */
#define LIVE_COPY_DELAY (3 * NSEC_PER_SEC)

bool provcap_journal_check_folder(const char *folder, GError **error)
{
	if (g_file_test(folder, G_FILE_TEST_IS_REGULAR))
		return provcap_fail(
			error,
			"%s is a file, and a journal is a folder: give the folder that was given to 'provcap record -o'",
			folder);
	if (access(folder, R_OK | X_OK) == 0)
		return true;
	if (errno == ENOENT)
		return provcap_fail(
			error,
			"there is no journal at %s: check the path, or make one with 'provcap record -o DIR'",
			folder);
	return provcap_fail(
		error,
		"cannot read the journal %s (%m): run as root or in the provcap group, or read a copy",
		folder);
}

/*
 * Prepare to walk the journal in @folder from segment @first_number, or from
 * the oldest if that is zero.
 */
bool provcap_walk_start(struct provcap_walk *walk, const char *folder,
			u64 first_number, GError **error)
{
	*walk = (struct provcap_walk){
		.folder = g_strdup(folder),
		.number = first_number ? first_number - 1 : 0,
		.numbers = g_array_new(FALSE, FALSE, sizeof(u64)),
	};
	return provcap_journal_check_folder(folder, error);
}

void provcap_walk_finish(struct provcap_walk *walk)
{
	provcap_segment_close(&walk->segment);
	g_clear_pointer(&walk->numbers, g_array_unref);
	g_clear_pointer(&walk->path, g_free);
	g_clear_pointer(&walk->folder, g_free);
}

/* The number of the segment after this one in the last listing, or zero. */
static u64 successor(struct provcap_walk *walk)
{
	for (; walk->next < walk->numbers->len; walk->next++) {
		if (g_array_index(walk->numbers, u64, walk->next) >
		    walk->number)
			return g_array_index(walk->numbers, u64, walk->next);
	}
	return 0;
}

static bool list_again(struct provcap_walk *walk, GError **error)
{
	GArray *numbers = provcap_segment_list(walk->folder, error);

	if (!numbers)
		return false;
	g_array_unref(walk->numbers);
	walk->numbers = numbers;
	walk->next = 0;
	return true;
}

static void note_missing(struct provcap_walk *walk)
{
	if (walk->last_opened && walk->number > walk->last_opened + 1) {
		walk->first_missing = walk->first_missing ?:
							    walk->last_opened + 1;
		walk->last_missing = walk->number - 1;
	}
	walk->last_opened = walk->number;
}

/*
 * Open the next segment. It is no error if retention has removed it since it
 * was listed.
 */
static bool enter_successor(struct provcap_walk *walk, GError **error)
{
	GError *failure = NULL;

	provcap_segment_close(&walk->segment);
	g_free(walk->path);
	walk->number = successor(walk);
	walk->path = provcap_segment_path(walk->folder, walk->number);
	walk->closed = walk->finished = false;
	if (walk->wanted && !walk->wanted(walk->context, walk->number)) {
		note_missing(walk);
		walk->finished = walk->has_skipped = true;
		return true;
	}
	if (provcap_segment_open(&walk->segment, walk->path, &failure)) {
		note_missing(walk);
		return true;
	}
	if (!g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT)) {
		g_propagate_error(error, failure);
		return false;
	}
	g_error_free(failure);
	walk->finished = true;
	return true;
}

static enum provcap_walk_step next_batch(struct provcap_walk *walk)
{
	walk->from = walk->segment.offset;
	if (!provcap_segment_next(&walk->segment, &walk->batch))
		return PROVCAP_WALK_END;
	walk->closed = walk->batch.header.flags & PROVCAP_BATCH_LAST;
	/* The header was not yet written when the segment was opened. */
	if (!walk->from && !walk->segment.damaged)
		walk->from = walk->segment.header.header_size;
	walk->to = walk->batch.offset;
	walk->batch_pending = walk->from != walk->to ||
			      (!walk->from && walk->segment.damaged);
	return walk->batch_pending ? PROVCAP_WALK_DAMAGE : PROVCAP_WALK_BATCH;
}

/*
 * Take the next step within the current segment. At its end, check that no
 * writer holds the lock, and then read once more. In the other order, a
 * recorder could write its last batch and exit between the read and the check,
 * and the segment would seem to have ended uncleanly.
 */
static enum provcap_walk_step next_in_segment(struct provcap_walk *walk)
{
	enum provcap_walk_step step = next_batch(walk);

	if (step != PROVCAP_WALK_END ||
	    (!walk->closed && provcap_segment_is_claimed(&walk->segment)))
		return step;
	step = next_batch(walk);
	if (step != PROVCAP_WALK_END)
		return step;
	walk->to = walk->segment.size;
	/*
	 * An empty segment may be one that a writer has just created and not
	 * yet locked.
	 */
	walk->finished = walk->to || successor(walk);
	if (!walk->closed && walk->finished)
		return PROVCAP_WALK_UNCLEAN;
	return walk->from < walk->to ? PROVCAP_WALK_DAMAGE : PROVCAP_WALK_END;
}

/* Advance to the next batch, or to the next problem before it. */
enum provcap_walk_step provcap_walk_next(struct provcap_walk *walk,
					 GError **error)
{
	if (walk->batch_pending) {
		walk->batch_pending = false;
		return PROVCAP_WALK_BATCH;
	}
	for (;;) {
		enum provcap_walk_step step = walk->path && !walk->finished ?
						      next_in_segment(walk) :
						      PROVCAP_WALK_END;

		if (step != PROVCAP_WALK_END)
			return step;
		if (successor(walk)) {
			if (!enter_successor(walk, error))
				return PROVCAP_WALK_FAILED;
			continue;
		}
		/*
		 * While a writer has this segment, there can be no newer one.
		 */
		if (walk->path && !walk->finished && walk->segment.size)
			return PROVCAP_WALK_END;
		if (!list_again(walk, error))
			return PROVCAP_WALK_FAILED;
		if (!successor(walk))
			return PROVCAP_WALK_END;
	}
}

/*
 * Read the batch at @offset of the first segment. Call this instead of the
 * first provcap_walk_next().
 */
bool provcap_walk_seek(struct provcap_walk *walk, u64 offset)
{
	if (!list_again(walk, NULL) || !successor(walk) ||
	    !enter_successor(walk, NULL) || walk->finished ||
	    offset > walk->segment.size)
		return false;
	/*
	 * If the header is damaged, learn the segment's id from its first
	 * batch.
	 */
	if (walk->segment.damaged &&
	    !provcap_segment_next(&walk->segment, &walk->batch))
		return false;
	walk->segment.offset = offset;
	walk->segment.run = (struct provcap_run_end){ 0 };
	return next_batch(walk) == PROVCAP_WALK_BATCH;
}

/* When the segment's file was made, in nanoseconds since 1970, or -1 if unknown. */
static s64 birth_of(const struct provcap_segment *segment)
{
	struct statx status;

	if (statx(segment->fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) != 0 ||
	    !(status.stx_mask & STATX_BTIME))
		return -1;
	return (s64)(status.stx_btime.tv_sec * NSEC_PER_SEC +
		     status.stx_btime.tv_nsec);
}

/*
 * After PROVCAP_WALK_UNCLEAN, returns a line for the user, which the caller frees.
 * @last_time is that of the last record that was read.
 *
 * A copy of a segment that is being written has the same bytes as one whose
 * recorder was killed. So this claims a kill only if a later segment follows, or
 * if the file is the recorder's own, which was made before its header.
 */
char *provcap_walk_explain_end(struct provcap_walk *walk, u64 last_time)
{
	s64 birth = birth_of(&walk->segment);
	const char *text =
		"has no last batch: either it is a copy that was made during recording, or the recording ended uncleanly";

	if (successor(walk) ||
	    (birth >= 0 && (u64)birth <= walk->segment.header.created))
		text = "ended uncleanly, as by a kill or a power cut";
	else if (birth >= 0 &&
		 MAX((u64)birth, last_time) - MIN((u64)birth, last_time) <=
			 LIVE_COPY_DELAY)
		text = "is a copy that was made as its last records were written, so the original may have later ones";
	return g_strdup_printf("%s %s; it is whole up to byte %llu", walk->path,
			       text, walk->from);
}
