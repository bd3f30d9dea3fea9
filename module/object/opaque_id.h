/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers that stand for kernel addresses and long keys, until the module is
 * unloaded. They tell nothing about those, and nobody can choose a collision.
 */
#ifndef PROVCAP_OPAQUE_ID_H
#define PROVCAP_OPAQUE_ID_H

#include <linux/types.h>

int provcap_opaque_id_start(void);

/* Any context. @bytes are 8-byte aligned. */
u64 provcap_opaque_id(const void *bytes, size_t size);

static inline u64 provcap_opaque_id_of_pointer(const void *pointer)
{
	return provcap_opaque_id(&pointer, sizeof(pointer));
}

#endif
