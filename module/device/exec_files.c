// SPDX-License-Identifier: GPL-2.0
/*
 * Queues the files of executed programs in a fixed array of slots, and hands each
 * to the recorder as a proxy. A proxy is a pseudo file that passes reads and
 * fstat() on to a held file, which can therefore be evicted while it is open.
 */
#include <linux/magic.h>
#include <linux/file.h>

#include "compat/compat.h"
#include "compat/site_prototypes.h"
#include "emit/output.h"
#include "exec_files.h"
#include "flow/flow.h"
#include "held_file.h"
#include "pseudo_file.h"
#include "task_call.h"

#define SLOTS 512
/* How long a file may wait for the recorder to take it. */
#define EXPIRY (5 * HZ)

enum slot_state {
	SLOT_FREE,
	SLOT_BUSY,
	SLOT_FULL
};

/*
 * The task that changes @state to SLOT_BUSY owns the slot, until it sets
 * another state.
 */
static struct slot {
	int state;
	struct provcap_held_file *held;
	unsigned long since;
	u64 dedup_key; /* stands for this version of this file */
	struct provcap_program program;
} slots[SLOTS];

static bool queued; /* at least one slot may be full */
static bool wanted; /* a recorder is attached */

/*
 * Get the size and ctime that identify a version of a file. They are the values
 * that fstat() gives, which on overlayfs come from the real file.
 */
static void read_version(struct file *file, s64 *size, s64 *changed)
{
	const struct inode *inode = compat_real_inode(file->f_path.dentry);

	*size = i_size_read(inode);
	*changed = compat_inode_changed(inode);
}

void provcap_event_add_version(struct provcap_event *event, struct file *file)
{
	s64 size, changed;

	read_version(file, &size, &changed);
	provcap_event_add_number(event, PROVCAP_FIELD_SIZE, size);
	provcap_event_add_number(event, PROVCAP_FIELD_CHANGED, changed);
}

/*
 * Add the status change time of @file, by which a trace can tell that it was not written
 * while nothing was recorded. On FUSE, that time is whatever a user's daemon says.
 */
void provcap_event_add_changed(struct provcap_event *event, u16 id,
			       struct file *file)
{
	const struct inode *inode = compat_real_inode(file->f_path.dentry);

	if (S_ISREG(inode->i_mode) && inode->i_sb->s_magic != FUSE_SUPER_MAGIC)
		provcap_event_add_number(event, id,
					 compat_inode_changed(inode));
}

static bool claim_slot(struct slot *slot, int state)
{
	/* Pairs with the release in release_slot(). */
	return READ_ONCE(slot->state) == state &&
	       cmpxchg(&slot->state, state, SLOT_BUSY) == state;
}

static void release_slot(struct slot *slot, int state)
{
	/* Pairs with the cmpxchg by which the next user claims the slot. */
	smp_store_release(&slot->state, state);
}

/*
 * Files on FUSE are not hashed, because a user's daemon could block the
 * recorder in open() for ever.
 */
static bool is_on_fuse(struct file *file)
{
	const struct inode *inode = compat_real_inode(file->f_path.dentry);

	return str_has_prefix(inode->i_sb->s_type->name, "fuse");
}

/*
 * Queue @file for hashing, unless this version of it has been queued before. If
 * no slot is free, it is tried again at its next exec.
 */
void provcap_exec_files_queue(struct file *file,
			      const struct provcap_node *node,
			      const struct provcap_process *process)
{
	s64 size, changed;
	u64 dedup_key;

	read_version(file, &size, &changed);
	dedup_key = provcap_dedup_key(PROVCAP_EVENT_FILE_HASH, node,
				      changed ^ ror64(size, 32));
	if (!READ_ONCE(wanted) ||
	    provcap_filter_rules()->disabled[PROVCAP_EVENT_FILE_HASH] ||
	    provcap_dedup_seen(dedup_key) || is_on_fuse(file))
		return;

	for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
		if (!claim_slot(slot, SLOT_FREE))
			continue;
		slot->held = provcap_held_file_get(file, dedup_key);
		if (!slot->held) {
			release_slot(slot, SLOT_FREE);
			return;
		}
		slot->since = jiffies;
		slot->dedup_key = dedup_key;
		slot->program = (struct provcap_program){
			.process = *process,
			.node = *node,
			.size = size,
			.changed = changed,
			.modified = compat_inode_modified(
				compat_real_inode(file->f_path.dentry)),
		};
		provcap_dedup_add(dedup_key);
		release_slot(slot, SLOT_FULL);
		/* Pairs with the xchg in provcap_exec_files_take(). */
		smp_store_release(&queued, true);
		provcap_output_wake_now();
		if (current->in_execve && provcap_is_deleted(file_inode(file)))
			provcap_held_files_evict_inode(file_inode(file));
		return;
	}
}

