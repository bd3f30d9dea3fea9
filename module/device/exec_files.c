// SPDX-License-Identifier: GPL-2.0
/*
 * Holds the files of executed programs in a fixed array of slots, until the
 * recorder takes them.
 */
#include <linux/cred.h>
#include <linux/file.h>

#include "compat/compat.h"
#include "emit/output.h"
#include "exec_files.h"
#include "flow/flow.h"

#define SLOTS 512
/*
 * How long a file may wait for the recorder. Our reference prevents its
 * filesystem from being unmounted, so a slow recorder must not prolong it.
 */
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
	struct file *file;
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

void provcap_event_add_changed(struct provcap_event *event, struct file *file)
{
	s64 size, changed;

	read_version(file, &size, &changed);
	provcap_event_add_number(event, PROVCAP_FIELD_CHANGED, changed);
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
		slot->file = get_file(file);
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
		return;
	}
}

static int open_for_reading(const struct path *path)
{
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;

	if (fd < 0)
		return fd;
	/* O_NONBLOCK avoids waiting for the holder of a lease to give it up. */
	file = dentry_open(path,
			   O_RDONLY | O_LARGEFILE | O_NOATIME | O_NONBLOCK |
				   __FMODE_EXEC,
			   current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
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
		struct file *file;

		if (!claim_slot(slot, SLOT_FULL))
			continue;
		WRITE_ONCE(queued, true);
		file = slot->file;
		*program = slot->program;
		release_slot(slot, SLOT_FREE);

		program->fd = open_for_reading(&file->f_path);
		fput(file);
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
		fput(slot->file);
		provcap_dedup_remove(slot->dedup_key);
		release_slot(slot, SLOT_FREE);
	}
}

void provcap_exec_files_expire(void)
{
	drop_older(EXPIRY);
}

void provcap_exec_files_enable(bool enable)
{
	WRITE_ONCE(wanted, enable);
	if (!enable)
		drop_older(0);
}

void provcap_exec_files_stop(void)
{
	drop_older(0);
}
