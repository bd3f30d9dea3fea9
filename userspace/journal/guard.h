/* SPDX-License-Identifier: GPL-2.0 */
/* Declares what keeps sealing keys out of core dumps and swap. */
#ifndef PROVCAP_GUARD_H
#define PROVCAP_GUARD_H

#include <stdbool.h>
#include <stddef.h>

#define PROVCAP_GUARD_WARNING \
	"warning: cannot lock memory, so a key could be written to swap: raise 'ulimit -l'"

bool provcap_guard_thread(void);
void provcap_guard_object(const void *object, size_t size);

#endif
