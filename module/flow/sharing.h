/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which processes are sharers: those that can see what another process writes to its
 * memory. Data that reaches such memory invalidates the cached flows of all sharers, and of no
 * other process. A wrong guess that a process is one only costs records.
 *
 * A process is a sharer if it writes to shared memory itself, or maps a file that is open for
 * writing. A file can also be mapped for writing after others have mapped it. Nothing tells who
 * those are, so every process that exists by then becomes a sharer.
 *
 * These functions work in any context.
 */
#ifndef PROVCAP_SHARING_H
#define PROVCAP_SHARING_H

#include "common/flow_cache.h"
#include "state/task_flags.h"

/* All processes that started before this time since boot are sharers. */
extern u64 provcap_sharers_until;

int provcap_sharing_start(void);
void provcap_sharing_stop(void);

/* @key is the cache key of the file. */
void provcap_sharing_map_to_read(struct task_struct *task, u64 key,
				 const struct file *file);
void provcap_sharing_map_to_write(struct task_struct *task, u64 key);

/* From now on, another process can see what @task writes to its memory, and the reverse. */
static inline void provcap_sharing_join(struct task_struct *task)
{
	provcap_task_flag_set(task, PROVCAP_TASK_SEES_MEMORY);
	provcap_task_flag_set(task, PROVCAP_TASK_SHARES_MEMORY);
}

static __always_inline bool provcap_is_sharer(const struct task_struct *task)
{
	return provcap_task_flag_test(task, PROVCAP_TASK_SEES_MEMORY) ||
	       task->group_leader->start_boottime <
		       READ_ONCE(provcap_sharers_until);
}

/* @key is the cache key of the process of @task. Every process maps some file. */
static __always_inline struct provcap_flow_end
provcap_process_end(const struct task_struct *task, u64 key)
{
	return (struct provcap_flow_end){
		.key = key,
		.mapped_in = provcap_is_sharer(task) ? PROVCAP_SHARERS :
						       PROVCAP_MAPPERS,
		.mapped_out = provcap_task_flag_test(
				      task, PROVCAP_TASK_SHARES_MEMORY) ?
				      PROVCAP_SHARERS :
				      PROVCAP_NO_CIRCLE,
	};
}

static __always_inline struct provcap_flow_end provcap_object_end(u64 key,
								  bool mapped)
{
	if (!mapped)
		return (struct provcap_flow_end){ .key = key };
	return (struct provcap_flow_end){ key, PROVCAP_SHARERS,
					  PROVCAP_MAPPERS };
}

#endif
