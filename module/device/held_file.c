// SPDX-License-Identifier: GPL-2.0
/* Holds files in a fixed array, and evicts those that would be in the way. */
#include <linux/file.h>
#include <linux/fs_context.h>
#include <linux/mount.h>
#include <linux/shmem_fs.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "compat/compat.h"
#include "compat/real_time.h"
#include "flow/flow.h"
#include "held_file.h"
#include "task_call.h"

/* A copy is given up beyond any of these. The second is for all together. */
#define COPY_SIZE_MAX SZ_1G
#define COPIED_PAGES_MAX (totalram_pages() / 8)
#define COPY_TIME_MAX (3 * HZ)
#define COPY_STEP SZ_64K
/* How long a task waits for an eviction, whose filesystem may not answer. */
#define WAIT_MAX (10 * HZ)

enum {
	IN_USE,
	MUST_EVICT,
	MUST_FREE,
};

struct provcap_held_file {
	unsigned long flags;
	/*
	 * Hooks compare these with their arguments, without a lock, and never
	 * follow them. A stale match only causes a needless eviction. On overlayfs
	 * the second of each is that of the real file. All are NULL once the
	 * references have been dropped.
	 */
	struct super_block *sb[2];
	struct inode *inode[2];
	/* Our share of sb[0]->s_active. While it changes, it errs on the high side. */
	int active;

	struct mutex lock; /* protects the rest, once the file is held */
	struct dentry *dentry; /* NULL once it is evicted */
	struct file *file; /* the open file, its copy, or NULL */
	struct kstat stat; /* of the original, after it was copied */
	long copied_pages;
	u64 dedup_key;
	struct work_struct work;
};

static struct provcap_held_file files[768];
#define END (files + ARRAY_SIZE(files))
static atomic_t referenced; /* how many files have a dentry */
static atomic_long_t copied_pages;
static struct workqueue_struct *workers;
static DECLARE_WAIT_QUEUE_HEAD(evictions);

/*
 * An overlay that a user has mounted may have other layers on that user's FUSE
 * daemon, which could then block a stat or the overlay's shutdown for ever. So we
 * hold the real file instead. Such an overlay cannot keep a file's data and its
 * metadata in different layers.
 */
static struct dentry *dentry_to_hold(struct file *file)
{
	struct dentry *dentry = file->f_path.dentry;

	return dentry->d_sb->s_user_ns == &init_user_ns ?
		       dentry :
		       compat_real_dentry(dentry);
}

/*
 * Hold the file that @file is open on, or return NULL if there is no room. If
 * its content is ever given up, @dedup_key is removed from the flow cache.
 */
struct provcap_held_file *provcap_held_file_get(struct file *file,
						u64 dedup_key)
{
	struct dentry *dentry = dentry_to_hold(file);
	struct inode *real = compat_real_inode(dentry);

	for (struct provcap_held_file *held = files; held < END; held++) {
		/* Pairs with the clear_bit_unlock() in do_work(). */
		if (test_bit(IN_USE, &held->flags) ||
		    test_and_set_bit_lock(IN_USE, &held->flags))
			continue;
		if (!compat_hook_dget(dentry)) {
			clear_bit_unlock(IN_USE, &held->flags);
			break;
		}
		atomic_inc(&referenced);
		held->dedup_key = dedup_key;
		WRITE_ONCE(held->active, 1);
		WRITE_ONCE(held->sb[0], dentry->d_sb);
		WRITE_ONCE(held->sb[1], real->i_sb);
		WRITE_ONCE(held->inode[0], d_inode(dentry));
		WRITE_ONCE(held->inode[1], real);
		/* @file's mount, or its overlay's, keeps the count above zero. */
		atomic_inc(&dentry->d_sb->s_active);
		/* Pairs with the acquire in dentry_of(). */
		smp_store_release(&held->dentry, dentry);
		return held;
	}
	return NULL;
}

static struct dentry *dentry_of(struct provcap_held_file *held)
{
	/* Pairs with the release in provcap_held_file_get(). */
	return smp_load_acquire(&held->dentry);
}

static void request(struct provcap_held_file *held, int flag)
{
	set_bit(flag, &held->flags);
	queue_work(workers, &held->work);
}

void provcap_held_file_put(struct provcap_held_file *held)
{
	request(held, MUST_FREE);
}

