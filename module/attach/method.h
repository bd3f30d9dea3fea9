/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to attach to a site. Private to this folder. */
#ifndef PROVCAP_METHOD_H
#define PROVCAP_METHOD_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "site.h"

/* Every argument of every site is passed in a register, whatever its type. */
typedef void provcap_hook(unsigned long, unsigned long, unsigned long,
			  unsigned long, unsigned long, unsigned long);

struct provcap_attachment {
	const struct provcap_site *site;
	bool attached;
	unsigned long ip; /* where ftrace attaches, once that is known */
	union {
		struct ftrace_ops ops;
		struct tracepoint *tracepoint;
		struct notifier_block notifier;
		struct {
			struct kretprobe probe;
			unsigned long misses_counted;
		};
	};
};

static inline int provcap_kprobe_error(int error)
{
	return error == -EINVAL || error == -EADDRNOTAVAIL ? -ENOENT : error;
}

/* Process context. Attaching gives -ENOENT if this kernel lacks the site. */
int provcap_ftrace_attach(struct provcap_attachment *attachment);
void provcap_ftrace_detach(struct provcap_attachment *attachment);
int provcap_tracepoint_attach(struct provcap_attachment *attachment);
void provcap_tracepoint_detach(struct provcap_attachment *attachment);
int provcap_notifier_attach(struct provcap_attachment *attachment);
void provcap_notifier_detach(struct provcap_attachment *attachment);
int provcap_return_attach(struct provcap_attachment *attachment);
void provcap_return_detach(struct provcap_attachment *attachment);
void provcap_return_count_misses(struct provcap_attachment *attachment);

#endif
