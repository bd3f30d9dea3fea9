// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/vmalloc.h>

#include "inflight.h"
#include "inflight_table.h"

struct provcap_inflight_table *provcap_inflight_table __read_mostly;

static bool is_currents(u64 read)
{
	return FIELD_GET(INFLIGHT_TID, read) == current->pid;
}

/* The thread that may still be in @read, or NULL. When in doubt, it is. */
static struct task_struct *reader_of(u64 read)
{
	pid_t tid = FIELD_GET(INFLIGHT_TID, read);
	u64 call = FIELD_GET(INFLIGHT_CALL, read);
	u64 latest = READ_ONCE(*inflight_latest(tid));
	struct task_struct *task;

	if (FIELD_GET(INFLIGHT_TID, latest) == tid &&
	    latest != (read & ~INFLIGHT_TICKET))
		return NULL;

	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	if (!task || READ_ONCE(task->flags) & PF_EXITING)
		return NULL;
	return call == INFLIGHT_NO_CALL || call == inflight_call(task) ? task :
									 NULL;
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
	u16 *reach = &provcap_inflight_table->reach[key % INFLIGHT_SLOTS];
	u16 old = READ_ONCE(*reach);

	while (old < steps && !try_cmpxchg(reach, &old, steps))
		;
}

static __always_inline bool insert(u64 key, u64 read)
{
	for (unsigned int step = 0; step < INFLIGHT_STEPS_MAX; step++) {
		u64 *slot = inflight_slot(key, step);
		u64 old = READ_ONCE(*slot);

		if (old && (old & ~INFLIGHT_TICKET) != read && !has_ended(old))
			continue;
		extend_reach(key, step + 1);
		if (try_cmpxchg(slot, &old, read | inflight_next_ticket(old)))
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
	u64 read = inflight_make_read(current, key);

	WRITE_ONCE(*inflight_latest(current->pid), read);
	return insert(key, read);
}

/* @thread began to read @key before there were hooks, unless one has seen it. */
void provcap_inflight_add_blocked(struct task_struct *thread, u64 key)
{
	u64 *latest = inflight_latest(thread->pid), old = READ_ONCE(*latest);
	u64 read;

	rcu_read_lock();
	read = inflight_make_read(thread, key);
	rcu_read_unlock();
	if (FIELD_GET(INFLIGHT_CALL, read) != INFLIGHT_NO_CALL &&
	    FIELD_GET(INFLIGHT_TID, old) != thread->pid &&
	    try_cmpxchg(latest, &old, read))
		insert(key, read);
}

/* Whatever the current thread was reading, it no longer is. */
void provcap_inflight_leave(void)
{
	WRITE_ONCE(*inflight_latest(current->pid), current->pid);
}

/*
 * The read that the current system call has begun, or zero. Outside of a call the
 * last read counts only if the caller knows that it is @relaying that.
 */
u64 provcap_inflight_own(bool relaying)
{
	u64 latest = READ_ONCE(*inflight_latest(current->pid));
	u64 call = FIELD_GET(INFLIGHT_CALL, latest);

	if (call != inflight_call(current) ||
	    (call == INFLIGHT_NO_CALL && !relaying) || !is_currents(latest))
		return 0;
	return latest & INFLIGHT_OBJECT ? latest : 0;
}

/* Whether a thread that shares the current one's entry has read since it did. */
bool provcap_inflight_displaced(void)
{
	return !is_currents(READ_ONCE(*inflight_latest(current->pid)));
}

/* The next other thread that is reading @walk->key, or NULL. Under RCU. */
struct task_struct *provcap_inflight_next(struct provcap_inflight_walk *walk)
{
	while (walk->step <
	       READ_ONCE(provcap_inflight_table
				 ->reach[walk->key % INFLIGHT_SLOTS])) {
		u64 read = READ_ONCE(*inflight_slot(walk->key, walk->step++));
		struct task_struct *reader;

		if (!read || (read ^ walk->key) & INFLIGHT_OBJECT ||
		    is_currents(read))
			continue;
		reader = reader_of(read);
		if (reader) {
			walk->read = read & ~INFLIGHT_TICKET;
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
