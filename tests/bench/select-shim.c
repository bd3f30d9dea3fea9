// SPDX-License-Identifier: GPL-2.0
/*
 * httperf polls select() with no timeout, and so would spend every instruction
 * that the rest of the guest leaves. Preloading this makes it sleep instead.
 */
#include <stddef.h>
#include <sys/select.h>

int select(int count, fd_set *reads, fd_set *writes, fd_set *errors,
	   struct timeval *timeout)
{
	const struct timespec patience = { .tv_nsec = 10000000 };

	return pselect(count, reads, writes, errors, &patience, NULL);
}
