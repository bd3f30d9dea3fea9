/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to attach to a site. Private to this folder. */
#ifndef PROVCAP_METHOD_H
#define PROVCAP_METHOD_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "site.h"

struct provcap_attachment {
	const struct provcap_site *site;
	const struct provcap_method *method; /* NULL unless it is attached */
	bool missing; /* it is wanted, and this kernel lacks it */
	unsigned long ip; /* where ftrace attaches, once that is known */
	union {
		struct ftrace_ops ops;
		struct tracepoint *tracepoint;
		struct notifier_block notifier;
		struct {
			struct kretprobe probe;
			char symbol[128];
			unsigned long misses_counted;
		};
	};
};

static inline int provcap_kprobe_error(int error)
{
	return error == -EINVAL || error == -EADDRNOTAVAIL ? -ENOENT : error;
}

/* Process context. Attaching gives -ENOENT if this kernel lacks the site. */
struct provcap_method {
	int (*attach)(struct provcap_attachment *attachment);
	void (*detach)(struct provcap_attachment *attachment);
	/* May be NULL. */
	void (*count_misses)(struct provcap_attachment *attachment);
};

extern const struct provcap_method provcap_ftrace_method;
extern const struct provcap_method provcap_tracepoint_method;
extern const struct provcap_method provcap_notifier_method;
extern const struct provcap_method provcap_return_method;
/* For an LSM site: a return probe on the function that calls the hook. */
extern const struct provcap_method provcap_security_method;

#endif
