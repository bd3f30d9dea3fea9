/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets a hook use the kernel's locks under PREEMPT_RT, as well as without it.
 *
 * There a spinlock_t sleeps, and its holder can be preempted. A hook runs with preemption
 * off, so it must neither wait for such a lock nor spin until its holder has finished. It
 * tries the lock instead, and its caller does without whatever the lock protects.
 */
#ifndef PROVCAP_REAL_TIME_H
#define PROVCAP_REAL_TIME_H

#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/preempt.h>
#include <linux/spinlock.h>

#define COMPAT_REAL_TIME IS_ENABLED(CONFIG_PREEMPT_RT)

/* A sleeping lock has an owner, which must not be a task that we have interrupted. */
#define compat_hook_trylock(lock)                                \
	(!(COMPAT_REAL_TIME && (hardirq_count() || in_nmi())) && \
	 spin_trylock(lock))

/* Each returns whether it has the lock, which is then released in the usual way. */
#ifdef CONFIG_PREEMPT_RT
#define compat_hook_lock(lock) compat_hook_trylock(lock)
#define compat_hook_lock_irqsave(lock, flags) \
	((flags) = 0, compat_hook_trylock(lock))
#define compat_hook_lock_bh(lock) compat_hook_trylock(lock)
#define compat_hook_unlock_bh(lock) spin_unlock(lock)
#else
#define compat_hook_lock(lock)   \
	({                       \
		spin_lock(lock); \
		true;            \
	})
#define compat_hook_lock_irqsave(lock, flags)   \
	({                                      \
		spin_lock_irqsave(lock, flags); \
		true;                           \
	})
#define compat_hook_lock_bh(lock)   \
	({                          \
		spin_lock_bh(lock); \
		true;               \
	})
#define compat_hook_unlock_bh(lock) spin_unlock_bh(lock)
#endif

/* Whether to read a sequence count again, after a writer has disturbed that many @tries. */
static inline bool compat_may_await_writer(int tries)
{
	if (tries)
		cpu_relax();
	return !COMPAT_REAL_TIME || tries < 64;
}

/* Take a reference to @dentry, which the caller holds, or return false. */
static inline bool compat_hook_dget(struct dentry *dentry)
{
	if (!compat_hook_lock(&dentry->d_lock))
		return false;
	dget_dlock(dentry);
	spin_unlock(&dentry->d_lock);
	return true;
}

/* Whether a hook may call d_dname(). Only that of a DMA buffer takes a lock. */
static inline bool compat_may_ask_for_name(const struct dentry *dentry)
{
	return !COMPAT_REAL_TIME || dentry->d_sb->s_magic != DMA_BUF_MAGIC;
}

#endif
