// SPDX-License-Identifier: GPL-2.0
/*
 * Serves the module's status over generic netlink, on request and by multicast.
 */
#include <net/genetlink.h>
#include <provcap/netlink.h>

#include "compat/compat.h"
#include "netlink.h"

static struct genl_family family;
static void (*report_status)(struct provcap_status *status);

static struct sk_buff *make_message(const struct provcap_status *status,
				    u32 port, u32 seq)
{
	struct sk_buff *message =
		genlmsg_new(nla_total_size(sizeof(*status)), GFP_KERNEL);
	void *header;

	if (!message)
		return NULL;
	header = genlmsg_put(message, port, seq, &family, 0,
			     PROVCAP_GENL_STATUS);
	if (!header || nla_put(message, PROVCAP_GENL_ATTRIBUTE_STATUS,
			       sizeof(*status), status)) {
		nlmsg_free(message);
		return NULL;
	}
	genlmsg_end(message, header);
	return message;
}

static int on_request(struct sk_buff *request, struct genl_info *info)
{
	struct provcap_status *status = kmalloc(sizeof(*status), GFP_KERNEL);
	struct sk_buff *reply;

	if (!status)
		return -ENOMEM;
	report_status(status);
	reply = make_message(status, info->snd_portid, info->snd_seq);
	kfree(status);
	return reply ? genlmsg_reply(reply, info) : -ENOMEM;
}

/*
 * Errors are ignored, since a listener that misses a message gets the status
 * with the next heartbeat.
 */
void provcap_netlink_publish(const struct provcap_status *status)
{
	struct sk_buff *message = NULL;

	if (genl_has_listeners(&family, &init_net, 0))
		message = make_message(status, 0, 0);
	if (message)
		genlmsg_multicast(&family, message, 0, 0, GFP_KERNEL);
}

static const struct genl_small_ops operations[] = {
	{ .cmd = PROVCAP_GENL_STATUS,
	  .doit = on_request,
	  .flags = GENL_ADMIN_PERM },
};

static const struct genl_multicast_group groups[] = {
	{ .name = PROVCAP_GENL_GROUP, .flags = GENL_MCAST_CAP_NET_ADMIN },
};

static struct genl_family family = {
	.name = PROVCAP_GENL_NAME,
	.version = PROVCAP_GENL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.small_ops = operations,
	.n_small_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

int provcap_netlink_start(void (*report)(struct provcap_status *status))
{
	report_status = report;
	return genl_register_family(&family);
}

void provcap_netlink_stop(void)
{
	genl_unregister_family(&family);
}
