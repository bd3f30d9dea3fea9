/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Objects: what processes read and write. An identity is derived from the
 * kernel's own object each time, so nothing has to be stored or can go stale.
 */
#ifndef PROVCAP_OBJECT_H
#define PROVCAP_OBJECT_H

#include <linux/fs.h>

#include "event.h"

struct sock;

enum provcap_direction {
	PROVCAP_IN, /* from the object to the process */
	PROVCAP_OUT,
};

struct provcap_socket {
	const char *protocol;
	u64 inode;
	struct provcap_address local;
	struct provcap_address remote;
};

struct provcap_object {
	struct provcap_node node;
	/* Gives the path. NULL in a copy that may outlive the file. */
	struct file *file;
	bool mapped; /* some process has it in memory */
	bool remote; /* data may arrive in it from another host */
	bool fresh; /* see PROVCAP_RECORD_NEW_CHANNEL */
	bool lane; /* which way the data goes, in a channel that has two */
	struct provcap_socket socket; /* only for PROVCAP_NODE_SOCKET */
};

int provcap_object_start(void);
u64 provcap_object_disguise(const void *bytes, size_t size);

void provcap_node_of_inode(struct provcap_node *node,
			   const struct inode *inode);
void provcap_node_of_dentry(struct provcap_node *node, struct dentry *dentry);
void provcap_node_of_file(struct provcap_node *node, struct file *file);

/* These return false if no data can pass from one process to another there. */
bool provcap_object_of_file(struct provcap_object *object, struct file *file,
			    enum provcap_direction direction);
bool provcap_object_of_sock(struct provcap_object *object, struct sock *sk,
			    enum provcap_direction direction);

void provcap_object_for_reader(struct provcap_object *view,
			       const struct provcap_object *object,
			       struct task_struct *reader);

u16 provcap_object_event(const struct provcap_object *object,
			 enum provcap_direction direction);
void provcap_event_add_object(struct provcap_event *event,
			      const struct provcap_object *object);
void provcap_event_add_socket(struct provcap_event *event,
			      const struct provcap_object *object);

#endif
