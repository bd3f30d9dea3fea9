/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the character device /dev/provcap, and the state of each open file.
 */
#ifndef PROVCAP_DEVICE_H
#define PROVCAP_DEVICE_H

#include <linux/fs.h>
#include <linux/mutex.h>

/* The state of one open file of the device. */
struct provcap_client {
	/*
	 * The first record that the client has not read, which poll() compares
	 * with the ring.
	 */
	u64 seq;
	/* The number at which its restatement began, while that is under way. */
	u64 restating_from;
	struct mutex text_lock; /* protects @text and its contents */
	struct provcap_text_reader *text; /* NULL until the first read() */
};

int provcap_device_start(void);
void provcap_device_stop(void);

ssize_t provcap_device_read(struct file *file, char __user *buffer, size_t size,
			    loff_t *offset);
long provcap_ioctl(struct file *file, unsigned int command,
		   unsigned long argument);

#endif
