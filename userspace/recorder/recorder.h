/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder: moves records from the ring to a journal, and adds only what will
 * be gone by the time that someone asks.
 */
#ifndef PROVCAP_RECORDER_H
#define PROVCAP_RECORDER_H

#include "device/device.h"
#include "recorder/enrich/container_watcher.h"
#include "recorder/enrich/hasher.h"
#include "retention.h"

/* The program that runs a recorder. */
struct provcap_recorder_owner {
	int fd;
	/* @fd can be read. Returns whether recording is to end. */
	bool (*attend)(struct provcap_recorder_owner *owner);
	/* Called at least once a heartbeat, unless the recorder hangs. */
	void (*alive)(struct provcap_recorder_owner *owner);
	void (*warn)(const char *message);
};

/* Set the first three, and leave the rest zero. */
struct provcap_recorder {
	const char *folder;
	struct provcap_limits limits;
	struct provcap_recorder_owner *owner;

	struct provcap_device *device;
	struct provcap_writer *writer;
	struct provcap_watcher *watcher;
	struct provcap_hasher *hasher;
	GArray *present; /* processes whose sockets are not yet described */
	bool must_restate;
	bool restating;
	bool must_end;
	gint64 retention_due;
	u64 added;
	u64 recorded;
	u64 lost;
};

/* Call provcap_recorder_close() whether or not these succeed. */
bool provcap_recorder_open(struct provcap_recorder *recorder, GError **error);
bool provcap_recorder_start(struct provcap_recorder *recorder, GError **error);
bool provcap_recorder_describe(struct provcap_recorder *recorder,
			       GError **error);
bool provcap_recorder_run(struct provcap_recorder *recorder, GError **error);
bool provcap_recorder_finish(struct provcap_recorder *recorder, GError **error);
void provcap_recorder_close(struct provcap_recorder *recorder);

#endif
