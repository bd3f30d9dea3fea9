/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how hooks record an operation that the kernel has refused. Each function takes
 * the operation's result, and does nothing unless that is a refusal. They need task
 * context, with preemption off.
 */
#ifndef PROVCAP_DENIAL_H
#define PROVCAP_DENIAL_H

#include "hooks.h"

/* Sets the events of a site whose hook records either @name or a refusal. */
#define FOR_EVENT_OR_DENIAL(name) PROVCAP_FOR(EVENT(name), EVENT(ACCESS_DENIED))

/* If this returns true, add the object to @event and call provcap_denial_submit(). */
bool provcap_denial_begin(struct provcap_event *event, const char *operation,
			  long result);
void provcap_denial_submit(struct provcap_event *event);

void provcap_deny_file(const char *operation, long result,
		       const struct path *path);
/* @dentry may be negative. The caller has locked its parent. */
void provcap_deny_name(const char *operation, long result,
		       struct vfsmount *mount, struct dentry *dentry);
void provcap_deny_task(const char *operation, long result,
		       struct task_struct *target, int signal);

/*
 * open(O_CREAT) asks whether it may create @name before it knows whether that exists.
 * So such a refusal is recorded only if the open then fails.
 */
void provcap_deny_creation(long result, const struct path *parent,
			   const char *name);
void provcap_forget_denied_creation(void);

#endif
