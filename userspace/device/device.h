/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/provcap, for an observer or for the recorder. */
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
	struct provcap_cursor advanced; /* what the module was last told */
	void *map;
};

struct provcap_device *provcap_device_open(GError **error);
void provcap_device_close(struct provcap_device *device);

bool provcap_device_status(struct provcap_device *device,
			   struct provcap_status *status, GError **error);
bool provcap_device_advance(struct provcap_device *device, GError **error);

bool provcap_device_report_stall(struct provcap_device *device, GError **error);
bool provcap_device_set_policy(struct provcap_device *device, GBytes *rules,
			       GError **error);
GBytes *provcap_device_get_policy(struct provcap_device *device,
				  GError **error);
bool provcap_device_lock_policy(struct provcap_device *device, GError **error);

bool provcap_device_next_enclave(struct provcap_device *device,
				 struct provcap_enclave_next *next,
				 GError **error);
bool provcap_device_read_enclave(struct provcap_device *device,
				 struct provcap_enclave_read *read,
				 GError **error);

bool provcap_device_attach(struct provcap_device *device, GError **error);
bool provcap_device_restate(struct provcap_device *device, u32 *next_pid,
			    GError **error);
bool provcap_device_take_program(struct provcap_device *device,
				 struct provcap_program *program);
bool provcap_device_detach(struct provcap_device *device, GError **error);

#endif
