/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Describes a site: a place in the kernel at which one of our hooks is called.
 *
 * Each file in hooks/ defines its hooks with the macros of hook.h, and ends with
 * a table that has one struct provcap_site for each of them.
 */
#ifndef PROVCAP_SITE_H
#define PROVCAP_SITE_H

#include <linux/stringify.h>
#include <linux/types.h>

#include <provcap/events.h>

#include "compat/ftrace_callback.h"
#include "policy/filter.h"

struct module;
struct pt_regs;
struct tracepoint;

enum provcap_site_kind {
	/* An LSM hook, once the security modules have allowed the operation. */
	PROVCAP_SITE_LSM,
	/* The entry of a function. */
	PROVCAP_SITE_FUNCTION,
	PROVCAP_SITE_TRACEPOINT,
	/* The entry of a function and then its return, through a kretprobe. */
	PROVCAP_SITE_RETURN,
	/* The notifier chain that reports each change in a module's state. */
	PROVCAP_SITE_MODULES,
};

/* What a hook assumes of the type of an argument or a result. */
struct provcap_shape {
	const char *spelling;
	u8 size;
	bool is_pointer;
};

struct provcap_site {
	/* One of the macros below sets the members from here to @events. */
	const char *name;
	enum provcap_site_kind kind;

	/* Function and return sites: their prototype. @result is NULL if no hook uses it. */
	const struct provcap_shape *parameters, *result;
	size_t parameter_count;

	/* LSM and function sites: calls the hook from an ftrace callback. */
	void (*call_from_ftrace)(struct ftrace_regs *fregs);

	/*
	 * LSM sites under the engine "probe", which puts a kretprobe on @caller,
	 * saves the arguments on entry, and calls the hook on return.
	 */
	const char *caller;
	bool caller_is_void;
	void (*call_with_saved)(const unsigned long *saved);
	/*
	 * If not NULL, this is called instead when a security module refuses. Only
	 * a kretprobe sees that, so the site gets one under either engine.
	 */
	void (*call_if_refused)(const unsigned long *saved, int error);

	/* Tracepoint sites: registers or unregisters the probe. */
	int (*set_probe)(struct tracepoint *tracepoint,
			 const struct provcap_site *site, bool on);

	/* Return sites: both functions get the same @state_size bytes. */
	size_t state_size;
	bool (*call_on_entry)(void *state, struct pt_regs *regs);
	void (*call_on_return)(void *state, struct pt_regs *regs);

	/* The module notifier's hook. */
	void (*on_module)(unsigned long state, struct module *module);

	/*
	 * The types of event that need this site, ending with zero. The site is
	 * detached while the policy disables all of them. If this is NULL, the
	 * site is always attached.
	 */
	const u8 *events;
	/* The site fires for every read or write, and gets its own ftrace_ops. */
	bool hot;
	/*
	 * The hook runs even if the policy excludes the current task's cgroup,
	 * because it keeps state up to date or acts on behalf of another task.
	 */
	bool any_cgroup;
	/* If not NULL, a kprobe needs this before the name, as in "module:". */
	const char *symbol_prefix;
	/* If not NULL, the site is attached only while this module is loaded. */
	const char *module;
	/* A kernel that lacks the site has no such events, so none is missed. */
	bool optional;
	/* The site is attached only if the kernel lacks that of the row before, which is optional. */
	bool fallback;
};

/* Each row of a table starts with the macro for its kind of site. */
/* clang-format off */
#define PROVCAP_LSM(site)                                                      \
	.name = #site, .kind = PROVCAP_SITE_LSM,                               \
	.call_from_ftrace = lsm_thunk_##site,                                  \
	.caller = __stringify(security_##site),                                \
	.caller_is_void = __same_type(result_of_##site, void),                 \
	.call_with_saved = saved_thunk_##site

/* The same for an LSM site that also has a PROVCAP_REFUSAL_HOOK(). */
#define PROVCAP_LSM_WITH_REFUSAL(site)                                         \
	PROVCAP_LSM(site), .call_if_refused = refusal_thunk_##site

#define PROVCAP_FUNCTION(site)                                                 \
	.name = #site, .kind = PROVCAP_SITE_FUNCTION,                          \
	.parameters = parameters_of_##site,                                    \
	.parameter_count = ARRAY_SIZE(parameters_of_##site),                   \
	.call_from_ftrace = function_thunk_##site

#define PROVCAP_TRACEPOINT(site)                                               \
	.name = #site, .kind = PROVCAP_SITE_TRACEPOINT,                        \
	.set_probe = set_probe_##site

#define PROVCAP_RETURN(site)                                                   \
	.name = #site, .kind = PROVCAP_SITE_RETURN,                            \
	.parameters = parameters_of_##site,                                    \
	.parameter_count = ARRAY_SIZE(parameters_of_##site),                   \
	.result = result_shape_of_##site,                                      \
	.state_size = sizeof(*(state_of_##site)NULL),                          \
	.call_on_entry = entry_thunk_##site,                                   \
	.call_on_return = return_thunk_##site

#define PROVCAP_MODULE_NOTIFIER(hook)                                          \
	.name = "module_notifier", .kind = PROVCAP_SITE_MODULES,               \
	.on_module = (hook)

/* Sets @events. */
#define PROVCAP_FOR(...) .events = (const u8[]){ __VA_ARGS__, 0 }
/* clang-format on */

/* Whether the hook of @site runs for the current task. Preemption must be off. */
static __always_inline bool provcap_site_runs(const struct provcap_site *site)
{
	return site->any_cgroup || !provcap_filter_skips_current();
}

#endif