static int open_locked(struct provcap_held_file *held)
{
	/* vfs_create_mount() uses no other members. */
	struct fs_context context = { .root = dentry_of(held),
				      .sb_flags = SB_KERNMOUNT };
	struct path path = { .dentry = context.root };
	struct file *file;

	if (held->file)
		return 0;
	if (!path.dentry)
		return -ESTALE;
	WRITE_ONCE(held->active, 2);
	path.mnt = vfs_create_mount(&context);
	if (IS_ERR(path.mnt))
		return PTR_ERR(path.mnt);
	/*
	 * O_NONBLOCK avoids waiting for the holder of a lease to give it up.
	 * __FMODE_EXEC keeps the recorder's reads from being recorded.
	 */
	file = dentry_open(&path,
			   O_RDONLY | O_LARGEFILE | O_NOATIME | O_NONBLOCK |
				   __FMODE_EXEC,
			   current_cred());
	mntput(path.mnt);
	if (IS_ERR(file))
		return PTR_ERR(file);
	held->file = file;
	return 0;
}

/* Call this before reading. The file is opened with the caller's credentials. */
int provcap_held_file_open(struct provcap_held_file *held)
{
	int error = mutex_lock_killable(&held->lock);

	if (error)
		return error;
	error = open_locked(held);
	mutex_unlock(&held->lock);
	return error;
}

ssize_t provcap_held_file_read(struct provcap_held_file *held,
			       struct iov_iter *to, loff_t *position)
{
	ssize_t result = mutex_lock_killable(&held->lock);

	if (result)
		return result;
	result = held->file ? vfs_iter_read(held->file, to, position, 0) :
			      -ESTALE;
	mutex_unlock(&held->lock);
	return result;
}

static int stat_original(struct provcap_held_file *held)
{
	return vfs_getattr_nosec(&held->file->f_path, &held->stat,
				 STATX_BASIC_STATS, AT_STATX_SYNC_AS_STAT);
}

int provcap_held_file_stat(struct provcap_held_file *held, struct kstat *stat)
{
	int error = mutex_lock_killable(&held->lock);

	if (error)
		return error;
	if (!held->file)
		error = -ESTALE;
	else if (dentry_of(held))
		error = stat_original(held);
	if (!error)
		*stat = held->stat;
	mutex_unlock(&held->lock);
	return error;
}

static bool copy_bytes(struct file *from, struct file *to, loff_t size)
{
	unsigned long deadline = jiffies + COPY_TIME_MAX;
	void *buffer = kvmalloc(COPY_STEP, GFP_KERNEL);
	loff_t read = 0, written = 0;

	while (buffer && read < size && time_before(jiffies, deadline)) {
		ssize_t step = kernel_read(
			from, buffer, min_t(loff_t, COPY_STEP, size - read),
			&read);

		if (step <= 0 ||
		    kernel_write(to, buffer, step, &written) != step)
			break;
		cond_resched();
	}
	kvfree(buffer);
	return written == size;
}

/* Returns a copy of the file in memory, which can be swapped out, or NULL. */
static struct file *make_copy(struct provcap_held_file *held)
{
	struct file *copy;
	loff_t size;

	if (open_locked(held) || stat_original(held) ||
	    held->stat.size > COPY_SIZE_MAX)
		return NULL;
	size = held->stat.size;
	held->copied_pages = DIV_ROUND_UP(size, PAGE_SIZE);
	if (atomic_long_add_return(held->copied_pages, &copied_pages) >
	    COPIED_PAGES_MAX)
		return NULL;
	copy = shmem_file_setup("provcap", size, COMPAT_SHMEM_NORESERVE);
	if (IS_ERR(copy))
		return NULL;
	copy->f_flags |= __FMODE_EXEC;
	/* The reader learns from the later stat if the file changed meanwhile. */
	if (copy_bytes(held->file, copy, size) && !stat_original(held))
		return copy;
	__fput_sync(copy);
	return NULL;
}

/*
 * Put @copy, which may be NULL, in the place of the file, and drop all
 * references to the original. They are gone when this returns.
 */
static void replace(struct provcap_held_file *held, struct file *copy)
{
	struct dentry *dentry = dentry_of(held);
	struct super_block *sb;

	if (held->file)
		__fput_sync(held->file);
	held->file = copy;
	if (!copy) {
		atomic_long_sub(held->copied_pages, &copied_pages);
		held->copied_pages = 0;
	}
	if (!dentry)
		return;
	/* Overlayfs closes its real file with fput(), which is put off. */
	flush_delayed_fput();
	sb = dentry->d_sb;
	WRITE_ONCE(held->dentry, NULL);
	dput(dentry);
	deactivate_super(sb);
	for (size_t i = 0; i < ARRAY_SIZE(held->sb); i++) {
		WRITE_ONCE(held->sb[i], NULL);
		WRITE_ONCE(held->inode[i], NULL);
	}
	atomic_dec(&referenced);
}

