/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder: moves records from the ring to a journal, and adds only what will
 * be gone by the time that someone asks.
 */
#ifndef PROVCAP_RECORDER_H
#define PROVCAP_RECORDER_H

#include "enrich/hasher.h"
#include "enrich/watcher.h"
#include "lib/device.h"
#include "writer.h"

struct provcap_recorder {
	struct provcap_device *device;
	struct provcap_writer *writer;
	struct provcap_watcher *watcher;
	struct provcap_hasher *hasher;
	GArray *present; /* processes whose sockets are not yet described */
	bool must_restate;
	u64 added;
	u64 recorded;
	u64 lost;
};

/* Call provcap_recorder_close() whether or not these succeed. */
bool provcap_recorder_open(struct provcap_recorder *recorder,
			   const char *folder, GError **error);
bool provcap_recorder_start(struct provcap_recorder *recorder, GError **error);
bool provcap_recorder_describe(struct provcap_recorder *recorder,
			       GError **warning, GError **error);
bool provcap_recorder_run(struct provcap_recorder *recorder, int until_fd,
			  GError **error);
bool provcap_recorder_finish(struct provcap_recorder *recorder, GError **error);
void provcap_recorder_close(struct provcap_recorder *recorder);

#endif
