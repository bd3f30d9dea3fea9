// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>

#include "append.h"
#include "recorder/enrich/sockets.h"

static void count(struct provcap_recorder *recorder,
		  const struct provcap_record *record)
{
	if (record->type != PROVCAP_EVENT_SENSOR_LOST)
		recorder->recorded++;
	else if (recorder->recorded ||
		 provcap_writer_resume_seq(recorder->writer))
		recorder->lost += provcap_record_next_seq(record) - record->seq;
}

static bool store_added(struct provcap_recorder *recorder,
			struct provcap_record *record, GError **error)
{
	if (!provcap_writer_room(recorder->writer) &&
	    !provcap_store_flush(recorder, error))
		return false;
	provcap_store_keep_added(recorder, record);
	return true;
}

/* Processes and mappings that a policy hid have not been described. */
static bool ends_hiding(const struct provcap_record *record)
{
	g_autofree char *action = NULL;

	if (record->type != PROVCAP_EVENT_SENSOR_POLICY)
		return false;
	action = provcap_record_dup_text(record, PROVCAP_FIELD_POLICY_ACTION);
	return !g_strcmp0(action, "apply") &&
	       provcap_record_number(record, PROVCAP_FIELD_POLICY_HID);
}

/* @record is in the writer's room. */
static void keep(struct provcap_recorder *recorder,
		 const struct provcap_record *record)
{
	g_autofree struct provcap_record *added =
		provcap_watcher_notice(recorder->watcher, record);
	g_autofree struct provcap_record *copy = NULL;

	count(recorder, record);
	recorder->must_restate |= ends_hiding(record);
	if (recorder->present && record->type == PROVCAP_EVENT_PROCESS_PRESENT)
		g_array_append_vals(recorder->present, &record->process, 1);
	if (added) {
		copy = g_memdup2(record, record->size);
		record = copy;
		provcap_store_keep_added(recorder, added);
	}
	provcap_writer_keep(recorder->writer, record);
}

static bool store_hashes(struct provcap_recorder *recorder, bool wait,
			 GError **error)
{
	for (;;) {
		g_autofree struct provcap_record *record =
			provcap_hasher_next(recorder->hasher, wait);

		if (!record)
			return true;
		if (!store_added(recorder, record, error))
			return false;
	}
}

/* Store all that has happened until now; a flood cannot keep this going. */
static bool drain(struct provcap_recorder *recorder, GError **error)
{
	struct provcap_reader *reader = &recorder->device->reader;
	u64 until = provcap_ring_head(reader->ring).seq;

	while (reader->seq < until) {
		struct provcap_record *room =
			provcap_writer_room(recorder->writer);

		if (!room) {
			if (!provcap_store_flush(recorder, error))
				return false;
		} else if (provcap_reader_next(reader, room)) {
			keep(recorder, room);
		}
		/* Otherwise a hook is between reserve and commit, briefly. */
	}
	provcap_hasher_feed(recorder->hasher, recorder->device);
	return store_hashes(recorder, false, error) &&
	       provcap_store_flush(recorder, error);
}

bool provcap_recorder_open(struct provcap_recorder *recorder, GError **error)
{
	struct provcap_status before;

	recorder->device = provcap_device_open(error);
	recorder->watcher = provcap_watcher_new();
	if (!recorder->device)
		return false;
	recorder->hasher = provcap_hasher_new(error);
	if (!recorder->hasher ||
	    !provcap_device_status(recorder->device, &before, error) ||
	    !provcap_device_attach(recorder->device, error))
		return false;

	recorder->writer = provcap_writer_open(
		recorder->folder, &recorder->device->origin,
		provcap_limits_batch_size(&recorder->limits), error);
	if (!recorder->writer) {
		/* Leave the ring as it was found. */
		if (before.recorder == PROVCAP_RECORDER_NONE)
			provcap_device_detach(recorder->device, NULL);
		return false;
	}
	if (provcap_writer_resume_seq(recorder->writer))
		recorder->device->reader.seq =
			provcap_writer_resume_seq(recorder->writer);
	return true;
}

static bool restate(struct provcap_recorder *recorder, GError **error)
{
	u32 next_pid = 0;

	recorder->must_restate = false;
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

/* When this returns, running processes are described and the backlog is stored. */
bool provcap_recorder_start(struct provcap_recorder *recorder, GError **error)
{
	if (!drain(recorder, error))
		return false;
	recorder->present =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_process));
	return restate(recorder, error);
}

/*
 * Describe the sockets of the running processes. This is a step of its own, so
 * that a command can be started first and does not descend from what is read here.
 */
bool provcap_recorder_describe(struct provcap_recorder *recorder,
			       GError **error)
{
	g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) present = g_steal_pointer(&recorder->present);
	g_autoptr(GError) warning = NULL;

	if (!provcap_sockets_describe(present, records, &warning))
		recorder->owner->warn(warning->message);
	for (guint i = 0; i < records->len; i++) {
		if (!store_added(recorder, records->pdata[i], error))
			return false;
	}
	return drain(recorder, error);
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
		if (recorder->must_restate && !restate(recorder, error))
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

/* No more programs are taken, or a stream of new ones could keep this going. */
static bool finish_hashing(struct provcap_recorder *recorder, GError **error)
{
	return store_hashes(recorder, true, error) &&
	       provcap_store_flush(recorder, error);
}

bool provcap_recorder_finish(struct provcap_recorder *recorder, GError **error)
{
	struct provcap_status status;

	/* Asking for the status makes the module count the probes it missed. */
	return provcap_device_status(recorder->device, &status, error) &&
	       drain(recorder, error) && finish_hashing(recorder, error) &&
	       provcap_store_end_segment(recorder, error) &&
	       provcap_device_detach(recorder->device, error);
}

void provcap_recorder_close(struct provcap_recorder *recorder)
{
	g_clear_pointer(&recorder->present, g_array_unref);
	provcap_hasher_free(recorder->hasher);
	provcap_watcher_free(recorder->watcher);
	provcap_writer_close(recorder->writer);
	provcap_device_close(recorder->device);
}
