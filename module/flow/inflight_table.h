/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lock-free table that holds the in-flight reads. inflight.h says what it is
 * for.
 *
 * This file deals only in numbers, and leaves tasks and registers to inflight.c,
 * so that the unit tests can build it in userspace. All of it is inline because
 * it runs for every read and write.
 *
 * A read is one word, so one cmpxchg claims or replaces a slot:
 *
 *	63                  40 39      32 31          22 21            0
 *	| top of object's key | version  | system call  |   thread id   |
 *
 * Only the copy in a slot has a version. Nothing removes a read when it ends: it
 * stays in its slot until another read finds that it has ended and takes the slot.
 */
#ifndef PROVCAP_INFLIGHT_TABLE_H
#define PROVCAP_INFLIGHT_TABLE_H

#include "common/portable.h"

#define PROVCAP_INFLIGHT_SLOTS (1 << 16)
#define PROVCAP_INFLIGHT_THREADS (1 << 14)
/* How many slots a read tries before the table counts as full. */
#define PROVCAP_INFLIGHT_STEPS_MAX 1024

#define PROVCAP_INFLIGHT_TID_MASK ((1ULL << 22) - 1)
#define PROVCAP_INFLIGHT_SYSCALL_SHIFT 22
#define PROVCAP_INFLIGHT_VERSION_ONE (1ULL << 32)
#define PROVCAP_INFLIGHT_VERSION_MASK (0xffULL << 32)
#define PROVCAP_INFLIGHT_OBJECT_MASK (~0ULL << 40)

/*
 * The largest value of the system call field. It stands for a read that is made
 * outside any system call, as by io_uring, and lasts until the thread's next read.
 */
#define PROVCAP_INFLIGHT_NO_SYSCALL 0x3ffU

struct provcap_inflight_table {
	/* A hash table of reads, by the object's key, with double hashing. */
	u64 reads[PROVCAP_INFLIGHT_SLOTS];
	/*
	 * For each first slot, the most steps that a read has ever needed to find
	 * room. A search can stop after that many.
	 */
	u16 max_steps[PROVCAP_INFLIGHT_SLOTS];
	/*
	 * The latest read of each thread, by the low bits of its id. This shows
	 * that the thread's earlier reads have ended, even if they were made by
	 * a system call of the same number.
	 */
	u64 latest[PROVCAP_INFLIGHT_THREADS];
};

/* A search for the reads of one object. Set @key, and zero the rest. */
struct provcap_inflight_walk {
	u64 key;
	unsigned int step;
	u64 read; /* the read that was found last */
};

/* @syscall is -1 outside a system call. */
static __always_inline u32 provcap_inflight_syscall_field(long syscall)
{
	return syscall & PROVCAP_INFLIGHT_NO_SYSCALL;
}

static __always_inline u64 provcap_inflight_read(u32 tid, long syscall, u64 key)
{
	return tid |
	       provcap_inflight_syscall_field(syscall)
		       << PROVCAP_INFLIGHT_SYSCALL_SHIFT |
	       (key & PROVCAP_INFLIGHT_OBJECT_MASK);
}

static __always_inline u32 provcap_inflight_tid(u64 read)
{
	return read & PROVCAP_INFLIGHT_TID_MASK;
}

static __always_inline u32 provcap_inflight_syscall(u64 read)
{
	return (u32)read >> PROVCAP_INFLIGHT_SYSCALL_SHIFT;
}

static __always_inline u64 *
provcap_inflight_latest(struct provcap_inflight_table *table, u32 tid)
{
	return &table->latest[tid % PROVCAP_INFLIGHT_THREADS];
}

/* The stride is odd, so the steps visit a different slot each time. */
static __always_inline u64 *
provcap_inflight_slot(struct provcap_inflight_table *table, u64 key,
		      unsigned int step)
{
	u64 stride = key / PROVCAP_INFLIGHT_SLOTS | 1;

	return &table->reads[(key + step * stride) % PROVCAP_INFLIGHT_SLOTS];
}

/*
 * Put @read in @slot if that still holds @old. The version changes even if a
 * thread only repeats its read, so the cmpxchg of another thread that has just
 * found the old read ended will fail (the ABA problem).
 */
static __always_inline bool provcap_inflight_replace(u64 *slot, u64 old,
						     u64 read)
{
	u64 version = (old + PROVCAP_INFLIGHT_VERSION_ONE) &
		      PROVCAP_INFLIGHT_VERSION_MASK;

	return try_cmpxchg(slot, &old, read | version);
}

/*
 * Whether the thread of @read is known to have moved on from it. If another
 * thread has since overwritten their shared entry, we cannot tell, and say no.
 */
static __always_inline bool
provcap_inflight_superseded(struct provcap_inflight_table *table, u64 read)
{
	u32 tid = provcap_inflight_tid(read);
	u64 latest = READ_ONCE(*provcap_inflight_latest(table, tid));

	return provcap_inflight_tid(latest) == tid && latest != read;
}

static __always_inline void
provcap_inflight_raise_max_steps(struct provcap_inflight_table *table, u64 key,
				 u16 steps)
{
	u16 *max_steps = &table->max_steps[key % PROVCAP_INFLIGHT_SLOTS];
	u16 old = READ_ONCE(*max_steps);

	while (old < steps && !try_cmpxchg(max_steps, &old, steps))
		;
}

/*
 * Give @read a slot that is empty, or holds the same read, or holds one that has
 * ended. @is_running tells whether a read's thread may still be in its system
 * call. Returns false if there is no such slot.
 */
