// SPDX-License-Identifier: GPL-2.0
/*
 * Works out which object an open file stands for, and adds an object's fields
 * to an event.
 */
#include <linux/fdtable.h>
#include <linux/magic.h>
#include <linux/major.h>
#include <linux/net.h>

#include "arch/arch.h"
#include "arch/enclave.h"
#include "compat/compat.h"
#include "compat/real_time.h"
#include "object.h"
#include "socket.h"
#include "terminal.h"

/*
 * A file on overlayfs is identified by the real file in the layer below, so it
 * has the same node as when the host uses that file directly.
 */
void provcap_node_of_dentry(struct provcap_node *node, struct dentry *dentry)
{
	provcap_node_of_inode(node, compat_real_inode(dentry));
}

bool provcap_dentry_mapped(struct dentry *dentry)
{
	return mapping_mapped(compat_real_inode(dentry)->i_mapping);
}

struct inode *provcap_real_inode(struct file *file)
{
	struct dentry *dentry = file->f_path.dentry;

	if (unlikely(dentry->d_flags & DCACHE_OP_REAL) &&
	    !compat_is_backing_file(file))
		return compat_real_inode(dentry);
	return file_inode(file);
}

void provcap_node_of_file(struct provcap_node *node, struct file *file)
{
	provcap_node_of_inode(node, provcap_real_inode(file));
}

/*
 * Whether FUSE has opened @file in order to pass the reads and writes of its own file on
 * to it. Unlike a file of overlayfs, the FUSE file does not tell which file that is, so
 * each of the two has its own node and its own path.
 */
bool provcap_is_passthrough(struct file *file)
{
	return compat_is_backing_file(file) &&
	       file_user_path(file)->dentry->d_sb->s_magic == FUSE_SUPER_MAGIC;
}

static const struct path *path_of(struct file *file)
{
	return provcap_is_passthrough(file) ? &file->f_path :
					      file_user_path(file);
}

/*
 * Whether this is /dev/null, zero, full, random or urandom. No process can read
 * back what another has written to those.
 */
static bool is_sink_device(const struct inode *inode)
{
	const unsigned int minors = BIT(3) | BIT(5) | BIT(7) | BIT(8) | BIT(9);

	return imajor(inode) == MEM_MAJOR && iminor(inode) < 32 &&
	       minors & BIT(iminor(inode));
}

static __always_inline void identify_inode(struct provcap_object *object,
					   struct file *file,
					   const struct inode *inode)
{
	provcap_object_init(object,
			    S_ISFIFO(inode->i_mode) ? PROVCAP_OBJECT_PIPE :
						      PROVCAP_OBJECT_FILE,
			    file);
	provcap_node_of_inode(&object->node, inode);
	object->mapped = mapping_mapped(inode->i_mapping);
	object->is_stream = S_ISFIFO(inode->i_mode);
}

bool provcap_object_of_inode(struct provcap_object *object, struct file *file,
			     const struct inode *inode,
			     enum provcap_direction direction)
{
	struct socket *socket;

	switch (inode->i_mode & S_IFMT) {
	case S_IFREG:
	case S_IFBLK:
	case S_IFIFO:
		break;
	case S_IFCHR:
		if (is_sink_device(inode))
			return false;
		if (provcap_object_of_terminal(object, file, direction))
			return true;
		if (unlikely(provcap_is_enclave(file))) {
			provcap_object_init(object, PROVCAP_OBJECT_FILE, file);
			object->node = provcap_enclave_node(file->private_data);
			object->mapped = true;
			return true;
		}
		break;
	case S_IFSOCK:
		socket = compat_socket_of(file);
		return socket && socket->sk &&
		       provcap_object_of_sock(object, socket->sk, direction);
	default:
		/* A directory, or the inode that all anonymous files share. */
		return false;
	}
	identify_inode(object, file, inode);
	return true;
}

bool provcap_object_of_file(struct provcap_object *object, struct file *file,
			    enum provcap_direction direction)
{
	return provcap_object_of_inode(object, file, provcap_real_inode(file),
				       direction);
}

/*
 * Describe any open file, for a record about the file itself rather than a flow
 * of its data.
 */
void provcap_object_describe_file(struct provcap_object *object,
				  struct file *file)
{
	struct socket *socket = compat_socket_of(file);

	if (socket && socket->sk)
		provcap_object_describe_sock(object, socket->sk);
	else
		identify_inode(object, file, provcap_real_inode(file));
}

/* Describe the memory of @task, which the caller keeps alive. */
void provcap_object_of_task(struct provcap_object *object,
			    struct task_struct *task)
{
	provcap_object_init(object, PROVCAP_OBJECT_MEMORY, NULL);
	object->node = provcap_task_node(task);
	object->mapped = true;
}

/*
 * Copy @object without its pointers to kernel objects, which may be freed once
 * the hook returns.
 */
