/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/provcap. */
#ifndef PROVCAP_DEVICE_H
#define PROVCAP_DEVICE_H

#include <linux/fs.h>
#include <linux/mutex.h>

/* One open file. */
struct provcap_client {
	u64 seq; /* the first record that it has not read; poll() goes by this */
	struct mutex text_lock; /* covers @log and all that is in it */
	struct provcap_text_reader *text; /* NULL until the first read() */
};

int provcap_device_start(void);
void provcap_device_stop(void);

ssize_t provcap_device_read(struct file *file, char __user *buffer, size_t size,
			    loff_t *offset);
long provcap_ioctl(struct file *file, unsigned int command,
		   unsigned long argument);

#endif
