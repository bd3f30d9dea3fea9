// SPDX-License-Identifier: GPL-2.0
/* Attaches a hook to the kernel's module notifier chain. */
#include <linux/module.h>

#include "method.h"

static int on_notice(struct notifier_block *notifier, unsigned long state,
		     void *module)
{
	const struct provcap_attachment *attachment =
		container_of(notifier, struct provcap_attachment, notifier);

	preempt_disable();
	if (provcap_site_runs(attachment->site))
		attachment->site->on_module(state, module);
	preempt_enable();
	return NOTIFY_DONE;
}

static int attach(struct provcap_attachment *attachment)
{
	attachment->notifier =
		(struct notifier_block){ .notifier_call = on_notice };
	return register_module_notifier(&attachment->notifier);
}

static void detach(struct provcap_attachment *attachment)
{
	unregister_module_notifier(&attachment->notifier);
}

const struct provcap_method provcap_notifier_method = { attach, detach };
