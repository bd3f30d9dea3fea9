// SPDX-License-Identifier: GPL-2.0
/*
 * Records the UDP flows whose addresses the kernel translates, so that a trace can get
 * from a sender's channel to the receiver's. TCP needs no such record, because both ends
 * of a connection record the same handshake.
 *
 * This only reads the structures of connection tracking, so it does not cause that
 * module to be loaded.
 */
#include <net/netfilter/nf_conntrack.h>
#include <net/netfilter/nf_conntrack_core.h>

#include "network.h"

static void set_address(struct provcap_address *address, u16 family,
			const union nf_inet_addr *host, __be16 port)
{
	if (family == AF_INET)
		provcap_address_set_ipv4(address, host->ip, port);
	else
		provcap_address_set_ipv6(address, &host->in6, port);
}

/* Describe the channel of @flow in one @direction. The local end is the first sender's. */
static void describe(struct provcap_object *object, const struct nf_conn *flow,
		     enum ip_conntrack_dir direction)
{
	const struct nf_conntrack_tuple *tuple =
		&flow->tuplehash[direction].tuple;
	struct provcap_socket *socket = &object->socket;

	provcap_object_init(object, PROVCAP_OBJECT_SOCKET, NULL);
	*socket = (struct provcap_socket){ .protocol = "udp" };
	set_address(&socket->local.address, tuple->src.l3num, &tuple->src.u3,
		    tuple->src.u.udp.port);
	set_address(&socket->remote.address, tuple->src.l3num, &tuple->dst.u3,
		    tuple->dst.u.udp.port);
	if (direction == IP_CT_DIR_REPLY)
		swap(socket->local, socket->remote);
	provcap_object_identify_inet(object, nf_ct_net(flow), SOCK_DGRAM,
				     PROVCAP_OUT);
}

static noinline void record_translation(const struct nf_conn *flow)
{
	static const struct provcap_process kernel = { .comm = "conntrack" };
	struct provcap_object original, translated;
	struct provcap_event event;

	describe(&original, flow, IP_CT_DIR_ORIGINAL);
	describe(&translated, flow, IP_CT_DIR_REPLY);
	provcap_event_begin_as(&event, PROVCAP_EVENT_SOCKET_TRANSLATE, &kernel);
	provcap_event_add_object(&event, &original);
	provcap_event_add_node(&event, PROVCAP_FIELD_TRANSLATED,
			       &translated.node);
	provcap_event_add(&event, PROVCAP_FIELD_TRANSLATED_LOCAL, 0,
			  &translated.socket.local.address,
			  sizeof(struct provcap_address));
	provcap_event_add(&event, PROVCAP_FIELD_TRANSLATED_REMOTE, 0,
			  &translated.socket.remote.address,
			  sizeof(struct provcap_address));
	provcap_event_submit(&event);
}

/*
 * The first packet of a flow comes here after all NAT rules, often in a softirq. In a user's
 * own namespace, rules and addresses can be made up to join any two channels of the host.
 */
PROVCAP_FUNCTION_HOOK(__nf_conntrack_confirm, (struct sk_buff *, skb))
{
	enum ip_conntrack_info info;
	const struct nf_conn *flow = nf_ct_get(skb, &info);

	if (flow && flow->status & IPS_NAT_MASK &&
	    nf_ct_protonum(flow) == IPPROTO_UDP &&
	    CTINFO2DIR(info) == IP_CT_DIR_ORIGINAL &&
	    nf_ct_net(flow)->user_ns == &init_user_ns)
		record_translation(flow);
}

const struct provcap_site provcap_translation_sites[] = {
	{ PROVCAP_FUNCTION(__nf_conntrack_confirm),
	  PROVCAP_FOR(EVENT(SOCKET_TRANSLATE)), .any_cgroup = true,
	  PROVCAP_IN_MODULE(CONFIG_NF_CONNTRACK, "nf_conntrack") },
	{},
};
