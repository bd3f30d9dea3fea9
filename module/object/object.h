/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Describes objects, the things that processes read and write: files, pipes,
 * sockets, terminals and so on.
 *
 * An object's identity is derived from the kernel's own structures each time
 * that it is needed, so the module stores nothing about it that could go stale.
 */
#ifndef PROVCAP_OBJECT_H
#define PROVCAP_OBJECT_H

#include <linux/fs.h>

#include "emit/event.h"
#include "identity.h"

struct unix_address;

enum provcap_direction {
	PROVCAP_IN, /* from the object to the process */
	PROVCAP_OUT,
};

/* The type of an object decides which events its flows are recorded as. */
enum provcap_object_type {
	PROVCAP_OBJECT_FILE,
	PROVCAP_OBJECT_PIPE,
	PROVCAP_OBJECT_SOCKET,
	PROVCAP_OBJECT_TERMINAL,
	PROVCAP_OBJECT_QUEUE,
	PROVCAP_OBJECT_MEMORY, /* the memory of another process */
	/*
	 * An enclave as pages are added or read; once mapped, it counts as a
	 * file.
	 */
	PROVCAP_OBJECT_ENCLAVE,
};

/* One end of a socket. It has an IP address, or a unix name, or neither. */
struct provcap_socket_end {
	struct provcap_address address;
	const struct unix_address *name; /* NULL in a detached copy */
};

struct provcap_socket {
	const char *protocol;
	u64 inode;
	u64 handshake; /* see PROVCAP_FIELD_HANDSHAKE; zero if it is left out */
	struct provcap_socket_end local;
	struct provcap_socket_end remote;
};

struct provcap_object {
	struct provcap_node node;
	/*
	 * The file that gives the path. It is NULL in a detached copy, which
	 * may outlive the file.
	 */
	struct file *file;
	u8 type;
	bool mapped; /* some process has it mapped */
	bool remote; /* data can arrive in it without any hook running */
	bool new_channel; /* see PROVCAP_RECORD_NEW_CHANNEL */
	bool echoes; /* it is a terminal's input, and is copied to the output */
	/* Which of a connection's two directions the data takes. */
	bool reverse;
	/* It is a pipe, or an established TCP or unix stream, and so can have bursts. */
	bool is_stream;
	bool accepted; /* such a stream leads to a client */
	struct provcap_socket socket; /* only for PROVCAP_OBJECT_SOCKET */
};

/* Initialize all of @object except its node and socket. */
static inline void provcap_object_init(struct provcap_object *object,
				       enum provcap_object_type type,
				       struct file *file)
{
	object->file = file;
	object->type = type;
	object->mapped = object->remote = object->new_channel = false;
	object->echoes = object->reverse = object->is_stream = false;
	object->accepted = false;
}

void provcap_node_of_dentry(struct provcap_node *node, struct dentry *dentry);
bool provcap_dentry_mapped(struct dentry *dentry);
struct inode *provcap_real_inode(struct file *file);
void provcap_node_of_file(struct provcap_node *node, struct file *file);
bool provcap_is_passthrough(struct file *file);

/*
 * Returns false if data cannot pass from one process to another through @file.
 */
bool provcap_object_of_file(struct provcap_object *object, struct file *file,
			    enum provcap_direction direction);
/* The same, given the result of provcap_real_inode(). */
bool provcap_object_of_inode(struct provcap_object *object, struct file *file,
			     const struct inode *inode,
			     enum provcap_direction direction);
void provcap_object_of_task(struct provcap_object *object,
			    struct task_struct *task);
void provcap_object_describe_file(struct provcap_object *object,
				  struct file *file);

void provcap_object_copy_detached(struct provcap_object *copy,
				  const struct provcap_object *object);
void provcap_object_for_reader(struct provcap_object *view,
			       const struct provcap_object *object,
			       struct task_struct *reader);

u16 provcap_object_event(const struct provcap_object *object,
			 enum provcap_direction direction);
void provcap_event_add_object(struct provcap_event *event,
			      const struct provcap_object *object);
bool provcap_event_add_first_argument(struct provcap_event *event,
				      struct provcap_node *node,
				      const struct inode *expected);
void provcap_event_begin_at(struct provcap_event *event, u16 type,
			    const struct path *path, struct provcap_node *node);

#endif
