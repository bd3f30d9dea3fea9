/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the acts of the self-test. An act does one harmless thing, which the module should
 * record.
 *
 * Each act runs in a process of its own, in private mount, network and IPC namespaces. Its
 * working directory is new, and holds one small file. Its exit frees all that it has made.
 */
#ifndef PROVCAP_ACTS_H
#define PROVCAP_ACTS_H

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/record.h"

#define PROVCAP_ACT_FILE "file"
#define PROVCAP_ACT_EVENTS_MAX 6

struct provcap_act {
	const char *name;
	void (*perform)(void);
	/* What must be recorded of the act's own process. The rest are zero. */
	u8 events[PROVCAP_ACT_EVENTS_MAX];
};

/* Each table ends with an empty row. */
extern const struct provcap_act provcap_file_acts[], provcap_channel_acts[],
	provcap_process_acts[];

#define EVENT(name) PROVCAP_EVENT_##name

/* If a call has failed, the act cannot be done here. Its exit status then says why. */
static inline long must(long result)
{
	if (result == -1)
		_exit(errno ?: EIO);
	return result;
}

static inline int open_act_file(int flags)
{
	return (int)must(open(PROVCAP_ACT_FILE, flags));
}

/* Sends a byte to @out, and takes one from @in. */
static inline void pass_byte(int out, int in)
{
	char byte = '\n';

	must(write(out, &byte, 1));
	must(read(in, &byte, 1));
}

#endif
