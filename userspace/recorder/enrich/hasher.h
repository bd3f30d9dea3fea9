/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hashes each version of each program once, in a thread of its own: a file can be
 * huge, or on a filesystem that never answers.
 */
#ifndef PROVCAP_HASHER_H
#define PROVCAP_HASHER_H

#include "device/device.h"

struct provcap_hasher;

struct provcap_hasher *provcap_hasher_new(GError **error);
void provcap_hasher_free(struct provcap_hasher *hasher);

/* Can be read while a result is waiting. Negative if none is to come. */
int provcap_hasher_fd(const struct provcap_hasher *hasher);
void provcap_hasher_forget(struct provcap_hasher *hasher);
void provcap_hasher_feed(struct provcap_hasher *hasher,
			 struct provcap_device *device);
struct provcap_record *provcap_hasher_next(struct provcap_hasher *hasher,
					   bool wait);

#endif
