// SPDX-License-Identifier: GPL-2.0
/*
 * Calls the hook that follows the loading and unloading of modules.
 *
 * attach.c is on the kernel's notifier chain, and takes attachment_lock there. A
 * second notifier could not be registered under that lock without a deadlock, so
 * attach.c passes each notice on. The lock protects @hooked.
 */
#include "method.h"

static const struct provcap_site *hooked;

void provcap_notifier_call(unsigned long state, struct module *module)
{
	preempt_disable();
	if (hooked && provcap_site_runs(hooked))
		hooked->on_module(state, module);
	preempt_enable();
}

static int attach(struct provcap_attachment *attachment)
{
	if (hooked)
		return -EEXIST;
	hooked = attachment->site;
	return 0;
}

static void detach(struct provcap_attachment *attachment)
{
	hooked = NULL;
}

const struct provcap_method provcap_notifier_method = { attach, detach };
