/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An opaque id is a 64-bit number that stands for a kernel address, or for a
 * value too long to fit in a node.
 *
 * It stays the same until the module is unloaded. It reveals nothing about the
 * value, and a user cannot choose two values that collide.
 */
#ifndef PROVCAP_OPAQUE_ID_H
#define PROVCAP_OPAQUE_ID_H

#include <linux/types.h>

int provcap_opaque_id_start(void);

/* This works in any context. @bytes must be aligned to 8 bytes. */
u64 provcap_opaque_id(const void *bytes, size_t size);

static inline u64 provcap_opaque_id_of_pointer(const void *pointer)
{
	return provcap_opaque_id(&pointer, sizeof(pointer));
}

#endif
