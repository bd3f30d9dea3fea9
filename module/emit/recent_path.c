// SPDX-License-Identifier: GPL-2.0
/* Keeps two printed paths for each CPU, with all that they depend on. */
#include <linux/fs_struct.h>
#include <linux/jiffies.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <provcap/record.h>

#include "object/path_walk.h"
#include "recent_path.h"

#define BYTES_MAX 256

/*
 * It holds no reference. A dentry and a mount are freed only after an RCU grace period, so their
 * addresses are hardly reused within a tick, and the name's hash is compared too.
 */
struct kept_path {
	struct path path;
	u64 name;
	struct path root;
	unsigned long tick;
	pid_t thread;
	unsigned int renames;
	bool is_printed;
	struct provcap_recent_path printed;
	char bytes[BYTES_MAX];
};

static DEFINE_PER_CPU(struct kept_path, kept_paths[2]);

const struct provcap_recent_path *
provcap_recent_path_find(const struct path *path, bool writes)
{
	struct kept_path *kept = this_cpu_ptr(&kept_paths[writes]);
	struct path root = current->fs ? data_race(current->fs->root) :
					 (struct path){};
	u64 name = READ_ONCE(path->dentry->d_name.hash_len);
	unsigned int renames = provcap_count_renames();

	if (path_equal(&kept->path, path) && kept->is_printed &&
	    kept->name == name && path_equal(&kept->root, &root) &&
	    kept->tick == jiffies && kept->thread == current->pid &&
	    !provcap_renamed_since(kept->renames) && !d_unlinked(path->dentry))
		return &kept->printed;

	/* These are taken before the path is printed, so a change in between is noticed. */
	kept->is_printed = false;
	kept->name = name;
	kept->root = root;
	kept->tick = jiffies;
	kept->renames = renames;
	return NULL;
}

void provcap_recent_path_offer(const struct path *path, bool writes,
			       const struct provcap_recent_path *printed)
{
	struct kept_path *kept = this_cpu_ptr(&kept_paths[writes]);
	const struct provcap_text *text = &printed->text,
				  *host = &printed->host;

	/* A path that has neither of these flags is that of a pipe or the like. */
	if ((text->flags != PROVCAP_VALUE_ON_HOST &&
	     text->flags != PROVCAP_VALUE_OTHER_ROOT) ||
	    text->size + host->size > BYTES_MAX)
		return;
	kept->path = *path;
	kept->thread = current->pid;
	kept->is_printed = true;
	kept->printed = *printed;
	kept->printed.text.bytes = memcpy(kept->bytes, text->bytes, text->size);
	if (host->size)
		kept->printed.host.bytes = memcpy(kept->bytes + text->size,
						  host->bytes, host->size);
}
