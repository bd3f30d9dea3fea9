// SPDX-License-Identifier: GPL-2.0
/*
 * read() of the device: a text log that grows. It starts at the oldest record
 * kept and gives end-of-file when caught up, which is what "tail -f" expects.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "common/reader.h"
#include "common/text.h"
#include "device.h"
#include "emit/output.h"
#include "state/task_flags.h"

struct provcap_log {
	struct provcap_reader reader;
	size_t length; /* of @line */
	size_t sent; /* how much of it has been read */
	u64 record[PROVCAP_RECORD_MAX / sizeof(u64)];
	char line[PROVCAP_LINE_MAX];
};

static bool next_line(struct provcap_log *log)
{
	struct provcap_record *record = (void *)log->record;

	if (!provcap_reader_next(&log->reader, record))
		return false;
	log->length = provcap_text_record(log->line, record);
	log->sent = 0;
	return true;
}

static ssize_t copy_lines(struct provcap_log *log, char __user *buffer,
			  size_t size)
{
	size_t copied = 0;

	while (copied < size && (log->sent < log->length || next_line(log))) {
		size_t part = min(size - copied, log->length - log->sent);

		if (copy_to_user(buffer + copied, log->line + log->sent, part))
			return copied ?: -EFAULT;
		log->sent += part;
		copied += part;
		if (signal_pending(current))
			break;
		cond_resched();
	}
	return copied;
}

ssize_t provcap_log_read(struct file *file, char __user *buffer, size_t size,
			 loff_t *offset)
{
	struct provcap_client *client = file->private_data;
	struct provcap_log *log;
	ssize_t result = -ENOMEM;

	provcap_mark(current, PROVCAP_MARK_READER);
	if (mutex_lock_interruptible(&client->log_lock))
		return -ERESTARTSYS;

	if (!client->log) {
		client->log =
			kvzalloc(sizeof(*client->log), GFP_KERNEL_ACCOUNT);
		if (client->log)
			provcap_reader_start(&client->log->reader,
					     &provcap_stream.ring, 0);
	}
	log = client->log;
	if (log) {
		result = copy_lines(log, buffer, size);
		WRITE_ONCE(client->seq,
			   log->sent < log->length ? 0 : log->reader.seq);
	}

	mutex_unlock(&client->log_lock);
	return result;
}
