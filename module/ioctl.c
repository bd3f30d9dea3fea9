// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "device.h"
#include "flow.h"
#include "health.h"
#include "hooks/hooks.h"
#include "marks.h"
#include "programs.h"
#include "stream.h"

/* All of this, and changes to the ring's hold, are under recorder_lock. */
static struct {
	const struct provcap_client *client; /* NULL unless attached */
	enum provcap_recorder_state state;
	pid_t pid;
	u64 seq; /* the first record that no recorder has taken */
} recorder = { .seq = 1 };
static DEFINE_MUTEX(recorder_lock);

static int get_layout(struct provcap_client *client, void *argument)
{
	struct provcap_layout *layout = argument;

	*layout = provcap_stream.layout;
	return 0;
}

static int get_status(struct provcap_client *client, void *argument)
{
	struct provcap_status *status = argument;

	memset(status, 0, sizeof(*status));
	provcap_health_report(status);

	mutex_lock(&recorder_lock);
	status->recorder = recorder.state;
	status->recorder_pid = recorder.pid;
	mutex_unlock(&recorder_lock);
	return 0;
}

static int attach(struct provcap_client *client, void *argument)
{
	struct provcap_cursor *cursor = argument;
	int error = -EBUSY;

	mutex_lock(&recorder_lock);
	if (!recorder.client) {
		recorder.client = client;
		recorder.state = PROVCAP_RECORDER_ATTACHED;
		recorder.pid = current->tgid;

		/* Its journal may end before the last recorder's cursor. */
		cursor->position = provcap_ring_tail(&provcap_stream.ring);
		cursor->seq = recorder.seq;
		WRITE_ONCE(provcap_stream.ring.hold, cursor->position);
		provcap_programs_enable(true);
		provcap_flow_forget();
		error = 0;
	}
	mutex_unlock(&recorder_lock);
	return error;
}

static int advance(struct provcap_client *client, void *argument)
{
	struct provcap_head head = provcap_ring_head(&provcap_stream.ring);
	const struct provcap_cursor *cursor = argument;

	if (cursor->position > head.position || cursor->seq > head.seq)
		return -EINVAL;
	WRITE_ONCE(client->seq, cursor->seq);

	mutex_lock(&recorder_lock);
	if (recorder.client == client) {
		recorder.seq = max(recorder.seq, cursor->seq);
		WRITE_ONCE(provcap_stream.ring.hold, cursor->position);
	}
	mutex_unlock(&recorder_lock);
	return 0;
}

static int detach(struct provcap_client *client, void *argument)
{
	int error = -EACCES;

	mutex_lock(&recorder_lock);
	if (recorder.client == client) {
		recorder.client = NULL;
		recorder.state = PROVCAP_RECORDER_NONE;
		recorder.pid = 0;
		provcap_programs_enable(false);
		WRITE_ONCE(provcap_stream.ring.hold, PROVCAP_HOLD_NOTHING);
		error = 0;
	}
	mutex_unlock(&recorder_lock);
	return error;
}

static int restate(struct provcap_client *client, void *argument)
{
	struct provcap_restate *restate = argument;

	if (READ_ONCE(recorder.client) != client)
		return -EACCES;
	if (restate->reserved || restate->next_pid > PID_MAX_LIMIT)
		return -EINVAL;
	if (!restate->next_pid)
		provcap_flow_forget();
	return provcap_describe_running(&restate->next_pid);
}

static int take_program(struct provcap_client *client, void *argument)
{
	if (READ_ONCE(recorder.client) != client)
		return -EACCES;
	return provcap_programs_take(argument);
}

/* When an argument grows, its row must go on accepting the older size. */
static const struct command {
	int (*run)(struct provcap_client *client, void *argument);
	size_t size;
	bool replies;
} commands[] = {
	[_IOC_NR(PROVCAP_IOC_LAYOUT)] = { get_layout,
					  sizeof(struct provcap_layout), true },
	[_IOC_NR(PROVCAP_IOC_STATUS)] = { get_status,
					  sizeof(struct provcap_status), true },
	[_IOC_NR(PROVCAP_IOC_ATTACH)] = { attach, sizeof(struct provcap_cursor),
					  true },
	[_IOC_NR(PROVCAP_IOC_ADVANCE)] = { advance,
					   sizeof(struct provcap_cursor) },
	[_IOC_NR(PROVCAP_IOC_DETACH)] = { detach,
					  sizeof(struct provcap_request) },
	[_IOC_NR(PROVCAP_IOC_RESTATE)] = { restate,
					   sizeof(struct provcap_restate),
					   true },
	[_IOC_NR(PROVCAP_IOC_TAKE_PROGRAM)] = { take_program,
						sizeof(struct provcap_program),
						true },
};

static int run(const struct command *command, struct provcap_client *client,
	       void __user *user, u32 size, struct provcap_request *request)
{
	int error = copy_struct_from_user(request, command->size, user, size);

	if (error)
		return error;
	if (request->flags)
		return -EINVAL;

	/* Find out before acting whether the reply can be delivered. */
	if (command->replies && copy_to_user(user, request, command->size))
		return -EFAULT;
	error = command->run(client, request);
	if (error || !command->replies)
		return error;

	request->size = size;
	return copy_to_user(user, request, command->size) ? -EFAULT : 0;
}

long provcap_ioctl(struct file *file, unsigned int number,
		   unsigned long argument)
{
	struct provcap_request __user *user = (void __user *)argument;
	unsigned int index = _IOC_NR(number);
	struct provcap_request *request;
	const struct command *command;
	int error;
	u32 size;

	if (number != _IO(PROVCAP_IOC_MAGIC, index) ||
	    index >= ARRAY_SIZE(commands) || !commands[index].run)
		return -ENOTTY;
	command = &commands[index];

	/* The descriptor may have been passed on, or privilege dropped. */
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	provcap_mark(current, PROVCAP_MARK_READER);

	if (get_user(size, &user->size))
		return -EFAULT;
	if (size < command->size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;

	request = kmalloc(command->size, GFP_KERNEL);
	if (!request)
		return -ENOMEM;
	error = run(command, file->private_data, user, size, request);
	kfree(request);
	return error;
}

/*
 * A recorder that leaves without detaching keeps its hold. Otherwise a kill and
 * then a flood would erase the evidence of both.
 */
void provcap_ioctl_release(struct provcap_client *client)
{
	mutex_lock(&recorder_lock);
	if (recorder.client == client) {
		recorder.client = NULL;
		recorder.state = PROVCAP_RECORDER_DEAD;
		provcap_programs_enable(false);
	}
	mutex_unlock(&recorder_lock);
}
