// SPDX-License-Identifier: GPL-2.0
/*
 * Attaches to tracepoints. Most are not exported to modules, so they are found
 * by name.
 */
#include "method.h"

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
	return attachment->site->set_probe(attachment->tracepoint,
					   attachment->site, true);
}

/*
 * The hook may still be running until tracepoint_synchronize_unregister()
 * returns.
 */
static void detach(struct provcap_attachment *attachment)
{
	attachment->site->set_probe(attachment->tracepoint, attachment->site,
				    false);
}

const struct provcap_method provcap_tracepoint_method = { attach, detach };
