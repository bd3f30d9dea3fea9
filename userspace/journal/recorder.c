// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>

#include "recorder.h"

/* The ring is freed only after the write, so a kill in between loses nothing. */
static bool flush(struct provcap_recorder *recorder, GError **error)
{
	return provcap_writer_flush(recorder->writer, error) &&
	       provcap_device_advance(recorder->device, error);
}

static void count(struct provcap_recorder *recorder,
		  const struct provcap_record *record)
{
	if (record->type != PROVCAP_EVENT_SENSOR_LOST)
		recorder->recorded++;
	else if (recorder->recorded ||
		 provcap_writer_resume_seq(recorder->writer))
		recorder->lost += provcap_record_next_seq(record) - record->seq;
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
			if (!flush(recorder, error))
				return false;
		} else if (provcap_reader_next(reader, room)) {
			count(recorder, room);
			provcap_writer_keep(recorder->writer);
		}
		/* Otherwise a hook is between reserve and commit, briefly. */
	}
	return flush(recorder, error);
}

/* When this returns, running processes are described and the backlog is stored. */
bool provcap_recorder_start(struct provcap_recorder *recorder,
			    const char *folder, GError **error)
{
	struct provcap_status before;
	u32 next_pid = 0;

	*recorder = (struct provcap_recorder){ .device = provcap_device_open(
						       error) };
	if (!recorder->device ||
	    !provcap_device_status(recorder->device, &before, error) ||
	    !provcap_device_attach(recorder->device, error))
		return false;

	recorder->writer =
		provcap_writer_open(folder, &recorder->device->origin, error);
	if (!recorder->writer) {
		/* Leave the ring as it was found. */
		if (before.recorder == PROVCAP_RECORDER_NONE)
			provcap_device_detach(recorder->device, NULL);
		return false;
	}
	if (provcap_writer_resume_seq(recorder->writer))
		recorder->device->reader.seq =
			provcap_writer_resume_seq(recorder->writer);

	do {
		if (!drain(recorder, error) ||
		    !provcap_device_restate(recorder->device, &next_pid, error))
			return false;
	} while (next_pid);
	return drain(recorder, error);
}

/* Record until @until_fd can be read. */
bool provcap_recorder_run(struct provcap_recorder *recorder, int until_fd,
			  GError **error)
{
	struct pollfd sources[] = {
		{ .fd = recorder->device->fd, .events = POLLIN },
		{ .fd = until_fd, .events = POLLIN },
	};

	while (!sources[1].revents) {
		if (poll(sources, G_N_ELEMENTS(sources), -1) < 0 &&
		    errno != EINTR)
			return provcap_fail(error,
					    "cannot wait for records: %m");
		if (!drain(recorder, error))
			return false;
	}
	return true;
}

bool provcap_recorder_finish(struct provcap_recorder *recorder, GError **error)
{
	struct provcap_status status;

	/* Asking for the status makes the module count the probes it missed. */
	return provcap_device_status(recorder->device, &status, error) &&
	       drain(recorder, error) &&
	       provcap_writer_sync(recorder->writer, error) &&
	       provcap_device_detach(recorder->device, error);
}

void provcap_recorder_close(struct provcap_recorder *recorder)
{
	provcap_writer_close(recorder->writer);
	provcap_device_close(recorder->device);
}
