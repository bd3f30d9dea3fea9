/* SPDX-License-Identifier: GPL-2.0 */
/* Gives an observer or the recorder access to /dev/provcap. */
#ifndef PROVCAP_LIB_DEVICE_H
#define PROVCAP_LIB_DEVICE_H

#include <provcap/enclave.h>

#include "common/reader.h"
#include "records/entry.h"
#include "util/error.h"

struct provcap_device {
	int fd;
	struct provcap_origin origin;
	struct provcap_layout layout;
	struct provcap_ring ring;
	struct provcap_reader reader; /* starts at the oldest record kept */
	struct provcap_cursor
		advanced; /* the position last reported to the module */
	void *map;
};

/* Opens the device as an observer, with its ring mapped read-only. */
struct provcap_device *provcap_device_open(GError **error);
/* If the recorder closes without detaching, the module keeps its unread records. */
void provcap_device_close(struct provcap_device *device);

bool provcap_device_status(struct provcap_device *device,
			   struct provcap_status *status, GError **error);
/*
 * Tells the module that every record which @device->reader has returned is dealt
 * with.
 */
bool provcap_device_advance(struct provcap_device *device, GError **error);

/*
 * Tells the module that the recorder cannot write, as on a full disk. The next call
 * of provcap_device_advance() clears this.
 */
bool provcap_device_report_stall(struct provcap_device *device, GError **error);
/* Tells the module that the recorder's journal was removed, moved or replaced. */
bool provcap_device_report_lost_journal(struct provcap_device *device,
					GError **error);
/* Replaces the policy. Fails with PROVCAP_ERROR_LOCKED if another one is locked. */
bool provcap_device_set_policy(struct provcap_device *device, GBytes *rules,
			       GError **error);
GBytes *provcap_device_get_policy(struct provcap_device *device,
				  GError **error);
bool provcap_device_lock_policy(struct provcap_device *device, GError **error);

/*
 * Steps @next, which starts zeroed, to the next enclave. After the last one it
 * returns false and sets no error.
 */
bool provcap_device_next_enclave(struct provcap_device *device,
				 struct provcap_enclave_next *next,
				 GError **error);
/*
 * Reads enclave memory. A read that the module cuts short or refuses with a reason
 * counts as a success here, and @read->outcome gives the reason.
 */
bool provcap_device_read_enclave(struct provcap_device *device,
				 struct provcap_enclave_read *read,
				 GError **error);

/* Makes this process the recorder. Reading resumes where the last recorder stopped. */
bool provcap_device_attach(struct provcap_device *device, GError **error);
/*
 * Asks the module to write records that describe running processes, from *@next_pid
 * on. Start from zero, then read the ring and repeat until *@next_pid is zero
 * again.
 */
bool provcap_device_restate(struct provcap_device *device, u32 *next_pid,
			    GError **error);
/*
 * Takes one of the newly executed files that the module holds for the recorder to
 * hash. Returns false if none is waiting.
 */
bool provcap_device_take_program(struct provcap_device *device,
				 struct provcap_program *program);
/* Ends recording, so that the module may overwrite old records again. */
bool provcap_device_detach(struct provcap_device *device, GError **error);

#endif
