// SPDX-License-Identifier: GPL-2.0
/*
 * Makes httperf sleep in select(), when it is preloaded. httperf polls with a
 * timeout of zero, and so would spend every instruction that the rest of the
 * guest leaves.
 */
#include <stddef.h>
#include <sys/select.h>

int select(int count, fd_set *reads, fd_set *writes, fd_set *errors,
	   struct timeval *timeout)
{
	const struct timespec patience = { .tv_nsec = 10000000 };

	return pselect(count, reads, writes, errors, &patience, NULL);
}
