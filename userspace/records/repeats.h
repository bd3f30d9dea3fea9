/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Says which records can stand for later repeats of their flow.
 *
 * The flow cache skips a read or write that adds nothing to the graph. So such a record
 * means that the flow happened at its time, and perhaps again until the earliest of these:
 *
 *  - the end of its process, by an exit or an exec, or the end of the module's load;
 *  - "repeat_seconds" later, if the heartbeats of its load have that field;
 *  - if they do not, as in release 1, the next time that the processes were restated.
 *
 * A window of time must therefore allow for records from before its start.
 */
#ifndef PROVCAP_REPEATS_H
#define PROVCAP_REPEATS_H

#include "common/record.h"

static inline bool provcap_type_repeats(unsigned int type)
{
	switch (type) {
	case PROVCAP_EVENT_FILE_READ:
	case PROVCAP_EVENT_FILE_WRITE:
	case PROVCAP_EVENT_PIPE_READ:
	case PROVCAP_EVENT_PIPE_WRITE:
	case PROVCAP_EVENT_SOCKET_SEND:
	case PROVCAP_EVENT_SOCKET_RECEIVE:
	case PROVCAP_EVENT_TERMINAL_READ:
	case PROVCAP_EVENT_TERMINAL_WRITE:
	case PROVCAP_EVENT_QUEUE_SEND:
	case PROVCAP_EVENT_QUEUE_RECEIVE:
	case PROVCAP_EVENT_MEMORY_READ:
	case PROVCAP_EVENT_MEMORY_WRITE:
	case PROVCAP_EVENT_ENCLAVE_ADD:
		return true;
	default:
		return false;
	}
}

#endif
