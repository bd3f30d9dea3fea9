// SPDX-License-Identifier: GPL-2.0
/*
 * Checks the arguments of the device's ioctls, and dispatches them from one
 * table.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "arch/enclave.h"
#include "device.h"
#include "emit/output.h"
#include "exec_files.h"
#include "flow/flow.h"
#include "health.h"
#include "hooks/hooks.h"
#include "policy/policy.h"
#include "recorder.h"
#include "state/task_flags.h"

static int get_layout(struct provcap_client *client, void *argument)
{
	struct provcap_layout *layout = argument;

	*layout = provcap_output.layout;
	return 0;
}

static int get_status(struct provcap_client *client, void *argument)
{
	/* A recorder asks before it ends, and needs to know what its last losses were. */
	if (provcap_recorder_is(client))
		provcap_health_report_missed();
	provcap_health_report(argument);
	return 0;
}

static int attach(struct provcap_client *client, void *argument)
{
	return provcap_recorder_attach(client, argument);
}

static int advance(struct provcap_client *client, void *argument)
{
	struct provcap_head head = provcap_ring_head(&provcap_output.ring);
	const struct provcap_cursor *cursor = argument;

	if (cursor->position > head.position || cursor->seq > head.seq)
		return -EINVAL;
	WRITE_ONCE(client->seq, cursor->seq);
	if (provcap_recorder_advance(client, cursor))
		provcap_health_changed();
	return 0;
}

static int detach(struct provcap_client *client, void *argument)
{
	return provcap_recorder_leave(client, PROVCAP_RECORDER_NONE) ? 0 :
								       -EACCES;
}

static int restate(struct provcap_client *client, void *argument)
{
	struct provcap_restate *restate = argument;
	int error;

	if (restate->reserved || restate->next_pid > PID_MAX_LIMIT)
		return -EINVAL;
	if (!restate->next_pid) {
		provcap_flow_clear_cache();
		provcap_policy_restate();
		provcap_health_beat(0);
		WRITE_ONCE(client->restating_from,
			   provcap_ring_head(&provcap_output.ring).seq);
	}
	error = provcap_describe_running(&restate->next_pid);
	if (!error && !restate->next_pid)
		provcap_health_beat(xchg(&client->restating_from, 0));
	return error;
}

static int take_program(struct provcap_client *client, void *argument)
{
	return provcap_exec_files_take(argument);
}

static int set_policy(struct provcap_client *client, void *argument)
{
	return provcap_policy_set(argument);
}

static int get_policy(struct provcap_client *client, void *argument)
{
	return provcap_policy_get(argument);
}

static int lock_policy(struct provcap_client *client, void *argument)
{
	provcap_policy_lock();
	return 0;
}

static int next_enclave(struct provcap_client *client, void *argument)
{
	return provcap_enclave_next(argument);
}

static int read_enclave(struct provcap_client *client, void *argument)
{
	return provcap_enclave_read(argument);
}

enum trait {
	REPLIES = 1, /* the argument is copied back, even after an error */
	RECORDER_ONLY = 2,
	CHANGES_STATUS = 4,
};

/*
 * @last is the last member that the argument had when the command was first
 * released. It never changes: an argument that ends there is always accepted,
 * however the structure has grown since.
 */
#define COMMAND(name, function, type, last, ...)                          \
	[_IOC_NR(PROVCAP_IOC_##name)] = { function, sizeof(struct type),  \
					  offsetofend(struct type, last), \
					  __VA_ARGS__ }

static const struct command {
	int (*run)(struct provcap_client *client, void *argument);
	size_t size;
	size_t least_size;
	unsigned int traits;
	u32 flags; /* the request flags that the command accepts */
} commands[] = {
	COMMAND(LAYOUT, get_layout, provcap_layout, cells, REPLIES),
	COMMAND(STATUS, get_status, provcap_status, reserved, REPLIES),
	COMMAND(ATTACH, attach, provcap_cursor, seq, REPLIES | CHANGES_STATUS,
		PROVCAP_ATTACH_BURSTS),
	COMMAND(ADVANCE, advance, provcap_cursor, seq, 0,
		PROVCAP_ADVANCE_STALLED | PROVCAP_ADVANCE_JOURNAL_LOST),
	COMMAND(DETACH, detach, provcap_request, flags, CHANGES_STATUS),
	COMMAND(RESTATE, restate, provcap_restate, reserved,
		REPLIES | RECORDER_ONLY),
	COMMAND(TAKE_PROGRAM, take_program, provcap_program, reserved,
		REPLIES | RECORDER_ONLY),
	COMMAND(SET_POLICY, set_policy, provcap_policy, refusal,
		REPLIES | CHANGES_STATUS),
	COMMAND(GET_POLICY, get_policy, provcap_policy, refusal, REPLIES),
	COMMAND(LOCK_POLICY, lock_policy, provcap_request, flags,
		CHANGES_STATUS),
	COMMAND(NEXT_ENCLAVE, next_enclave, provcap_enclave_next, enclave.tcs,
		REPLIES),
	COMMAND(READ_ENCLAVE, read_enclave, provcap_enclave_read, enclave,
		REPLIES),
};

static int run(const struct command *command, struct provcap_client *client,
	       void __user *user, u32 size, struct provcap_request *request)
{
	size_t reply_size = min_t(size_t, size, command->size);
	int error = copy_struct_from_user(request, command->size, user, size);

	if (error)
		return error;
	if (request->flags & ~command->flags)
		return -EINVAL;

	if (command->traits & RECORDER_ONLY && !provcap_recorder_is(client))
		return -EACCES;

	/*
	 * Test that the reply can be written before running the command, so
	 * that its result is not lost.
	 */
	if (command->traits & REPLIES &&
	    copy_to_user(user, request, reply_size))
		return -EFAULT;
	error = command->run(client, request);
	if (!error && command->traits & CHANGES_STATUS)
		provcap_health_changed();

	*request = (struct provcap_request){ .size = size };
	if (command->traits & REPLIES &&
	    copy_to_user(user, request, reply_size))
		return -EFAULT;
	return error;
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

	/*
	 * Check again for each ioctl. Since the open, the descriptor may have
	 * been passed to another process, or this one may have dropped its
	 * privilege.
	 */
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	provcap_task_flag_set(current, PROVCAP_TASK_READER);

	if (get_user(size, &user->size))
		return -EFAULT;
	if (size < command->least_size)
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
