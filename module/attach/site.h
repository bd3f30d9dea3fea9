/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sites: the places in the kernel from which hooks are called.
 *
 * A hook takes the leading arguments of its site, up to six, with their own
 * types. It runs with preemption off, under whatever locks the site holds, and
 * never sleeps, faults or allocates.
 */
#ifndef PROVCAP_SITE_H
#define PROVCAP_SITE_H

#include <linux/types.h>

#include <provcap/events.h>

enum provcap_site_kind {
	/* An LSM hook, once the security modules have allowed the operation. */
	PROVCAP_SITE_LSM,
	/* The entry of a function. */
	PROVCAP_SITE_FUNCTION,
	PROVCAP_SITE_TRACEPOINT,
	/*
	 * A function that has succeeded. On entry @hook gets a pointer to
	 * @state_size bytes and then the arguments, and returns whether the call
	 * is of interest. If it is and it returns no error, @done gets that state.
	 */
	PROVCAP_SITE_RETURN,
	/* The module notifier. @hook gets the new state and the module. */
	PROVCAP_SITE_MODULES,
};

struct provcap_site {
	const char *name;
	enum provcap_site_kind kind;
	void *hook;
	void *done;
	size_t state_size;
	/* Zero-ended. It is detached if all are disabled, and never if NULL. */
	const u8 *events;
	bool hot; /* it fires for every read or write */
	/* It keeps state, or acts for another task, so no cgroup rule ends it. */
	bool any_cgroup;
	/* For an LSM hook: the function that calls it, unless security_<name>. */
	const char *caller;
	bool cannot_refuse; /* that function returns nothing */
	const char *
		symbol_prefix; /* if not NULL, what a kprobe needs before its name */
	bool optional; /* a kernel that lacks it has no such events to miss */
};

/* Members of a site. */
#define PROVCAP_SITE(site, site_kind, function) \
	.name = #site, .kind = PROVCAP_SITE_##site_kind, .hook = (function)
#define PROVCAP_LSM(site, function) PROVCAP_SITE(site, LSM, function)
#define PROVCAP_FUNCTION(site, function) PROVCAP_SITE(site, FUNCTION, function)
#define PROVCAP_TRACEPOINT(site, function) \
	PROVCAP_SITE(site, TRACEPOINT, function)
#define PROVCAP_RETURN(site, state, on_entry, on_success)           \
	PROVCAP_SITE(site, RETURN, on_entry), .done = (on_success), \
					      .state_size = sizeof(state)

/* clang-format off */
#define PROVCAP_FOR(...) .events = (const u8[]){ __VA_ARGS__, 0 }
/* clang-format on */

#endif
