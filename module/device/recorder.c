// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>

#include "emit/output.h"
#include "exec_files.h"
#include "flow/flow.h"
#include "recorder.h"

/* All of this, and changes to the ring's hold, are under recorder_lock. */
static struct {
	const struct provcap_client *client; /* NULL unless attached */
	enum provcap_recorder_state state;
	pid_t pid;
	bool stalled;
	u64 seq; /* the first record that no recorder has taken */
	u64 position; /* how far the last one said that it had read */
} recorder = { .seq = 1 };
static DEFINE_MUTEX(recorder_lock);

int provcap_recorder_attach(const struct provcap_client *client,
			    struct provcap_cursor *cursor)
{
	int error = -EBUSY;

	mutex_lock(&recorder_lock);
	if (!recorder.client) {
		WRITE_ONCE(recorder.client, client);
		recorder.state = PROVCAP_RECORDER_ATTACHED;
		recorder.pid = current->tgid;

		/* Its journal may end before the last recorder's cursor. */
		cursor->position = provcap_ring_tail(&provcap_output.ring);
		cursor->seq = recorder.seq;
		/* What was stored is not held again, or it would crowd out the new. */
		provcap_ring_hold(&provcap_output.ring,
				  max(cursor->position, recorder.position));
		provcap_exec_files_enable(true);
		provcap_flow_clear_cache();
		error = 0;
	}
	mutex_unlock(&recorder_lock);
	return error;
}

/* Returns whether the recorder has stalled, or has got going again. */
bool provcap_recorder_advance(const struct provcap_client *client,
			      const struct provcap_cursor *cursor)
{
	bool stalled = cursor->request.flags & PROVCAP_ADVANCE_STALLED;
	bool changed = false;

	mutex_lock(&recorder_lock);
	if (recorder.client == client) {
		changed = recorder.stalled != stalled;
		recorder.stalled = stalled;
		recorder.seq = max(recorder.seq, cursor->seq);
		recorder.position = cursor->position;
		provcap_ring_hold(&provcap_output.ring, cursor->position);
	}
	mutex_unlock(&recorder_lock);
	return changed;
}

/*
 * Returns whether @client was the recorder. One that is dead keeps its hold, or a
 * kill and then a flood would erase the evidence of both.
 */
bool provcap_recorder_leave(const struct provcap_client *client,
			    enum provcap_recorder_state state)
{
	bool left;

	mutex_lock(&recorder_lock);
	left = recorder.client == client;
	if (left) {
		WRITE_ONCE(recorder.client, NULL);
		recorder.state = state;
		recorder.stalled = false;
		provcap_exec_files_enable(false);
	}
	if (left && state == PROVCAP_RECORDER_NONE) {
		recorder.pid = 0;
		provcap_ring_hold(&provcap_output.ring, PROVCAP_HOLD_NOTHING);
	}
	mutex_unlock(&recorder_lock);
	return left;
}

bool provcap_recorder_is(const struct provcap_client *client)
{
	return READ_ONCE(recorder.client) == client;
}

void provcap_recorder_report(struct provcap_status *status)
{
	mutex_lock(&recorder_lock);
	status->recorder = recorder.state;
	status->recorder_pid = recorder.pid;
	if (recorder.stalled)
		status->state |= PROVCAP_STATUS_STALLED;
	mutex_unlock(&recorder_lock);
}
