// SPDX-License-Identifier: GPL-2.0
/*
 * A module cannot register an LSM. But the BPF LSM calls an empty function,
 * bpf_lsm_<hook>, at every hook that the modules before it have allowed, and
 * ftrace can attach to that like to any other function.
 *
 * To unregister an ftrace_ops waits for grace periods, so sites share one and are
 * told apart by address. A hot site has its own, which spares it that lookup.
 */
#include <linux/hash.h>

#include "arch/arch.h"
#include "method.h"

#define ROUTE_BITS 8

/* Only ever added to, under the attachment lock, and never filled. */
static struct route {
	unsigned long ip;
	const struct provcap_site *site;
} routes[1 << ROUTE_BITS] __read_mostly;

static struct ftrace_ops shared_ops;
static unsigned int shared_users;

static __always_inline void call(const struct provcap_site *site,
				 struct ftrace_regs *fregs)
{
	preempt_disable_notrace();
	if (provcap_site_runs(site))
		site->call_from_ftrace(fregs);
	preempt_enable_notrace();
}

static void on_hot_call(unsigned long ip, unsigned long parent_ip,
			struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	call(ops->private, fregs);
}

/* The route for @ip, or the empty one where it would go. */
static __always_inline struct route *route_of(unsigned long ip)
{
	u32 index = hash_32(ip, ROUTE_BITS);

	while (READ_ONCE(routes[index].ip) != ip && READ_ONCE(routes[index].ip))
		index = (index + 1) % ARRAY_SIZE(routes);
	return &routes[index];
}

/* A site's route is in place before its code is patched, which syncs all CPUs. */
static void on_shared_call(unsigned long ip, unsigned long parent_ip,
			   struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	const struct route *route = route_of(ip);

	if (likely(route->ip == ip))
		call(route->site, fregs);
}

/*
 * ftrace would compare the name with that of every function in the kernel, for
 * each site. A kprobe that is never armed finds the place far sooner.
 */
static int locate(struct provcap_attachment *attachment)
{
	const struct provcap_site *site = attachment->site;
	const char *prefix = site->kind == PROVCAP_SITE_LSM ?
				     "bpf_lsm_" :
				     site->symbol_prefix;
	char name[KSYM_NAME_LEN];
	struct kprobe probe = { .symbol_name = name,
				.flags = KPROBE_FLAG_DISABLED };
	int error;

	snprintf(name, sizeof(name), "%s%s", prefix ?: "", site->name);
	error = register_kprobe(&probe);
	if (error)
		return provcap_kprobe_error(error);
	attachment->ip = provcap_ftrace_address(&probe);
	unregister_kprobe(&probe);
	return attachment->ip ? 0 : -ENOENT;
}

/* An empty filter means every function, so @ops is never registered with one. */
static int start_ops(struct ftrace_ops *ops, ftrace_func_t function,
		     const struct provcap_attachment *attachment)
{
	int error;

	*ops = (struct ftrace_ops){
		.func = function,
		.private = (void *)attachment->site,
		/* Makes "sysctl kernel.ftrace_enabled=0" fail. */
		.flags = FTRACE_OPS_FL_PERMANENT,
	};
	error = ftrace_set_filter_ip(ops, attachment->ip, 0, 0) ?:
			register_ftrace_function(ops);
	if (error)
		ftrace_free_filter(ops);
	return error;
}

/* Waits for hooks that are running. */
static void stop_ops(struct ftrace_ops *ops)
{
	unregister_ftrace_function(ops);
	ftrace_free_filter(ops);
}

static int attach(struct provcap_attachment *attachment)
{
	int error = attachment->ip ? 0 : locate(attachment);
	struct route *route;

	if (error)
		return error;
	if (attachment->site->hot)
		return start_ops(&attachment->ops, on_hot_call, attachment);

	route = route_of(attachment->ip);
	route->site = attachment->site;
	WRITE_ONCE(route->ip, attachment->ip);
	error = shared_users ?
			ftrace_set_filter_ip(&shared_ops, attachment->ip, 0,
					     0) :
			start_ops(&shared_ops, on_shared_call, attachment);
	shared_users += !error;
	return error;
}

/* The hook of a shared site may run until the last of them is detached. */
static void detach(struct provcap_attachment *attachment)
{
	if (attachment->site->hot)
		stop_ops(&attachment->ops);
	else if (--shared_users)
		ftrace_set_filter_ip(&shared_ops, attachment->ip, 1, 0);
	else
		stop_ops(&shared_ops);
}

const struct provcap_method provcap_ftrace_method = { attach, detach };
