// SPDX-License-Identifier: GPL-2.0
/*
 * Attaches to return sites, and to LSM sites under the engine "probe", with
 * kretprobes.
 *
 * An entry handler that returns nonzero tells the kernel not to call the return
 * handler.
 */
#include <linux/err.h>

#include "arch/arch.h"
#include "compat/compat.h"
#include "emit/missed.h"
#include "emit/output.h"
#include "method.h"

/* How many calls, running or asleep, can be in one probed function at once. */
#define CALLS_MAX 1024

/*
 * Returns NULL if the probe has been unregistered, as it can be while a call
 * sleeps in the function.
 */
static const struct provcap_site *site_of(struct kretprobe_instance *instance)
{
	struct kretprobe *probe = get_kretprobe(instance);

	if (!probe)
		return NULL;
	return container_of(probe, struct provcap_attachment, probe)->site;
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct provcap_site *site = site_of(instance);

	return !site || !provcap_site_runs(site) ||
	       !site->call_on_entry(instance->data, regs);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct provcap_site *site = site_of(instance);

	if (site)
		site->call_on_return(instance->data, regs);
	return 0;
}

static int on_security_entry(struct kretprobe_instance *instance,
			     struct pt_regs *regs)
{
	const struct provcap_site *site = site_of(instance);
	unsigned long *arguments = (void *)instance->data;

	if (!site || !provcap_site_runs(site))
		return 1;
	for (int i = 0; i < PROVCAP_ARCH_REGISTER_ARGUMENTS; i++)
		arguments[i] = regs_get_kernel_argument(regs, i);
	return 0;
}

/* The hook runs only if the security modules have allowed the operation. */
static int on_security_return(struct kretprobe_instance *instance,
			      struct pt_regs *regs)
{
	const struct provcap_site *site = site_of(instance);
	const unsigned long *arguments = (void *)instance->data;
	int error = regs_return_value(regs);

	if (!site)
		return 0;
	if (site->caller_is_void || !error)
		site->call_with_saved(arguments);
	else if (site->call_if_refused)
		site->call_if_refused(arguments, error);
	return 0;
}

static int start_probe(struct provcap_attachment *attachment,
		       kretprobe_handler_t entry, kretprobe_handler_t handler,
		       size_t state_size)
{
	attachment->misses_counted = 0;
	attachment->probe = (struct kretprobe){
		.kp.symbol_name = attachment->symbol,
		.entry_handler = entry,
		.handler = handler,
		.data_size = state_size,
		.maxactive = CALLS_MAX,
	};
	return provcap_kprobe_error(register_kretprobe(&attachment->probe));
}

static int attach(struct provcap_attachment *attachment)
{
	const struct provcap_site *site = attachment->site;

	snprintf(attachment->symbol, sizeof(attachment->symbol), "%s%s",
		 site->symbol_prefix ?: "", site->name);
	return start_probe(attachment, on_entry, on_return, site->state_size);
}

static int attach_security(struct provcap_attachment *attachment)
{
	strscpy(attachment->symbol, attachment->site->caller,
		sizeof(attachment->symbol));
	return start_probe(attachment, on_security_entry, on_security_return,
			   PROVCAP_ARCH_REGISTER_ARGUMENTS * sizeof(long));
}

/*
 * The kernel skips a probe that has no free instance or would recurse, and only
 * counts those calls. Report the new ones as dropped records.
 */
static void count_misses(struct provcap_attachment *attachment)
{
	unsigned long misses = READ_ONCE(attachment->probe.nmissed) +
			       READ_ONCE(attachment->probe.kp.nmissed);
	const u8 *events = attachment->site->events;

	if (misses == attachment->misses_counted)
		return;
	rcu_read_lock();
	provcap_output_drop(events ? provcap_event_info(*events)->class :
				     PROVCAP_CLASS_SENSOR,
			    PROVCAP_DROP_PROBE,
			    misses - attachment->misses_counted);
	if (!events)
		provcap_missed_add_unattributed(PROVCAP_MISS_DROPPED,
						PROVCAP_MISSED_ANYTHING);
	for (; events && *events; events++)
		provcap_missed_add_unattributed(PROVCAP_MISS_DROPPED, *events);
	rcu_read_unlock();
	attachment->misses_counted = misses;
}

static void detach(struct provcap_attachment *attachment)
{
	unregister_kretprobe(&attachment->probe);
	count_misses(attachment);
}

const struct provcap_method provcap_return_method = { attach, detach,
						      count_misses };
const struct provcap_method provcap_security_method = { attach_security, detach,
							count_misses };
