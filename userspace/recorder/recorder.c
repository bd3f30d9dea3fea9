// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the recorder's main loop, which copies records from the ring into the
 * current batch and adds annotations to them. append.c writes the batches out.
 */
#include <errno.h>
#include <poll.h>

#include "append.h"
#include "recorder/enrich/sockets.h"

/* How often the wait between two descriptions of the running processes can double. */
#define RESTATE_BACKOFF_MAX 5

/*
 * Update the totals. A sensor.lost at the very start of a load's recording
 * stands for history from before it, and does not count as a loss.
 */
static void count_record(struct provcap_recorder *recorder,
			 const struct provcap_record *record)
{
	if (record->type != PROVCAP_EVENT_SENSOR_LOST)
		recorder->recorded++;
	else if (recorder->recorded ||
		 provcap_writer_resume_seq(recorder->writer))
		recorder->lost += provcap_record_next_seq(record) - record->seq;
}

static bool add_annotation(struct provcap_recorder *recorder,
			   struct provcap_record *record, GError **error)
{
	if (!provcap_writer_room(recorder->writer) &&
	    !provcap_append_flush(recorder, error))
		return false;
	provcap_append_annotation(recorder, record);
	return true;
}

/*
 * Whether @record says that a policy that could hide flows was replaced. The
 * processes and mappings that it hid must then be described.
 */
static bool ends_hiding(const struct provcap_record *record)
{
	return record->type == PROVCAP_EVENT_SENSOR_POLICY &&
	       provcap_record_has_text(record, PROVCAP_FIELD_POLICY_ACTION,
				       "apply") &&
	       provcap_record_number(record, PROVCAP_FIELD_POLICY_HID);
}

/* Whether @record says that events were missed, which may have opened lasting flows. */
static bool tells_of_missed_events(const struct provcap_record *record)
{
	return record->type == PROVCAP_EVENT_SENSOR_LOST ||
	       (record->type == PROVCAP_EVENT_SENSOR_HEARTBEAT &&
		!provcap_record_number(record, PROVCAP_FIELD_SELF_TEST));
}

/* The next annotation that has to go before @record, or NULL. */
static struct provcap_record *annotate(struct provcap_recorder *recorder,
				       const struct provcap_record *record,
				       bool first)
{
	return (first ? provcap_watcher_notice(recorder->watcher, record) : NULL) ?:
		       provcap_users_notice(recorder->users, record);
}

/*
 * Add @record to the batch, preceded by the annotations that it causes. Together those
 * are smaller than the largest record. @record lies in the batch's free space, so it is
 * copied aside if an annotation has to go first.
 */
static void add_record(struct provcap_recorder *recorder,
		       const struct provcap_record *record)
{
	struct provcap_record *annotation = annotate(recorder, record, true);
	struct provcap_record *copy = NULL;

	count_record(recorder, record);
	recorder->must_restate |= ends_hiding(record);
	recorder->missed_events |= tells_of_missed_events(record);
	if (recorder->already_running &&
	    record->type == PROVCAP_EVENT_PROCESS_PRESENT)
		g_array_append_vals(recorder->already_running, &record->process,
				    1);
	if (annotation) {
		copy = g_memdup2(record, record->size);
		record = copy;
	}
	for (; annotation; annotation = annotate(recorder, record, false)) {
		provcap_append_annotation(recorder, annotation);
		g_free(annotation);
	}
	if (recorder->redactor)
		record = provcap_redact_record(recorder->redactor, record);
	provcap_writer_keep(recorder->writer, record);
	if (copy)
		g_free(copy);
}

static bool add_hashes(struct provcap_recorder *recorder, bool wait,
		       GError **error)
{
	for (;;) {
		g_autofree struct provcap_record *record =
			provcap_hasher_next(recorder->hasher, wait);

		if (!record)
			return true;
		if (!add_annotation(recorder, record, error))
			return false;
	}
}

/*
 * Write to the journal every record that is in the ring now. Later ones are
 * left for the next call, so that a flood of events cannot keep this from
 * returning.
 */
static bool drain(struct provcap_recorder *recorder, GError **error)
{
	struct provcap_reader *reader = &recorder->device->reader;
	u64 until = provcap_ring_head(reader->ring).seq;

	while (reader->seq < until) {
		struct provcap_record *room =
			provcap_writer_room(recorder->writer);

		if (!room) {
			if (!provcap_append_flush(recorder, error))
				return false;
		} else if (provcap_reader_next(reader, room)) {
			add_record(recorder, room);
		}
		/* Otherwise a hook is between reserve and commit, briefly. */
	}
	provcap_hasher_feed(recorder->hasher, recorder->device);
	return add_hashes(recorder, false, error) &&
	       provcap_append_flush(recorder, error);
}

/*
 * Attach to the device as its recorder, and open the journal. If the journal
 * already has records from this load of the module, reading resumes after them.
 */