static __always_inline bool
provcap_inflight_table_insert(struct provcap_inflight_table *table, u64 key,
			      u64 read, bool (*is_running)(u64 read))
{
	for (unsigned int step = 0; step < PROVCAP_INFLIGHT_STEPS_MAX; step++) {
		u64 *slot = provcap_inflight_slot(table, key, step);
		u64 old = READ_ONCE(*slot);
		u64 other = old & ~PROVCAP_INFLIGHT_VERSION_MASK;

		if (old && other != read &&
		    !provcap_inflight_superseded(table, other) &&
		    is_running(other))
			continue;
		provcap_inflight_raise_max_steps(table, key, step + 1);
		if (provcap_inflight_replace(slot, old, read))
			return true;
	}
	return false;
}

/* Make this the thread's latest read, which ends its other reads, and return it. */
static __always_inline u64 provcap_inflight_table_set_latest(
	struct provcap_inflight_table *table, u32 tid, long syscall, u64 key)
{
	u64 read = provcap_inflight_read(tid, syscall, key);

	WRITE_ONCE(*provcap_inflight_latest(table, tid), read);
	return read;
}

/* The thread @tid starts to read the object with @key. */
static __always_inline bool
provcap_inflight_table_enter(struct provcap_inflight_table *table, u32 tid,
			     long syscall, u64 key,
			     bool (*is_running)(u64 read))
{
	u64 read = provcap_inflight_table_set_latest(table, tid, syscall, key);

	return provcap_inflight_table_insert(table, key, read, is_running);
}

/*
 * The fast path of provcap_inflight_table_enter(), for a thread that repeats a
 * read which is still in the object's first slot. If this returns false, the
 * caller must take the slow path.
 */
static __always_inline bool
provcap_inflight_table_reenter(struct provcap_inflight_table *table, u32 tid,
			       long syscall, u64 key)
{
	u64 read = provcap_inflight_read(tid, syscall, key);
	u64 *slot = provcap_inflight_slot(table, key, 0);
	u64 old = READ_ONCE(*slot);

	WRITE_ONCE(*provcap_inflight_latest(table, tid), read);
	return (old & ~PROVCAP_INFLIGHT_VERSION_MASK) == read &&
	       provcap_inflight_replace(slot, old, read);
}

/*
 * Enter a read on behalf of another thread, which is blocked in it. If that
 * thread has an entry of its own, then the entry is newer, and this does nothing.
 */
static __always_inline void
provcap_inflight_table_add_blocked(struct provcap_inflight_table *table,
				   u32 tid, long syscall, u64 key,
				   bool (*is_running)(u64 read))
{
	u64 *latest = provcap_inflight_latest(table, tid);
	u64 read = provcap_inflight_read(tid, syscall, key);
	u64 old = READ_ONCE(*latest);

	if (provcap_inflight_syscall(read) != PROVCAP_INFLIGHT_NO_SYSCALL &&
	    provcap_inflight_tid(old) != tid && try_cmpxchg(latest, &old, read))
		provcap_inflight_table_insert(table, key, read, is_running);
}

/* End the thread's reads, by giving it a latest entry that names no object. */
static __always_inline void
provcap_inflight_table_leave(struct provcap_inflight_table *table, u32 tid)
{
	WRITE_ONCE(*provcap_inflight_latest(table, tid), tid);
}

/*
 * The thread's latest read if it was made by @syscall, and otherwise zero. Outside
 * a system call, nothing shows that the read belongs to the operation in progress,
 * so it counts only if the caller knows that it is @relaying what was read.
 */
static __always_inline u64
provcap_inflight_table_own(struct provcap_inflight_table *table, u32 tid,
			   long syscall, bool relaying)
{
	u64 latest = READ_ONCE(*provcap_inflight_latest(table, tid));
	u32 field = provcap_inflight_syscall(latest);

	if (field != provcap_inflight_syscall_field(syscall) ||
	    (field == PROVCAP_INFLIGHT_NO_SYSCALL && !relaying) ||
	    provcap_inflight_tid(latest) != tid)
		return 0;
	return latest & PROVCAP_INFLIGHT_OBJECT_MASK ? latest : 0;
}

/* A cheaper test, which is true whenever the above finds a read in @syscall. */
static __always_inline bool
provcap_inflight_table_may_own(struct provcap_inflight_table *table, u32 tid,
			       long syscall)
{
	u64 latest = READ_ONCE(*provcap_inflight_latest(table, tid));

	return provcap_inflight_syscall(latest) ==
		       provcap_inflight_syscall_field(syscall) &&
	       latest & PROVCAP_INFLIGHT_OBJECT_MASK;
}

/* Whether another thread has overwritten the latest entry that the two share. */
static __always_inline bool
provcap_inflight_table_displaced(struct provcap_inflight_table *table, u32 tid)
{
	u64 latest = READ_ONCE(*provcap_inflight_latest(table, tid));

	return provcap_inflight_tid(latest) != tid;
}

/*
 * Set @walk->read to the next read of the object that is not known to have ended,
 * passing over those of the thread @writer. Returns false if there is none.
 */
static __always_inline bool
provcap_inflight_table_next(struct provcap_inflight_table *table,
			    struct provcap_inflight_walk *walk, u32 writer)
{
	u16 *max_steps = &table->max_steps[walk->key % PROVCAP_INFLIGHT_SLOTS];

	while (walk->step < READ_ONCE(*max_steps)) {
		u64 *slot =
			provcap_inflight_slot(table, walk->key, walk->step++);
		u64 read = READ_ONCE(*slot) & ~PROVCAP_INFLIGHT_VERSION_MASK;

		if (!read ||
		    (read ^ walk->key) & PROVCAP_INFLIGHT_OBJECT_MASK ||
		    provcap_inflight_tid(read) == writer ||
		    provcap_inflight_superseded(table, read))
			continue;
		walk->read = read;
		return true;
	}
	return false;
}

#endif
