/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the hasher, which hashes each version of each program once. It works
 * in a thread of its own, because a file can be huge, or on a filesystem that
 * never answers.
 */
#ifndef PROVCAP_HASHER_H
#define PROVCAP_HASHER_H

#include "device/device.h"

struct provcap_hasher;

struct provcap_hasher *provcap_hasher_new(GError **error);
void provcap_hasher_free(struct provcap_hasher *hasher);

/*
 * A descriptor to poll, which is readable while a result is waiting. It is
 * negative if no hash is pending.
 */
int provcap_hasher_fd(const struct provcap_hasher *hasher);
void provcap_hasher_forget(struct provcap_hasher *hasher);
void provcap_hasher_feed(struct provcap_hasher *hasher,
			 struct provcap_device *device);
struct provcap_record *provcap_hasher_next(struct provcap_hasher *hasher,
					   bool wait);

#endif