bool provcap_recorder_open(struct provcap_recorder *recorder, GError **error)
{
	struct provcap_status *before = &recorder->first_status;

	recorder->device = provcap_device_open(error);
	recorder->watcher = provcap_watcher_new();
	recorder->users = provcap_users_new();
	if (!recorder->device)
		return false;
	recorder->hasher = provcap_hasher_new(error);
	if (!recorder->hasher ||
	    !provcap_device_status(recorder->device, before, error) ||
	    !provcap_device_attach(recorder->device, error))
		return false;

	recorder->writer = provcap_writer_open(
		recorder->folder, &recorder->device->origin,
		provcap_limits_batch_size(&recorder->limits), error);
	if (!recorder->writer) {
		/* Leave the ring as it was found. */
		if (before->recorder == PROVCAP_RECORDER_NONE)
			provcap_device_detach(recorder->device, NULL);
		return false;
	}
	if (recorder->limits.age)
		recorder->ages = provcap_ages_open(recorder->folder,
						   &recorder->device->origin);
	if (provcap_writer_resume_seq(recorder->writer))
		recorder->device->reader.seq =
			provcap_writer_resume_seq(recorder->writer);
	return true;
}

/* Have the module describe the processes that are already running. */
static bool restate(struct provcap_recorder *recorder, GError **error)
{
	u32 next_pid = 0;

	recorder->must_restate = recorder->missed_events = false;
	recorder->restating = true;
	do {
		if (!provcap_device_restate(recorder->device, &next_pid,
					    error) ||
		    !drain(recorder, error))
			return false;
	} while (next_pid);
	recorder->restating = false;
	return true;
}

/*
 * Write the records that were waiting in the ring, and then describe the
 * processes that are already running.
 */
bool provcap_recorder_start(struct provcap_recorder *recorder, GError **error)
{
	if (!drain(recorder, error))
		return false;
	recorder->already_running =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_process));
	return restate(recorder, error);
}

/*
 * Describe the sockets of the processes that were already running. This is a
 * separate step so that the caller can fork a command first. Otherwise all the
 * files that are read here would appear in the command's provenance.
 */
bool provcap_recorder_describe(struct provcap_recorder *recorder,
			       GError **error)
{
	g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) already_running =
		g_steal_pointer(&recorder->already_running);
	g_autoptr(GError) warning = NULL;

	if (!provcap_sockets_describe(already_running, records, &warning))
		recorder->owner->warn(warning->message);
	for (guint i = 0; i < records->len; i++) {
		if (!add_annotation(recorder, records->pdata[i], error))
			return false;
	}
	return drain(recorder, error);
}

/*
 * A lost record may have opened a lasting flow, so describe the running processes again.
 * That adds to a flood, so it is done at most once in a heartbeat's period, and ever more
 * seldom while the description itself loses records. Heartbeats wake the recorder, so a
 * description that has had to wait is not forgotten.
 */
static bool restate_after_loss(struct provcap_recorder *recorder,
			       GError **error)
{
	if (!recorder->missed_events ||
	    g_get_monotonic_time() < recorder->next_restate_after_loss)
		return true;
	if (!restate(recorder, error))
		return false;
	recorder->restate_backoff = recorder->missed_events ?
					    MIN(recorder->restate_backoff + 1,
						RESTATE_BACKOFF_MAX) :
					    0;
	recorder->next_restate_after_loss =
		g_get_monotonic_time() +
		((gint64)PROVCAP_HEARTBEAT_SECONDS * G_USEC_PER_SEC
		 << recorder->restate_backoff);
	return true;
}

/* Record until the owner says to end. */
bool provcap_recorder_run(struct provcap_recorder *recorder, GError **error)
{
	struct pollfd sources[] = {
		{ .fd = recorder->owner->fd, .events = POLLIN },
		{ .fd = recorder->device->fd, .events = POLLIN },
		{ .events = POLLIN },
	};

	while (!recorder->must_end) {
		if ((recorder->must_restate && !restate(recorder, error)) ||
		    !restate_after_loss(recorder, error))
			return false;
		if (recorder->must_end)
			break;
		sources[2].fd = provcap_hasher_fd(recorder->hasher);
		if (poll(sources, G_N_ELEMENTS(sources), -1) < 0 &&
		    errno != EINTR)
			return provcap_fail(error,
					    "cannot wait for records: %m");
		if (sources[0].revents &&
		    recorder->owner->attend(recorder->owner))
			recorder->must_end = true;
		else if (!drain(recorder, error))
			return false;
	}
	return true;
}

/*
 * Wait for the hashes in progress, and write them. No more programs are taken
 * from the module, since a steady stream of new ones would keep this from
 * returning.
 */
static bool finish_hashing(struct provcap_recorder *recorder, GError **error)
{
	return add_hashes(recorder, true, error) &&
	       provcap_append_flush(recorder, error);
}

/*
 * Write all that remains, end the segment cleanly and detach from the device.
 */
bool provcap_recorder_finish(struct provcap_recorder *recorder, GError **error)
{
	/* Asking for the status makes the module count the probes it missed. */
	return provcap_device_status(recorder->device, &recorder->last_status,
				     error) &&
	       drain(recorder, error) && finish_hashing(recorder, error) &&
	       provcap_append_end_segment(recorder, error) &&
	       provcap_device_detach(recorder->device, error);
}

void provcap_recorder_close(struct provcap_recorder *recorder)
{
	g_clear_pointer(&recorder->already_running, g_array_unref);
	provcap_hasher_free(recorder->hasher);
	provcap_watcher_free(recorder->watcher);
	provcap_users_free(recorder->users);
	if (recorder->ages)
		provcap_ages_update(
			recorder->ages,
			provcap_writer_extent(recorder->writer)->number);
	provcap_ages_close(recorder->ages);
	provcap_writer_close(recorder->writer);
	provcap_device_close(recorder->device);
}
