// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/vmalloc.h>

#include "inflight.h"
#include "inflight_table.h"

struct provcap_inflight_table *provcap_inflight_table __read_mostly;

/* The thread that may still be in @read, or NULL. When in doubt, it is. */
static struct task_struct *reader_of(u64 read)
{
	pid_t tid = FIELD_GET(READ_TID, read);
	u64 call = FIELD_GET(READ_CALL, read);
	u64 latest = READ_ONCE(*latest_of(tid));
	struct task_struct *task;

	if (FIELD_GET(READ_TID, latest) == tid &&
	    latest != (read & ~READ_TICKET))
		return NULL;

	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	if (!task || READ_ONCE(task->flags) & PF_EXITING)
		return NULL;
	return call == NO_CALL || call == call_of(task) ? task : NULL;
}

static bool has_ended(u64 read)
{
	bool ended;

	rcu_read_lock();
	ended = !reader_of(read);
	rcu_read_unlock();
	return ended;
}

static void extend_reach(u64 key, u16 steps)
{
	u16 *reach = &provcap_inflight_table->reach[key % SLOTS];
	u16 old = READ_ONCE(*reach);

	while (old < steps && !try_cmpxchg(reach, &old, steps))
		;
}

static __always_inline bool insert(u64 key, u64 read)
{
	for (unsigned int step = 0; step < STEPS_MAX; step++) {
		u64 *slot = slot_of(key, step);
		u64 old = READ_ONCE(*slot);

		if (old && (old & ~READ_TICKET) != read && !has_ended(old))
			continue;
		extend_reach(key, step + 1);
		if (try_cmpxchg(slot, &old, read | next_ticket(old)))
			return true;
	}
	return false;
}

/*
 * The current thread starts to read the object with @key. Returns false if the
 * table has no room.
 *
 * The cmpxchg orders this before the caller looks at the object's generation, and
 * pairs with the increment of that generation before provcap_inflight_next(): the
 * reader sees the write, or the writer sees the read.
 */
bool provcap_inflight_enter(u64 key)
{
	u64 read = make_read(current, key);

	WRITE_ONCE(*latest_of(current->pid), read);
	return insert(key, read);
}

/* @thread began to read @key before there were hooks, unless one has seen it. */
void provcap_inflight_adopt(struct task_struct *thread, u64 key)
{
	u64 *latest = latest_of(thread->pid), old = READ_ONCE(*latest);
	u64 read;

	rcu_read_lock();
	read = make_read(thread, key);
	rcu_read_unlock();
	if (FIELD_GET(READ_CALL, read) != NO_CALL &&
	    FIELD_GET(READ_TID, old) != thread->pid &&
	    try_cmpxchg(latest, &old, read))
		insert(key, read);
}

/* Whatever the current thread was reading, it no longer is. */
void provcap_inflight_leave(void)
{
	WRITE_ONCE(*latest_of(current->pid), current->pid);
}

/*
 * The read that the current system call has begun, or zero. Outside of a call the
 * last read counts only if the caller knows that it is @relaying that.
 */
u64 provcap_inflight_own(bool relaying)
{
	u64 latest = READ_ONCE(*latest_of(current->pid));
	u64 call = FIELD_GET(READ_CALL, latest);

	if (call != call_of(current) || (call == NO_CALL && !relaying) ||
	    FIELD_GET(READ_TID, latest) != current->pid)
		return 0;
	return latest & READ_OBJECT ? latest : 0;
}

/* Whether a thread that shares the current one's entry has read since it did. */
bool provcap_inflight_displaced(void)
{
	return FIELD_GET(READ_TID, READ_ONCE(*latest_of(current->pid))) !=
	       current->pid;
}

/* The next other thread that is reading @walk->key, or NULL. Under RCU. */
struct task_struct *provcap_inflight_next(struct provcap_inflight_walk *walk)
{
	while (walk->step <
	       READ_ONCE(provcap_inflight_table->reach[walk->key % SLOTS])) {
		u64 read = READ_ONCE(*slot_of(walk->key, walk->step++));
		struct task_struct *reader;

		if (!read || (read ^ walk->key) & READ_OBJECT ||
		    (read & READ_TID) == current->pid)
			continue;
		reader = reader_of(read);
		if (reader) {
			walk->read = read & ~READ_TICKET;
			return reader;
		}
	}
	return NULL;
}

int provcap_inflight_start(void)
{
	provcap_inflight_table = vzalloc(sizeof(*provcap_inflight_table));
	return provcap_inflight_table ? 0 : -ENOMEM;
}

void provcap_inflight_stop(void)
{
	vfree(provcap_inflight_table);
}
