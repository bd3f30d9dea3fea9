// SPDX-License-Identifier: GPL-2.0
/*
 * Tracks which client is the recorder, and keeps the ring from overwriting what
 * it has not read.
 */
#include <linux/jiffies.h>
#include <linux/mutex.h>

#include "emit/output.h"
#include "exec_files.h"
#include "flow/flow.h"
#include "recorder.h"

/*
 * recorder_lock protects this structure, and serializes changes to the ring's
 * hold position.
 */
static struct {
	const struct provcap_client *client; /* NULL unless attached */
	enum provcap_recorder_state state;
	pid_t pid;
	bool stalled;
	u64 journal_losses;
	u64 degraded_until; /* in jiffies: a minute after the last of those */
	u64 seq; /* the first record that no recorder has taken */
	u64 position; /* the ring position that a recorder last reported */
} recorder = { .seq = 1 };
static DEFINE_MUTEX(recorder_lock);

int provcap_recorder_attach(const struct provcap_client *client,
			    struct provcap_cursor *cursor)
{
	int error;

	mutex_lock(&recorder_lock);
	error = recorder.client ? -EBUSY : provcap_exec_files_enable();
	if (!error) {
		WRITE_ONCE(recorder.client, client);
		recorder.state = PROVCAP_RECORDER_ATTACHED;
		recorder.pid = current->tgid;

		/*
		 * Start the new recorder at the oldest record in the ring,
		 * because its journal may end earlier than the last recorder's
		 * cursor.
		 */
		cursor->position = provcap_ring_tail(&provcap_output.ring);
		cursor->seq = recorder.seq;
		/*
		 * Records that an earlier recorder has read are not held again,
		 * or they would take up the room for new ones.
		 */
		provcap_ring_hold(&provcap_output.ring,
				  max(cursor->position, recorder.position));
		if (cursor->position > recorder.position)
			provcap_bursts_end_again();
		provcap_bursts_allow(cursor->request.flags &
				     PROVCAP_ATTACH_BURSTS);
		provcap_flow_clear_cache();
	}
	mutex_unlock(&recorder_lock);
	return error;
}

/* Returns whether the status has changed. */
bool provcap_recorder_advance(const struct provcap_client *client,
			      const struct provcap_cursor *cursor)
{
	bool stalled = cursor->request.flags & PROVCAP_ADVANCE_STALLED;
	bool changed = false;

	mutex_lock(&recorder_lock);
	if (recorder.client == client) {
		changed = recorder.stalled != stalled;
		recorder.stalled = stalled;
		if (cursor->request.flags & PROVCAP_ADVANCE_JOURNAL_LOST) {
			recorder.journal_losses++;
			recorder.degraded_until = get_jiffies_64() + 60 * HZ;
			changed = true;
		}
		recorder.seq = max(recorder.seq, cursor->seq);
		recorder.position = cursor->position;
		provcap_ring_hold(&provcap_output.ring, cursor->position);
	}
	mutex_unlock(&recorder_lock);
	return changed;
}

/*
 * Returns whether @client was the recorder. If the recorder died instead of
 * detaching, its unread records stay held. Otherwise an intruder could kill it
 * and then flood the ring, which would overwrite the evidence of both.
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
		provcap_exec_files_disable();
		provcap_bursts_allow(false);
		provcap_flow_clear_cache();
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
	status->journal_losses = recorder.journal_losses;
	if (get_jiffies_64() < recorder.degraded_until)
		status->state |= PROVCAP_STATUS_DEGRADED;
	mutex_unlock(&recorder_lock);
}
