/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Defines the interface of a method, which is one mechanism for attaching to a
 * site. Only the files in this folder use it.
 */
#ifndef PROVCAP_METHOD_H
#define PROVCAP_METHOD_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "site.h"

struct provcap_attachment {
	const struct provcap_site *site;
	const struct provcap_method *method; /* NULL unless it is attached */
	bool wanted; /* the policy needs the site */
	bool missing; /* the site is wanted, but this kernel lacks it */
	bool differs; /* this kernel's prototype is not the hook's */
	unsigned long ip; /* the address for ftrace, or zero until known */
	union {
		struct ftrace_ops ops;
		struct tracepoint *tracepoint;
		struct {
			struct kretprobe probe;
			char symbol[128];
			unsigned long misses_counted;
		};
	};
};

/* Turn the errors by which kprobes refuse a symbol into -ENOENT. */
static inline int provcap_kprobe_error(int error)
{
	return error == -EINVAL || error == -EADDRNOTAVAIL ? -ENOENT : error;
}

/*
 * These run in process context. attach() returns -ENOENT if this kernel lacks
 * the site.
 */
struct provcap_method {
	int (*attach)(struct provcap_attachment *attachment);
	void (*detach)(struct provcap_attachment *attachment);
	/* Counts the calls that the hook has missed as drops. May be NULL. */
	void (*count_misses)(struct provcap_attachment *attachment);
};

void provcap_notifier_call(unsigned long state, struct module *module);

extern const struct provcap_method provcap_ftrace_method;
extern const struct provcap_method provcap_tracepoint_method;
extern const struct provcap_method provcap_notifier_method;
extern const struct provcap_method provcap_return_method;
/* Attaches to an LSM site with a kretprobe on its security_*() function. */
extern const struct provcap_method provcap_security_method;

void provcap_ftrace_retry_detach(void);
void provcap_ftrace_stay_if_stranded(void);

int provcap_check_prototypes(struct provcap_attachment *attachments,
			     size_t count);

#endif