static ssize_t proxy_read(struct kiocb *request, struct iov_iter *to)
{
	return provcap_held_file_read(request->ki_filp->private_data, to,
				      &request->ki_pos);
}

static int proxy_getattr(COMPAT_DECLARE_IDMAP_AND(const struct path *path),
			 struct kstat *stat, u32 mask, unsigned int flags)
{
	struct inode *inode = d_inode(path->dentry);
	int error = -ESTALE;

	/* An O_PATH descriptor can keep the inode after the proxy is closed. */
	inode_lock_shared(inode);
	if (inode->i_private)
		error = provcap_held_file_stat(inode->i_private, stat);
	inode_unlock_shared(inode);
	return error;
}

/* This cannot be opened again through /proc, so there is no other file. */
static int proxy_release(struct inode *inode, struct file *file)
{
	inode_lock(inode);
	inode->i_private = NULL;
	inode_unlock(inode);
	provcap_held_file_put(file->private_data);
	return 0;
}

static const struct file_operations proxy_operations = {
	.llseek = generic_file_llseek,
	.read_iter = proxy_read,
	.release = proxy_release,
};

static const struct inode_operations proxy_inode_operations = {
	.getattr = proxy_getattr,
};

/* Returns a descriptor, which then owns @held, or a negative error number. */
static int open_proxy(struct provcap_held_file *held, s64 size)
{
	int fd = provcap_held_file_open(held) ?: get_unused_fd_flags(O_CLOEXEC);
	struct file *proxy;

	if (fd < 0)
		return fd;
	proxy = provcap_pseudo_file_new(&proxy_operations);
	if (IS_ERR(proxy)) {
		put_unused_fd(fd);
		return PTR_ERR(proxy);
	}
	/* __FMODE_EXEC keeps the recorder's reads from being recorded. */
	proxy->f_flags |= O_LARGEFILE | __FMODE_EXEC;
	proxy->f_mode |= FMODE_LSEEK | FMODE_PREAD;
	proxy->private_data = held;
	file_inode(proxy)->i_private = held;
	file_inode(proxy)->i_op = &proxy_inode_operations;
	i_size_write(file_inode(proxy), size);
	fd_install(fd, proxy);
	return fd;
}

/*
 * Give the recorder a descriptor for a queued file, or return -ENOENT if there
 * is none.
 */
int provcap_exec_files_take(struct provcap_program *program)
{
	if (!xchg(&queued, false))
		return -ENOENT;
	for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
		struct provcap_held_file *held;

		if (!claim_slot(slot, SLOT_FULL))
			continue;
		WRITE_ONCE(queued, true);
		held = slot->held;
		*program = slot->program;
		release_slot(slot, SLOT_FREE);

		program->fd = open_proxy(held, program->size);
		if (program->fd < 0)
			provcap_held_file_put(held);
		return 0;
	}
	return -ENOENT;
}

/*
 * Release the files that have waited for at least @age jiffies. Each is queued
 * again at its next exec.
 */
static void drop_older(unsigned long age)
{
	for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
		if (jiffies - data_race(slot->since) < age ||
		    !claim_slot(slot, SLOT_FULL))
			continue;
		provcap_held_file_put(slot->held);
		provcap_dedup_remove(slot->dedup_key);
		release_slot(slot, SLOT_FREE);
	}
}

void provcap_exec_files_expire(void)
{
	drop_older(EXPIRY);
	provcap_held_files_sweep();
}

/* The recorder's lock serializes this and provcap_exec_files_disable(). */
int provcap_exec_files_enable(void)
{
	int error = provcap_pseudo_files_enable();

	if (error)
		return error;
	provcap_task_calls_enable();
	WRITE_ONCE(wanted, true);
	return 0;
}

void provcap_exec_files_disable(void)
{
	WRITE_ONCE(wanted, false);
	drop_older(0);
	provcap_task_calls_disable();
	provcap_pseudo_files_disable();
}

/* Release what hooks queued while the last recorder was leaving. */
void provcap_exec_files_stop(void)
{
	provcap_exec_files_disable();
}
