// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "append.h"

#define RETRY_MS 1000
#define RETENTION_PERIOD (10LL * G_USEC_PER_SEC)

typedef bool writer_step(struct provcap_writer *writer, GError **error);

static void wait_a_while(struct provcap_recorder *recorder)
{
	struct provcap_recorder_owner *owner = recorder->owner;
	struct pollfd source = { .fd = owner->fd, .events = POLLIN };

	owner->alive(owner);
	if (poll(&source, 1, RETRY_MS) == 1 && owner->attend(owner))
		recorder->must_end = true;
}

/* On a full disk the ring fills, and the module counts what it then drops. */
static bool insist(struct provcap_recorder *recorder, writer_step *step,
		   GError **error)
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
		wait_a_while(recorder);
	}
}

/* The writer must have room. */
void provcap_store_keep_added(struct provcap_recorder *recorder,
			      struct provcap_record *record)
{
	record->seq = ++recorder->added;
	provcap_writer_keep(recorder->writer, record);
}

/* No segment goes until the note of that is on the disk. */
static bool remove_expired(struct provcap_recorder *recorder, GError **error)
{
	g_autoptr(GPtrArray) plan = provcap_retention_plan(
		recorder->folder, &recorder->limits,
		provcap_writer_extent(recorder->writer)->number, error);

	for (guint i = 0; plan && i < plan->len; i++) {
		struct provcap_expiry *expiry = plan->pdata[i];

		provcap_store_keep_added(recorder, expiry->note);
		if (!insist(recorder, provcap_writer_sync, error))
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

bool provcap_store_end_segment(struct provcap_recorder *recorder,
			       GError **error)
{
	return insist(recorder, provcap_writer_end_segment, error);
}

/* Each segment must make sense when those before it are gone. */
static bool rotate(struct provcap_recorder *recorder, GError **error)
{
	provcap_hasher_forget(recorder->hasher);
	provcap_watcher_free(recorder->watcher);
	recorder->watcher = provcap_watcher_new();
	/* Or processes that fill a segment would be described for ever. */
	recorder->must_restate |= !recorder->restating;
	recorder->retention_due = 0;
	return provcap_store_end_segment(recorder, error);
}

/* The ring is freed only after the write, so a kill in between loses nothing. */
bool provcap_store_flush(struct provcap_recorder *recorder, GError **error)
{
	const struct provcap_limits *limits = &recorder->limits;
	g_autofree char *warning = NULL;

	if (!insist(recorder, provcap_writer_flush, error))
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
