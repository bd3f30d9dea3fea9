// SPDX-License-Identifier: GPL-2.0
/* Makes sharers of the processes that map a file to which another writes through a mapping. */
#include <linux/fs.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "sharing.h"

#define WATCHED_BITS (1 << 20)
/* This covers the processes that start while the time is being stored. */
#define START_MARGIN NSEC_PER_SEC

u64 provcap_sharers_until __read_mostly;

/* A bit for each file, by its key, that some process has mapped without becoming a sharer. */
static unsigned long *watched __read_mostly;

static bool may_be_written(const struct file *file)
{
	return inode_is_open_for_write(file_inode(file)) ||
	       mapping_writably_mapped(file->f_mapping);
}

void provcap_sharing_map_to_read(struct task_struct *task, u64 key,
				 const struct file *file)
{
	if (!may_be_written(file)) {
		if (!test_bit(key % WATCHED_BITS, watched))
			set_bit(key % WATCHED_BITS, watched);
		/* Pairs with the barrier below: we see the writer's file, or it sees the bit. */
		smp_mb();
		if (!may_be_written(file))
			return;
	}
	provcap_task_flag_set(task, PROVCAP_TASK_SEES_MEMORY);
}

void provcap_sharing_map_to_write(struct task_struct *task, u64 key)
{
	provcap_sharing_join(task);
	/* Pairs with the barrier above. */
	smp_mb();
	if (test_bit(key % WATCHED_BITS, watched))
		WRITE_ONCE(provcap_sharers_until,
			   ktime_get_boot_fast_ns() + START_MARGIN);
}

int provcap_sharing_start(void)
{
	watched = vzalloc(BITS_TO_BYTES(WATCHED_BITS));
	return watched ? 0 : -ENOMEM;
}

void provcap_sharing_stop(void)
{
	vfree(watched);
}
