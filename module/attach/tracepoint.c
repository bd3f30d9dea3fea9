// SPDX-License-Identifier: GPL-2.0
#include "method.h"

static void on_tracepoint(void *data, unsigned long a, unsigned long b,
			  unsigned long c, unsigned long d, unsigned long e)
{
	const struct provcap_attachment *attachment = data;
	provcap_hook *hook = attachment->site->hook;

	if (provcap_site_runs(attachment->site))
		hook(a, b, c, d, e, 0);
}

static void match_name(struct tracepoint *tracepoint, void *data)
{
	struct provcap_attachment *attachment = data;

	if (!strcmp(tracepoint->name, attachment->site->name))
		attachment->tracepoint = tracepoint;
}

static int attach(struct provcap_attachment *attachment)
{
	for_each_kernel_tracepoint(match_name, attachment);
	if (!attachment->tracepoint)
		return -ENOENT;
	return tracepoint_probe_register(attachment->tracepoint, on_tracepoint,
					 attachment);
}

/* Hooks may run until tracepoint_synchronize_unregister(). */
static void detach(struct provcap_attachment *attachment)
{
	tracepoint_probe_unregister(attachment->tracepoint, on_tracepoint,
				    attachment);
}

const struct provcap_method provcap_tracepoint_method = { attach, detach };
