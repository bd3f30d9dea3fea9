// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps sealing keys out of core dumps and swap. Only the memory that can hold a
 * key is locked, because mlockall() is beyond an ordinary user's limit.
 */
#include <sodium.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "guard.h"

/* Several times what the deepest calls that handle a key use. */
#define STACK_SIZE (32 * 1024)

/*
 * Call this before the thread handles a key, from a function above all that do.
 * It locks the stack below the caller, where copies of the key come and go, and
 * returns whether it could. It also forbids core dumps of the process, which
 * RLIMIT_CORE does not do if they go to a pipe. An exec allows them again.
 */
__attribute__((noinline)) bool provcap_guard_thread(void)
{
	char stack[STACK_SIZE];

	prctl(PR_SET_DUMPABLE, 0);
	/* The stack must have grown this far before it can be locked. */
	sodium_memzero(stack, sizeof(stack));
	return mlock(stack, sizeof(stack)) == 0;
}

/*
 * Lock an object that will hold a key. It is never unlocked, since it may share a
 * page with another.
 */
void provcap_guard_object(const void *object, size_t size)
{
	mlock(object, size);
}
