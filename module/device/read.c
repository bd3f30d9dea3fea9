// SPDX-License-Identifier: GPL-2.0
/*
 * Implements read() on the device, which gives the records as lines of text.
 *
 * Reading starts at the oldest record in the ring. When the reader has caught
 * up it gets end-of-file instead of blocking, as from a growing file, which is
 * what "tail -f" expects.
 */
#include <linux/sched/signal.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "common/reader.h"
#include "common/text.h"
#include "device.h"
#include "emit/output.h"
#include "state/task_flags.h"

struct provcap_text_reader {
	struct provcap_reader reader;
	size_t length; /* of @line */
	size_t sent; /* how much of @line the user has read */
	u64 record[PROVCAP_RECORD_MAX / sizeof(u64)];
	char line[PROVCAP_LINE_MAX];
};

static bool next_line(struct provcap_text_reader *text)
{
	struct provcap_record *record = (void *)text->record;

	if (!provcap_reader_next(&text->reader, record))
		return false;
	text->length = provcap_text_record(text->line, record);
	text->sent = 0;
	return true;
}

static ssize_t copy_lines(struct provcap_text_reader *text, char __user *buffer,
			  size_t size)
{
	size_t copied = 0;

	while (copied < size &&
	       (text->sent < text->length || next_line(text))) {
		size_t part = min(size - copied, text->length - text->sent);

		if (copy_to_user(buffer + copied, text->line + text->sent,
				 part))
			return copied ?: -EFAULT;
		text->sent += part;
		copied += part;
		if (signal_pending(current))
			break;
		cond_resched();
	}
	return copied;
}

ssize_t provcap_device_read(struct file *file, char __user *buffer, size_t size,
			    loff_t *offset)
{
	struct provcap_client *client = file->private_data;
	struct provcap_text_reader *text;
	ssize_t result = -ENOMEM;

	provcap_task_flag_set(current, PROVCAP_TASK_READER);
	if (mutex_lock_interruptible(&client->text_lock))
		return -ERESTARTSYS;

	if (!client->text) {
		client->text =
			kvzalloc(sizeof(*client->text), GFP_KERNEL_ACCOUNT);
		if (client->text)
			provcap_reader_start(&client->text->reader,
					     &provcap_output.ring, 0);
	}
	text = client->text;
	if (text) {
		result = copy_lines(text, buffer, size);
		WRITE_ONCE(client->seq,
			   text->sent < text->length ? 0 : text->reader.seq);
	}

	mutex_unlock(&client->text_lock);
	return result;
}
