// SPDX-License-Identifier: GPL-2.0
/*
 * Appends the recorder's batches to the journal. It waits when the disk is
 * full, starts new segments, and removes those that retention has expired.
 */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "append.h"

#define RETRY_MS 1000
#define RETENTION_PERIOD (10LL * G_USEC_PER_SEC)

typedef bool writer_step(struct provcap_writer *writer, GError **error);

static void wait_before_retry(struct provcap_recorder *recorder)
{
	struct provcap_recorder_owner *owner = recorder->owner;
	struct pollfd source = { .fd = owner->fd, .events = POLLIN };

	owner->alive(owner);
	if (poll(&source, 1, RETRY_MS) == 1 && owner->attend(owner))
		recorder->must_end = true;
}

/*
 * Run @step, and repeat it for as long as it fails because the disk is full.
 * Meanwhile the ring fills up, and the module counts the records that it drops.
 */
static bool retry_while_full(struct provcap_recorder *recorder,
			     writer_step *step, GError **error)
{
	for (bool stalled = false;; stalled = true) {
		g_autoptr(GError) failure = NULL;
		g_autofree char *message = NULL;

		if (step(recorder->writer, &failure)) {
			if (stalled)
				recorder->owner->warn("there is room again");
			return true;
		}
		if (!g_error_matches(failure, PROVCAP_ERROR,
				     PROVCAP_ERROR_FULL) ||
		    recorder->must_end) {
			g_propagate_error(error, g_steal_pointer(&failure));
			return false;
		}
		message = g_strconcat(failure->message, "; waiting for room",
				      NULL);
		if (!stalled)
			recorder->owner->warn(message);
		if (!provcap_device_report_stall(recorder->device, error))
			return false;
		wait_before_retry(recorder);
	}
}

/*
 * Give the annotation @record its sequence number, and add it to the current
 * batch. The caller has checked that the batch has room.
 */
void provcap_append_annotation(struct provcap_recorder *recorder,
			       struct provcap_record *record)
{
	record->seq = ++recorder->added;
	provcap_writer_keep(recorder->writer, record);
}

/*
 * Remove the segments that exceed the limits. Each is unlinked only after the
 * sensor.retention record of its removal has been synced to disk.
 */
static bool remove_expired(struct provcap_recorder *recorder, GError **error)
{
	g_autoptr(GPtrArray) plan = provcap_retention_plan(
		recorder->folder, &recorder->limits,
		provcap_writer_extent(recorder->writer)->number, error);

	for (guint i = 0; plan && i < plan->len; i++) {
		struct provcap_expiry *expiry = plan->pdata[i];

		provcap_append_annotation(recorder, expiry->record);
		if (!retry_while_full(recorder, provcap_writer_sync, error))
			return false;
		if (unlink(expiry->path) != 0 && errno != ENOENT)
			return provcap_fail(error, "cannot remove %s: %m",
					    expiry->path);
	}
	recorder->retention_due =
		recorder->limits.age ?
			g_get_monotonic_time() +
				MIN(RETENTION_PERIOD,
				    (gint64)recorder->limits.age *
					    G_USEC_PER_SEC / 8) :
			G_MAXINT64;
	return plan;
}

/*
 * Write and sync the last batch of the segment, waiting for space if need be.
 */
bool provcap_append_end_segment(struct provcap_recorder *recorder,
				GError **error)
{
	return retry_while_full(recorder, provcap_writer_end_segment, error);
}

/*
 * End the segment, and arrange for program hashes, containers and running
 * processes to be described again in the next. Each segment must be usable
 * after the earlier ones have been removed.
 */
static bool rotate(struct provcap_recorder *recorder, GError **error)
{
	provcap_hasher_forget(recorder->hasher);
	provcap_watcher_free(recorder->watcher);
	recorder->watcher = provcap_watcher_new();
	/*
	 * Do not start again if the segment filled up while the processes were
	 * being described. If their description is larger than a segment, that
	 * would never end.
	 */
	recorder->must_restate |= !recorder->restating;
	recorder->retention_due = 0;
	return provcap_append_end_segment(recorder, error);
}

/*
 * Write the current batch, apply the limits, and then tell the module how far
 * the ring has been read. The ring is freed only after the write, so nothing is
 * lost if the recorder is killed in between.
 */
bool provcap_append_flush(struct provcap_recorder *recorder, GError **error)
{
	const struct provcap_limits *limits = &recorder->limits;
	g_autofree char *warning = NULL;

	if (!retry_while_full(recorder, provcap_writer_flush, error))
		return false;
	if (provcap_limits_end_segment(
		    limits, provcap_writer_extent(recorder->writer)) &&
	    !rotate(recorder, error))
		return false;
	if ((limits->size || limits->age) &&
	    g_get_monotonic_time() >= recorder->retention_due &&
	    !remove_expired(recorder, error))
		return false;
	warning = provcap_writer_take_warning(recorder->writer);
	if (warning)
		recorder->owner->warn(warning);
	recorder->owner->alive(recorder->owner);
	return provcap_device_advance(recorder->device, error);
}
