// SPDX-License-Identifier: GPL-2.0
/*
 * Attaches to LSM sites and function entries with ftrace.
 *
 * A module cannot register an LSM. But the BPF LSM calls an empty function,
 * bpf_lsm_<hook>, at every LSM hook that the security modules before it have
 * allowed, and ftrace can attach to that as to any other function.
 *
 * Unregistering an ftrace_ops waits for RCU grace periods, which would make
 * unloading slow if each site had one. So most sites share one, whose callback
 * looks up the site by its address. A hot site has its own, to avoid that
 * lookup.
 */
#include <linux/hash.h>

#include "arch/arch.h"
#include "method.h"

#define ROUTE_BITS 9

/*
 * A hash table from the address of a site to the site, with linear probing.
 * Entries are added under attachment_lock and never removed, so callbacks read
 * it without a lock. It has more entries than there are sites, so a search
 * always ends.
 */
static struct route {
	unsigned long ip;
	const struct provcap_site *site;
	/* The site is detached, but its address is still in the shared filter. */
	bool stale;
} __aligned(32) routes[1 << ROUTE_BITS] __read_mostly;

static struct ftrace_ops shared_ops;
static unsigned int shared_users;
/* ftrace has shut itself off after an internal error, and has left our sites patched. */
static bool stranded;

static noinline void call_if_included(const struct provcap_site *site,
				      struct ftrace_regs *fregs)
{
	if (provcap_site_runs(site))
		site->call_from_ftrace(fregs);
}

static __always_inline void call(const struct provcap_site *site,
				 struct ftrace_regs *fregs)
{
	preempt_disable_notrace();
	if (unlikely(rcu_access_pointer(provcap_cgroup_filter)))
		call_if_included(site, fregs);
	else
		site->call_from_ftrace(fregs);
	preempt_enable_notrace();
}

static void on_hot_call(unsigned long ip, unsigned long parent_ip,
			struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	call(ops->private, fregs);
}

/* The entry for @ip, or the empty entry in which it would go. */
static __always_inline struct route *route_of(unsigned long ip, bool *found)
{
	for (u32 index = hash_32(ip, ROUTE_BITS);;
	     index = (index + 1) % ARRAY_SIZE(routes)) {
		/* Pairs with the release in attach(). */
		unsigned long routed = smp_load_acquire(&routes[index].ip);

		*found = routed == ip;
		if (likely(*found) || !routed)
			return &routes[index];
	}
}

static void on_shared_call(unsigned long ip, unsigned long parent_ip,
			   struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	bool found;
	const struct route *route = route_of(ip, &found);

	if (likely(found && !READ_ONCE(route->stale)))
		call(route->site, fregs);
}

/*
 * Find the address of a site. Given a name, ftrace would compare it with that
 * of every function in the kernel, once for each site. Registering a disabled
 * kprobe resolves the name far sooner.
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

static int add_to_filter(struct ftrace_ops *ops,
			 const struct provcap_attachment *attachment)
{
	int error = ftrace_set_filter_ip(ops, attachment->ip, 0, 0);

	return error == -EINVAL ? -ENOENT : error;
}

/*
 * An ftrace_ops with an empty filter traces every function, so the filter is
 * set before @ops is registered.
 */
static int start_ops(struct ftrace_ops *ops, ftrace_func_t function,
		     const struct provcap_attachment *attachment)
{
	int error;

	*ops = (struct ftrace_ops){
		.func = function,
		.private = (void *)attachment->site,
		/* The first makes "sysctl kernel.ftrace_enabled=0" fail. */
		.flags = FTRACE_OPS_FL_PERMANENT | COMPAT_FTRACE_FLAGS,
	};
	error = add_to_filter(ops, attachment) ?: register_ftrace_function(ops);
	if (error)
		ftrace_free_filter(ops);
	return error;
}

/* This waits for callbacks that are running. */
static void stop_ops(struct ftrace_ops *ops)
{
	if (unregister_ftrace_function(ops))
		stranded = true;
	else
		ftrace_free_filter(ops);
}

static int attach(struct provcap_attachment *attachment)
{
	int error = attachment->ip ? 0 : locate(attachment);
	struct route *route;

	if (error || stranded)
		return error ?: -ENODEV;
	if (attachment->site->hot)
		return start_ops(&attachment->ops, on_hot_call, attachment);

	route = route_of(attachment->ip, &(bool){ false });
	route->site = attachment->site;
	/* Pairs with the acquire in route_of(). */
	smp_store_release(&route->ip, attachment->ip);
	if (!shared_users)
		error = start_ops(&shared_ops, on_shared_call, attachment);
	else if (!route->stale)
		error = add_to_filter(&shared_ops, attachment);
	WRITE_ONCE(route->stale, false);
	shared_users += !error;
	return error;
}

/*
 * Take a site out of the shared filter. That allocates memory, and so can fail.
 * The kernel then still calls us there, and the hook is skipped.
 */
static void remove_from_filter(struct route *route)
{
	int error = ftrace_set_filter_ip(&shared_ops, route->ip, 1, 0);

	if (error && !route->stale)
		pr_warn("cannot detach from %s (error %d); its hook is off, and detaching will be tried again\n",
			route->site->name, error);
	else if (!error && route->stale)
		pr_info("detached from %s\n", route->site->name);
	WRITE_ONCE(route->stale, !!error);
}

/* Try again the removals that have failed. The caller holds attachment_lock. */
void provcap_ftrace_retry_detach(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		if (routes[i].stale)
			remove_from_filter(&routes[i]);
	}
}

static void stop_shared_ops(void)
{
	stop_ops(&shared_ops);
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++)
		routes[i].stale = false;
}

/*
 * Removing an address from the shared filter does not wait for callbacks, so a
 * hook may still be running until the last shared site is detached.
 */
static void detach(struct provcap_attachment *attachment)
{
	if (attachment->site->hot)
		stop_ops(&attachment->ops);
	else if (--shared_users)
		remove_from_filter(route_of(attachment->ip, &(bool){ false }));
	else
		stop_shared_ops();
}

/*
 * Call this once every site is detached. If the kernel still calls the hooks, then their
 * code and data must never be freed. An unload cannot fail by now, so this never returns.
 */
void provcap_ftrace_stay_if_stranded(void)
{
	if (!stranded)
		return;
	pr_crit("ftrace has shut itself off and still calls the hooks, so this unload will wait until a reboot\n");
	for (;;)
		schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT);
}

const struct provcap_method provcap_ftrace_method = { attach, detach };
