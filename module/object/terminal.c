// SPDX-License-Identifier: GPL-2.0
/*
 * Works out which terminal an open file stands for, and whether a flow uses its
 * input or its output.
 */
#include <linux/major.h>
#include <linux/tty.h>

#include "compat/real_time.h"
#include "opaque_id.h"
#include "terminal.h"

#define PTMX_MINOR 2

/* @tty is a real terminal, or the slave of a pseudo-terminal. */
struct provcap_node provcap_terminal_node(const struct tty_struct *tty,
					  bool output)
{
	return (struct provcap_node){
		.kind = PROVCAP_NODE_TERMINAL,
		.number = provcap_opaque_id_of_pointer(tty),
		.generation = output,
	};
}

/*
 * The terminal of @file, or NULL. The tty layer owns these device numbers, and
 * keeps a tty_file_private in each of their open files.
 */
static struct tty_struct *tty_of(const struct file *file)
{
	const struct tty_file_private *private = file->private_data;
	unsigned int major = imajor(file_inode(file));

	if (major == TTY_MAJOR ||
	    (major == TTYAUX_MAJOR && iminor(file_inode(file)) <= PTMX_MINOR) ||
	    major == UNIX98_PTY_SLAVE_MAJOR)
		return private ? private->tty : NULL;
	return NULL;
}

static bool is_master(const struct tty_struct *tty)
{
	return tty->driver->type == TTY_DRIVER_TYPE_PTY &&
	       tty->driver->subtype == PTY_TYPE_MASTER;
}

/* @file must be a character device. Returns false if it is not a terminal. */
bool provcap_object_of_terminal(struct provcap_object *object,
				struct file *file,
				enum provcap_direction direction)
{
	const struct tty_struct *tty = tty_of(file);
	bool master;

	if (!tty)
		return false;
	master = is_master(tty);
	provcap_object_init(object, PROVCAP_OBJECT_TERMINAL, file);
	object->node = provcap_terminal_node(
		master ? tty->link : tty, master == (direction == PROVCAP_IN));
	object->echoes = master && direction == PROVCAP_OUT &&
			 L_ECHO(tty->link);
	return true;
}

void provcap_terminal_turn_to_output(struct provcap_object *object)
{
	object->node.generation = true;
	object->echoes = false;
}

/*
 * Add the name of the controlling terminal of @task, if it has one. The lock of its signal
 * handlers keeps the terminal from being freed. Those are SLAB_TYPESAFE_BY_RCU, so they
 * can be locked even if @task is exiting.
 */
void provcap_event_add_terminal(struct provcap_event *event,
				struct task_struct *task)
{
	const struct tty_struct *tty = READ_ONCE(task->signal->tty);
	char *name = tty ? provcap_event_scratch(event, sizeof(tty->name)) :
			   NULL;
	struct sighand_struct *handlers;
	unsigned long flags;

	if (!name)
		return;
	*name = '\0';
	rcu_read_lock();
	handlers = rcu_dereference(task->sighand);
	if (handlers && compat_hook_lock_irqsave(&handlers->siglock, flags)) {
		tty = handlers == rcu_access_pointer(task->sighand) ?
			      task->signal->tty :
			      NULL;
		if (tty && tty->driver->major == UNIX98_PTY_SLAVE_MAJOR)
			snprintf(name, sizeof(tty->name), "pts/%d", tty->index);
		else if (tty)
			strscpy(name, tty->name, sizeof(tty->name));
		spin_unlock_irqrestore(&handlers->siglock, flags);
	}
	rcu_read_unlock();
	if (*name)
		provcap_event_add_string(event, PROVCAP_FIELD_TTY, name);
}
