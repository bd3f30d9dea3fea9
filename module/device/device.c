// SPDX-License-Identifier: GPL-2.0
/* Registers /dev/provcap, and implements its open, close, mmap and poll. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"
#include "device.h"
#include "emit/output.h"
#include "health.h"
#include "recorder.h"
#include "state/task_flags.h"

static int device_open(struct inode *inode, struct file *file)
{
	struct provcap_client *client;

	/*
	 * Records hold the secrets of every user, so the mode of the device
	 * file is not protection enough.
	 */
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;

	client = kzalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	mutex_init(&client->text_lock);
	file->private_data = client;
	provcap_task_flag_set(current, PROVCAP_TASK_READER);
	return stream_open(inode, file);
}

/*
 * If the process has another descriptor for the device, its next read or ioctl
 * sets the flag again.
 */
static int device_flush(struct file *file, fl_owner_t owner)
{
	provcap_task_flag_clear(current, PROVCAP_TASK_READER);
	return 0;
}

/*
 * A mapping holds a reference to the file, so this runs only after the last
 * munmap().
 */
static int device_release(struct inode *inode, struct file *file)
{
	struct provcap_client *client = file->private_data;

	if (provcap_recorder_leave(client, PROVCAP_RECORDER_DEAD))
		provcap_health_changed();
	kvfree(client->text);
	mutex_destroy(&client->text_lock);
	kfree(client);
	return 0;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EPERM;
	vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);
	return remap_vmalloc_range(vma, provcap_output.memory, vma->vm_pgoff);
}

static __poll_t device_poll(struct file *file, poll_table *wait)
{
	const struct provcap_client *client = file->private_data;

	poll_wait(file, &provcap_output.readers, wait);
	if (READ_ONCE(provcap_output.announced_seq) > READ_ONCE(client->seq))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.flush = device_flush,
	.release = device_release,
	.read = provcap_device_read,
	.mmap = device_mmap,
	.poll = device_poll,
	.unlocked_ioctl = provcap_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "provcap",
	.fops = &operations,
	.mode = 0600,
};

int provcap_device_start(void)
{
	return misc_register(&device);
}

void provcap_device_stop(void)
{
	misc_deregister(&device);
}
