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
	bool hot; /* it fires for every read or write */
	void *done;
	size_t state_size;
	enum provcap_class class; /* of the events that a missed return loses */
};

#define PROVCAP_LSM(site, function)                                         \
	{                                                                   \
		.name = #site, .kind = PROVCAP_SITE_LSM, .hook = (function) \
	}
#define PROVCAP_HOT_LSM(site, function)                                      \
	{                                                                    \
		.name = #site, .kind = PROVCAP_SITE_LSM, .hook = (function), \
		.hot = true                                                  \
	}
#define PROVCAP_FUNCTION(site, function)                      \
	{                                                     \
		.name = #site, .kind = PROVCAP_SITE_FUNCTION, \
		.hook = (function)                            \
	}
#define PROVCAP_TRACEPOINT(site, function)                      \
	{                                                       \
		.name = #site, .kind = PROVCAP_SITE_TRACEPOINT, \
		.hook = (function)                              \
	}
#define PROVCAP_RETURN(site, event_class, state, on_entry, on_success) \
	{                                                              \
		.name = #site, .kind = PROVCAP_SITE_RETURN,            \
		.hook = (on_entry), .done = (on_success),              \
		.state_size = sizeof(state),                           \
		.class = PROVCAP_CLASS_##event_class                   \
	}

#endif
