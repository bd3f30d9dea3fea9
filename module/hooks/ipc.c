// SPDX-License-Identifier: GPL-2.0
/*
 * Records the use of System V and POSIX message queues, and the creation of
 * pseudo-terminals.
 */
#include <linux/file.h>
#include <linux/ipc.h>
#include <linux/tty.h>
/* This header relies on those above. */
#include <linux/devpts_fs.h>

#include "flow/flow.h"
#include "hooks.h"
#include "object/opaque_id.h"
#include "object/terminal.h"

/*
 * The node has both the queue's id and its address. An id is unique only within
 * an IPC namespace, and an address is reused once the queue is freed.
 */
static void identify_sysv_queue(struct provcap_object *object,
				const struct kern_ipc_perm *queue)
{
	provcap_object_init(object, PROVCAP_OBJECT_QUEUE, NULL);
	object->node = (struct provcap_node){
		.kind = PROVCAP_NODE_QUEUE,
		.volume = provcap_opaque_id_of_pointer(queue),
		.number = queue->id,
	};
}

PROVCAP_LSM_HOOK(msg_queue_msgsnd, (struct kern_ipc_perm *, queue),
		 (struct msg_msg *, message), (int, flags))
{
	struct provcap_object object;

	identify_sysv_queue(&object, queue);
	provcap_flow(&object, PROVCAP_OUT);
}

/*
 * If @receiver was already waiting for a message, this runs in the sending
 * task.
 */
PROVCAP_LSM_HOOK(msg_queue_msgrcv, (struct kern_ipc_perm *, queue),
		 (struct msg_msg *, message), (struct task_struct *, receiver),
		 (long, type), (int, mode))
{
	struct provcap_object object;

	identify_sysv_queue(&object, queue);
	provcap_flow_into(receiver, &object);
}

/*
 * No site is given the queue's file, so look up the descriptor as the kernel is
 * about to.
 */
static void record_posix_queue(int descriptor, enum provcap_direction direction)
{
	fmode_t mode = direction == PROVCAP_IN ? FMODE_READ : FMODE_WRITE;
	struct file *file = fget(descriptor);
	struct provcap_object object;

	if (!file)
		return;
	if (file->f_mode & mode &&
	    !strcmp(file_inode(file)->i_sb->s_type->name, "mqueue") &&
	    provcap_object_of_file(&object, file, direction)) {
		object.type = PROVCAP_OBJECT_QUEUE;
		provcap_flow(&object, direction);
	}
	fput(file);
}

PROVCAP_FUNCTION_HOOK(do_mq_timedsend, (mqd_t, descriptor),
		      (const char __user *, message), (size_t, size),
		      (unsigned int, priority), (struct timespec64 *, timeout))
{
	record_posix_queue(descriptor, PROVCAP_OUT);
}

PROVCAP_FUNCTION_HOOK(do_mq_timedreceive, (mqd_t, descriptor),
		      (char __user *, message), (size_t, size),
		      (unsigned int __user *, priority),
		      (struct timespec64 *, timeout))
{
	record_posix_queue(descriptor, PROVCAP_IN);
}

/* @slave is the tty_struct of the new pseudo-terminal's slave side. */
PROVCAP_FUNCTION_HOOK(devpts_pty_new, (struct pts_fs_info *, filesystem),
		      (int, index), (void *, slave))
{
	struct provcap_node input = provcap_terminal_node(slave, false);
	struct provcap_node output = provcap_terminal_node(slave, true);
	struct provcap_event event;

	provcap_event_begin(&event, PROVCAP_EVENT_TERMINAL_CREATE);
	event.header.flags |= PROVCAP_RECORD_NEW_CHANNEL;
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &input);
	provcap_event_add_node(&event, PROVCAP_FIELD_OUTPUT, &output);
	provcap_event_submit(&event);
	provcap_flow_new_channel(&input);
	provcap_flow_new_channel(&output);
}

const struct provcap_site provcap_ipc_sites[] = {
	{ PROVCAP_LSM(msg_queue_msgsnd), PROVCAP_FOR(EVENT(QUEUE_SEND)) },
	{ PROVCAP_LSM(msg_queue_msgrcv), PROVCAP_FOR(EVENT(QUEUE_RECEIVE)),
	  .any_cgroup = true },
	{ PROVCAP_FUNCTION(do_mq_timedsend), PROVCAP_FOR(EVENT(QUEUE_SEND)) },
	{ PROVCAP_FUNCTION(do_mq_timedreceive),
	  PROVCAP_FOR(EVENT(QUEUE_RECEIVE)) },
	{ PROVCAP_FUNCTION(devpts_pty_new),
	  PROVCAP_FOR(EVENT(TERMINAL_CREATE)) },
	{},
};