void provcap_object_copy_detached(struct provcap_object *copy,
				  const struct provcap_object *object)
{
	*copy = *object;
	copy->file = NULL;
	copy->socket.local.name = copy->socket.remote.name = NULL;
	copy->new_channel = false;
}

/*
 * Given @object as the current process writes it, set @view to the same object
 * as @reader sees it.
 */
void provcap_object_for_reader(struct provcap_object *view,
			       const struct provcap_object *object,
			       struct task_struct *reader)
{
	*view = *object;
	view->new_channel = false;

	/*
	 * Leave out the path if the reader's may differ: it is in other
	 * namespaces, or at the other side of a terminal.
	 */
	if (READ_ONCE(reader->nsproxy) != current->nsproxy ||
	    object->type == PROVCAP_OBJECT_TERMINAL)
		view->file = NULL;

	if (object->type == PROVCAP_OBJECT_SOCKET) {
		swap(view->socket.local, view->socket.remote);
		view->socket.inode = 0;
		view->accepted = view->socket.local.address.family ?
					 !object->accepted :
					 view->socket.local.name != NULL;
	}
}

/* The type of the record for data that moves between a process and @object. */
u16 provcap_object_event(const struct provcap_object *object,
			 enum provcap_direction direction)
{
	static const u16 types[][2] = {
		[PROVCAP_OBJECT_FILE] = { PROVCAP_EVENT_FILE_READ,
					  PROVCAP_EVENT_FILE_WRITE },
		[PROVCAP_OBJECT_PIPE] = { PROVCAP_EVENT_PIPE_READ,
					  PROVCAP_EVENT_PIPE_WRITE },
		[PROVCAP_OBJECT_SOCKET] = { PROVCAP_EVENT_SOCKET_RECEIVE,
					    PROVCAP_EVENT_SOCKET_SEND },
		[PROVCAP_OBJECT_TERMINAL] = { PROVCAP_EVENT_TERMINAL_READ,
					      PROVCAP_EVENT_TERMINAL_WRITE },
		[PROVCAP_OBJECT_QUEUE] = { PROVCAP_EVENT_QUEUE_RECEIVE,
					   PROVCAP_EVENT_QUEUE_SEND },
		[PROVCAP_OBJECT_MEMORY] = { PROVCAP_EVENT_MEMORY_READ,
					    PROVCAP_EVENT_MEMORY_WRITE },
		[PROVCAP_OBJECT_ENCLAVE] = { PROVCAP_EVENT_ENCLAVE_READ,
					     PROVCAP_EVENT_ENCLAVE_ADD },
	};

	return types[object->type][direction];
}

void provcap_event_add_object(struct provcap_event *event,
			      const struct provcap_object *object)
{
	if (object->new_channel)
		event->header.flags |= PROVCAP_RECORD_NEW_CHANNEL;

	if (object->type == PROVCAP_OBJECT_SOCKET) {
		provcap_event_add_socket(event, object);
	} else if (object->type == PROVCAP_OBJECT_MEMORY) {
		provcap_event_add_node(event, PROVCAP_FIELD_TARGET,
				       &object->node);
	} else if (object->type == PROVCAP_OBJECT_ENCLAVE) {
		provcap_event_add_node(event, PROVCAP_FIELD_ENCLAVE,
				       &object->node);
	} else {
		provcap_event_add_node(event, PROVCAP_FIELD_FILE,
				       &object->node);
		if (object->file)
			provcap_event_add_open_path(
				event, path_of(object->file), object->file);
	}
}

/*
 * Add the file whose descriptor is the first argument of the current system call, and
 * return whether there is one. Another thread can replace a descriptor, so the caller
 * gives the @expected inode if it knows that. @node is as for provcap_event_begin_at().
 */
bool provcap_event_add_first_argument(struct provcap_event *event,
				      struct provcap_node *node,
				      const struct inode *expected)
{
	struct files_struct *files = current->files;
	unsigned long arguments[6];
	struct file *file;
	bool found;

	if (!files)
		return false;
	syscall_get_arguments(current, current_pt_regs(), arguments);
	if (!compat_hook_lock(&files->file_lock))
		return false;
	file = files_lookup_fd_locked(files, arguments[0]);
	found = file && (!expected || file_inode(file) == expected);
	if (found) {
		provcap_node_of_file(node, file);
		provcap_event_add_node(event, PROVCAP_FIELD_FILE, node);
		provcap_event_add_path(event, PROVCAP_FIELD_PATH,
				       &file->f_path);
	}
	spin_unlock(&files->file_lock);
	return found;
}

/*
 * Begin an event about the file at @path, and add its node and path. @node
 * receives the node, and must stay in place until the event is submitted.
 */
void provcap_event_begin_at(struct provcap_event *event, u16 type,
			    const struct path *path, struct provcap_node *node)
{
	provcap_node_of_dentry(node, path->dentry);
	provcap_event_begin(event, type);
	provcap_event_add_node(event, PROVCAP_FIELD_FILE, node);
	provcap_event_add_path(event, PROVCAP_FIELD_PATH, path);
}
