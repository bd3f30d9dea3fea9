/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the recorder, which moves records from the ring to a journal. It
 * adds annotations only for facts that would be gone by the time of an
 * investigation, such as a program's hash or a container's name.
 */
#ifndef PROVCAP_RECORDER_H
#define PROVCAP_RECORDER_H

#include "device/device.h"
#include "recorder/enrich/container_watcher.h"
#include "recorder/enrich/hasher.h"
#include "recorder/enrich/users.h"
#include "records/redact.h"
#include "retention.h"

/* The callbacks of the program that runs a recorder. */
struct provcap_recorder_owner {
	int fd;
	/* Called when @fd is readable. Returns whether recording is to end. */
	bool (*attend)(struct provcap_recorder_owner *owner);
	/*
	 * Called at least once in each heartbeat period, unless the recorder
	 * hangs.
	 */
	void (*alive)(struct provcap_recorder_owner *owner);
	void (*warn)(const char *message);
};

/* The caller sets the first four members, and leaves the rest zero. */
struct provcap_recorder {
	const char *folder;
	struct provcap_limits limits;
	struct provcap_recorder_owner *owner;
	struct provcap_redactor
		*redactor; /* NULL unless secrets are to be masked */

	struct provcap_device *device;
	struct provcap_writer *writer;
	struct provcap_watcher *watcher;
	struct provcap_hasher *hasher;
	struct provcap_users *users;
	struct provcap_ages *ages; /* NULL unless there is a limit of age */
	/* The processes whose sockets have yet to be described. */
	GArray *already_running;
	bool must_restate;
	bool restating;
	bool missed_events; /* since the running processes were last described */
	gint64 next_restate_after_loss;
	unsigned int restate_backoff;
	bool must_end;
	gint64 retention_due;
	bool removed_early; /* tombstones may be waiting to be recorded */
	u64 annotations; /* the number of annotations, and so the last one's seq */
	u64 recorded;
	u64 lost;
	u64 dropped_while_full; /* for lack of room in the ring, behind a full disk */
	u64 journal_losses; /* how often its files were taken away */
	/* The module's status at the start and the finish. */
	struct provcap_status first_status;
	struct provcap_status last_status;
};

/*
 * Call these in order, and provcap_recorder_close() whether or not they
 * succeed.
 */
bool provcap_recorder_open(struct provcap_recorder *recorder, GError **error);
bool provcap_recorder_start(struct provcap_recorder *recorder, GError **error);
bool provcap_recorder_describe(struct provcap_recorder *recorder,
			       GError **error);
bool provcap_recorder_run(struct provcap_recorder *recorder, GError **error);
bool provcap_recorder_finish(struct provcap_recorder *recorder, GError **error);
void provcap_recorder_close(struct provcap_recorder *recorder);

#endif
