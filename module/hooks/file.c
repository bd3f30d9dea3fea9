// SPDX-License-Identifier: GPL-2.0
/* Opening, reading and writing, of whatever has a descriptor. */
#include "compat/compat.h"
#include "flow.h"
#include "hooks.h"

/*
 * An overlay repeats each operation on a backing file, and exec opens and reads
 * the program before it is certain to run it. Both have a record of their own.
 */
static bool is_own_doing(const struct file *file)
{
	return !provcap_in_kernel_thread() && !current->in_execve &&
	       !compat_is_backing_file(file);
}

static const char *access_text(const struct file *file)
{
	if (file->f_mode & FMODE_WRITE)
		return file->f_mode & FMODE_READ ? "rw" : "w";
	return file->f_mode & FMODE_READ ? "r" : "";
}

static void on_open(struct file *file)
{
	bool created = file->f_mode & FMODE_CREATED ||
		       file->f_flags & __O_TMPFILE;
	struct provcap_event event;
	struct provcap_node node;

	/* The first open of an exec comes before in_execve is set. */
	if (!is_own_doing(file) || file->f_flags & __FMODE_EXEC)
		return;

	provcap_node_of_file(&node, file);
	provcap_event_begin(&event, created ? PROVCAP_EVENT_FILE_CREATE :
					      PROVCAP_EVENT_FILE_OPEN);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &node);
	provcap_event_add_path(&event, PROVCAP_FIELD_PATH, &file->f_path);
	provcap_event_add_string(&event, PROVCAP_FIELD_ACCESS,
				 access_text(file));
	provcap_event_submit(&event);
	if (created)
		provcap_flow_reached(&node);
}

/* Also for sockets: sendfile() and splice() can bypass the socket hooks. */
static void on_permission(struct file *file, int mask)
{
	if (is_own_doing(file))
		provcap_flow_file(file,
				  mask & MAY_WRITE ? PROVCAP_OUT : PROVCAP_IN);
}

const struct provcap_site provcap_file_sites[] = {
	PROVCAP_LSM(file_open, on_open),
	PROVCAP_LSM(file_permission, on_permission),
	{},
};
