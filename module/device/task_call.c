// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a function as task work.
 *
 * The kernel does not export task_work_add(). But the last fput() of a file
 * neither sleeps nor allocates, and queues the file's release method as task
 * work. So a few pseudo files are kept ready, and each call uses one up.
 */
#include <linux/file.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "pseudo_file.h"
#include "task_call.h"

struct call {
	void (*function)(void *argument); /* NULL if the file was not used */
	void *argument;
};

/* Hooks take files out with xchg(). Only refill() puts them in. */
static struct file *spares[32];
static bool enabled;
static DEFINE_MUTEX(refill_lock); /* protects @enabled */

static int release(struct inode *inode, struct file *file)
{
	struct call *call = file->private_data;

	if (call->function)
		call->function(call->argument);
	kfree(call);
	return 0;
}

static const struct file_operations operations = { .release = release };

static struct file *new_spare(void)
{
	struct call *call = kzalloc(sizeof(*call), GFP_KERNEL);
	struct file *file = call ? provcap_pseudo_file_new(&operations) : NULL;

	if (IS_ERR_OR_NULL(file)) {
		kfree(call);
		return NULL;
	}
	file->private_data = call;
	return file;
}

static void refill(struct work_struct *work)
{
	mutex_lock(&refill_lock);
	for (size_t i = 0; enabled && i < ARRAY_SIZE(spares); i++) {
		/* Pairs with the xchg in provcap_task_call(). */
		if (!READ_ONCE(spares[i]))
			smp_store_release(&spares[i], new_spare());
	}
	mutex_unlock(&refill_lock);
}

static DECLARE_WORK(refill_work, refill);

void provcap_task_calls_enable(void)
{
	mutex_lock(&refill_lock);
	enabled = true;
	mutex_unlock(&refill_lock);
	refill(NULL);
}

void provcap_task_calls_disable(void)
{
	mutex_lock(&refill_lock);
	enabled = false;
	for (size_t i = 0; i < ARRAY_SIZE(spares); i++) {
		struct file *file = xchg(&spares[i], NULL);

		if (file)
			fput(file);
	}
	mutex_unlock(&refill_lock);
	cancel_work_sync(&refill_work);
}

/*
 * Have the current task call @function, or return false if no file is ready. If
 * the task has already run its last task work, a kernel thread makes the call.
 */
bool provcap_task_call(void (*function)(void *argument), void *argument)
{
	for (size_t i = 0; i < ARRAY_SIZE(spares); i++) {
		/* Pairs with the release in refill(). */
		struct file *file = xchg(&spares[i], NULL);

		if (!file)
			continue;
		*(struct call *)file->private_data =
			(struct call){ function, argument };
		schedule_work(&refill_work);
		fput(file);
		return true;
	}
	return false;
}
