// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>

#include "method.h"
#include "stream.h"

/* How many calls may be inside one probed function, asleep or not. */
#define CALLS_MAX 1024

typedef bool entry_hook(void *state, unsigned long, unsigned long,
			unsigned long, unsigned long, unsigned long);
typedef void done_hook(void *state);

/* NULL once the probe is unregistered, which a sleeping call may outlast. */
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

	return !site ||
	       !((entry_hook *)site->hook)(instance->data, regs->di, regs->si,
					   regs->dx, regs->cx, regs->r8);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct provcap_site *site = site_of(instance);

	/* Probed functions return an int, or a long that fits one. */
	if (site && (int)regs_return_value(regs) >= 0)
		((done_hook *)site->done)(instance->data);
	return 0;
}

int provcap_return_attach(struct provcap_attachment *attachment)
{
	attachment->misses_counted = 0;
	attachment->probe = (struct kretprobe){
		.kp.symbol_name = attachment->site->name,
		.entry_handler = on_entry,
		.handler = on_return,
		.data_size = attachment->site->state_size,
		.maxactive = CALLS_MAX,
	};
	return provcap_kprobe_error(register_kretprobe(&attachment->probe));
}

void provcap_return_detach(struct provcap_attachment *attachment)
{
	unregister_kretprobe(&attachment->probe);
}

/* The kernel only counts the calls that it skips. Turn them into losses. */
void provcap_return_count_misses(struct provcap_attachment *attachment)
{
	unsigned long misses = READ_ONCE(attachment->probe.nmissed) +
			       READ_ONCE(attachment->probe.kp.nmissed);

	if (misses == attachment->misses_counted)
		return;
	provcap_stream_drop(attachment->site->class, PROVCAP_DROP_PROBE,
			    misses - attachment->misses_counted);
	attachment->misses_counted = misses;
}
