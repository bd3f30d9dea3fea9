// SPDX-License-Identifier: GPL-2.0
/*
 * Appends the recorder's batches to the journal. It waits when the disk is
 * full, starts new segments, removes those that retention has expired, and
 * carries on in new files if someone takes the journal away.
 */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "append.h"
#include "common/status.h"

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
 * Arrange for program hashes, users, containers and running processes to be described
 * again. Each segment must be usable after the earlier ones have been removed.
 */
static void describe_anew(struct provcap_recorder *recorder)
{
	provcap_hasher_forget(recorder->hasher);
	provcap_users_forget(recorder->users);
	provcap_watcher_free(recorder->watcher);
	recorder->watcher = provcap_watcher_new();
	/*
	 * Do not start again if the segment filled up while the processes were
	 * being described. If their description is larger than a segment, that
	 * would never end.
	 */
	recorder->must_restate |= !recorder->restating;
	recorder->retention_due = 0;
}

/* If the journal's files are no longer where they were made, start new ones. */
static void follow_folder(struct provcap_recorder *recorder)
{
	g_autofree char *message = NULL;
	bool lost;

	if (!provcap_writer_displacement(recorder->writer))
		return;
	/* Let an "rm -r", or an "mv" and a "mkdir", finish undisturbed. */
	wait_before_retry(recorder);
	lost = provcap_writer_displacement(recorder->writer) ==
	       PROVCAP_DISPLACED_RECORDS;
	provcap_writer_abandon_files(recorder->writer);
	describe_anew(recorder);
	message = g_strdup_printf(
		lost ? "warning: %s or its newest segment was removed, moved or replaced; recording goes on there in new files, and earlier records are missing" :
		       "warning: the key state of %s was removed or replaced; recording goes on in a new segment",
		recorder->folder);
	recorder->owner->warn(message);
	if (!lost)
		return;
	recorder->must_restate = true;
	recorder->journal_losses++;
	/* An older module refuses this, which is no reason to stop recording. */
	provcap_device_report_lost_journal(recorder->device, NULL);
}

static GPtrArray *plan_retention(struct provcap_recorder *recorder,
				 GError **error)
{
	return provcap_retention_plan(
		recorder->folder, &recorder->limits, recorder->ages,
		provcap_writer_extent(recorder->writer)->number, error);
}

/*
 * Remove the segments that exceed the limits, although there is no room yet to
 * record that. Returns whether there were any.
 */
static bool make_room(struct provcap_recorder *recorder)
{
	g_autoptr(GPtrArray) plan = plan_retention(recorder, NULL);
	bool made = false;

	for (guint i = 0; plan && i < plan->len; i++)
		made |= provcap_expiry_remove_early(plan->pdata[i]);
	recorder->removed_early |= made;
	return made;
}

static u64 count_ring_drops(struct provcap_recorder *recorder)
{
	struct provcap_status status;

	provcap_device_status(recorder->device, &status, NULL);
	return provcap_status_drops(&status, PROVCAP_RING_CAUSES);
}

/*
 * Run @step, and repeat it for as long as it fails because the disk is full.
 * Meanwhile the ring fills up, and the module counts the records that it drops.
 */
static bool retry_while_full(struct provcap_recorder *recorder,
			     writer_step *step, GError **error)
{
	bool stalled = false;
	u64 drops_before = 0;

	for (;;) {
		g_autoptr(GError) failure = NULL;
		g_autofree char *message = NULL;

		follow_folder(recorder);
		if (step(recorder->writer, &failure))
			break;
		if (g_error_matches(failure, PROVCAP_ERROR,
				    PROVCAP_ERROR_FULL) &&
		    make_room(recorder))
			continue;
		if (!g_error_matches(failure, PROVCAP_ERROR,
				     PROVCAP_ERROR_FULL) ||
		    recorder->must_end) {
			g_propagate_error(error, g_steal_pointer(&failure));
			return false;
		}
		if (!stalled) {
			message = g_strconcat(failure->message,
					      "; waiting for room", NULL);
			recorder->owner->warn(message);
			drops_before = count_ring_drops(recorder);
			stalled = true;
		}
		if (!provcap_device_report_stall(recorder->device, error))
			return false;
		wait_before_retry(recorder);
	}
	if (stalled) {
		recorder->owner->warn("there is room again");
		recorder->dropped_while_full +=
			count_ring_drops(recorder) - drops_before;
	}
	return true;
}

/*
 * Give the annotation @record its sequence number, and add it to the current
 * batch. The caller has checked that the batch has room.
 */
void provcap_append_annotation(struct provcap_recorder *recorder,
			       struct provcap_record *record)
{
	record->seq = ++recorder->annotations;
	provcap_writer_keep(recorder->writer, record);
}

/*
 * Remove the segments that exceed the limits. Each is unlinked only after the
 * sensor.retention record of its removal has been synced to disk.
 */
static bool remove_expired(struct provcap_recorder *recorder, GError **error)
{
	g_autoptr(GError) failure = NULL;
	g_autoptr(GPtrArray) plan = plan_retention(recorder, &failure);

	/* If the folder has just been removed, the next flush deals with that. */
	if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
		return true;
	if (!plan) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	recorder->removed_early = false;
	for (guint i = 0; i < plan->len; i++) {
		struct provcap_expiry *expiry = plan->pdata[i];

		provcap_append_annotation(recorder, expiry->record);
		if (!retry_while_full(recorder, provcap_writer_sync, error))
			return false;
		if (unlink(expiry->path) != 0 && errno != ENOENT)
			return provcap_fail(error, "cannot remove %s: %m",
					    expiry->path);
		unlink(expiry->tombstone);
	}
	recorder->retention_due =
		recorder->limits.age ?
			g_get_monotonic_time() +
				MIN(RETENTION_PERIOD,
				    (gint64)recorder->limits.age *
					    G_USEC_PER_SEC / 8) :
			G_MAXINT64;
	return true;
}

/*
 * Write and sync the last batch of the segment, waiting for space if need be.
 */
bool provcap_append_end_segment(struct provcap_recorder *recorder,
				GError **error)
{
	return retry_while_full(recorder, provcap_writer_end_segment, error);
}

static bool rotate(struct provcap_recorder *recorder, GError **error)
{
	describe_anew(recorder);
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
	if ((recorder->removed_early ||
	     g_get_monotonic_time() >= recorder->retention_due) &&
	    !remove_expired(recorder, error))
		return false;
	warning = provcap_writer_take_warning(recorder->writer);
	if (warning)
		recorder->owner->warn(warning);
	recorder->owner->alive(recorder->owner);
	return provcap_device_advance(recorder->device, error);
}