static void do_work(struct work_struct *work)
{
	struct provcap_held_file *held =
		container_of(work, struct provcap_held_file, work);
	bool unwanted = test_and_clear_bit(MUST_FREE, &held->flags);

	mutex_lock(&held->lock);
	if (unwanted) {
		replace(held, NULL);
	} else if (test_bit(MUST_EVICT, &held->flags) && dentry_of(held)) {
		replace(held, make_copy(held));
		if (!held->file)
			provcap_dedup_remove(held->dedup_key);
	}
	if (!dentry_of(held))
		clear_bit(MUST_EVICT, &held->flags);
	mutex_unlock(&held->lock);
	/* Pairs with the test_and_set_bit_lock() in provcap_held_file_get(). */
	if (unwanted)
		clear_bit_unlock(IN_USE, &held->flags);
	wake_up_all(&evictions);
}

static bool is_evicting_from(const struct super_block *sb)
{
	for (struct provcap_held_file *held = files; held < END; held++) {
		if (test_bit(MUST_EVICT, &held->flags) &&
		    (READ_ONCE(held->sb[0]) == sb ||
		     READ_ONCE(held->sb[1]) == sb))
			return true;
	}
	return false;
}

static void await_evictions(void *sb)
{
	/* No user waits for a kernel thread, and it may be one of the workers. */
	if (!(current->flags & PF_KTHREAD))
		wait_event_killable_timeout(evictions, !is_evicting_from(sb),
					    WAIT_MAX);
	deactivate_super(sb);
}

/*
 * Have the current task wait for the evictions from @sb before it returns to
 * userspace. It takes a reference, so that it is the one to shut the filesystem
 * down, however long that takes.
 */
static void await_evictions_later(struct super_block *sb)
{
	/*
	 * After a stale match, @sb may already be shutting down. Otherwise the
	 * caller has a reference, so ours is not the last.
	 */
	if (current->flags & PF_KTHREAD || !atomic_inc_not_zero(&sb->s_active))
		return;
	if (!provcap_task_call(await_evictions, sb))
		atomic_dec(&sb->s_active);
}

/* Evict the files that hold @inode, which is losing its last link. */
void provcap_held_files_evict_inode(struct inode *inode)
{
	bool found = false;

	if (likely(!atomic_read(&referenced)))
		return;
	for (struct provcap_held_file *held = files; held < END; held++) {
		if (READ_ONCE(held->inode[0]) != inode &&
		    READ_ONCE(held->inode[1]) != inode)
			continue;
		request(held, MUST_EVICT);
		found = true;
	}
	if (found)
		await_evictions_later(inode->i_sb);
}

/* How many active references @sb has, apart from those of held files. */
static int other_users(struct super_block *sb)
{
	int ours = 0;

	for (struct provcap_held_file *held = files; held < END; held++) {
		if (READ_ONCE(held->sb[0]) == sb)
			ours += READ_ONCE(held->active);
	}
	return atomic_read(&sb->s_active) - ours;
}

/*
 * The caller is about to drop an active reference to @sb. Evict the files on it,
 * if only they would keep it from being shut down.
 */
void provcap_held_files_evict_if_last(struct super_block *sb)
{
	bool found = false;

	if (likely(!atomic_read(&referenced)) || other_users(sb) > 1)
		return;
	/*
	 * Do not wait for a file again. The task gets here once more at the end
	 * of await_evictions(), even if that gave up.
	 */
	for (struct provcap_held_file *held = files; held < END; held++) {
		if (READ_ONCE(held->sb[0]) != sb ||
		    test_bit(MUST_EVICT, &held->flags))
			continue;
		request(held, MUST_EVICT);
		found = true;
	}
	if (found)
		await_evictions_later(sb);
}

/*
 * Evict what the hooks have missed: a file that was deleted before it was held,
 * or whose last mounts went away at the same time, or in a kernel thread.
 */
void provcap_held_files_sweep(void)
{
	for (struct provcap_held_file *held = files; held < END; held++) {
		struct dentry *dentry;

		if (!mutex_trylock(&held->lock))
			continue;
		dentry = dentry_of(held);
		if (dentry && (provcap_is_deleted(d_inode(dentry)) ||
			       other_users(dentry->d_sb) <= 0))
			request(held, MUST_EVICT);
		mutex_unlock(&held->lock);
	}
}

int provcap_held_files_start(void)
{
	for (struct provcap_held_file *held = files; held < END; held++) {
		mutex_init(&held->lock);
		INIT_WORK(&held->work, do_work);
	}
	workers = alloc_workqueue("provcap", WQ_UNBOUND, 0);
	return workers ? 0 : -ENOMEM;
}

/* Every file must have been put. This waits until they are all released. */
void provcap_held_files_stop(void)
{
	destroy_workqueue(workers);
}
