/* SPDX-License-Identifier: GPL-2.0 */
/* For test programs, in which any call that fails is the end. */
#ifndef MUST_H
#define MUST_H

#include <err.h>
#include <errno.h>
#include <stdlib.h>

static inline int must_succeed(long result, const char *call, int line)
{
	if (result < 0)
		err(1, "line %d: %s", line, call);
	return (int)result;
}

static inline void must_hold(int condition, const char *text, int line)
{
	if (!condition)
		err(1, "line %d: not true: %s; errno", line, text);
}

#define MUST(call) must_succeed((long)(call), #call, __LINE__)
#define EXPECT(condition) must_hold(!!(condition), #condition, __LINE__)
#define REFUSED(call, error) EXPECT((long)(call) == -1 && errno == (error))

#endif
