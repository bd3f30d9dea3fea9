// SPDX-License-Identifier: GPL-2.0
/*
 * Records the associations of SCTP, and each message that is sent or received.
 *
 * One socket can have many associations, and one association can have several
 * addresses at each end, so neither identifies a channel. But each end picks a
 * random verification tag before it sends anything, and tells it to the other. A
 * channel is one direction of an association, and is known by the sender's tag.
 *
 * The socket is locked at all of these sites, except where it starts to listen.
 */
#include <net/sctp/sctp.h>
#include <trace/events/skb.h>

#include "flow/flow.h"
#include "network.h"
#include "object/opaque_id.h"

static void set_address(struct provcap_address *address,
			const union sctp_addr *host, u16 port)
{
	if (host->sa.sa_family == AF_INET6)
		provcap_address_set_ipv6(address, &host->v6.sin6_addr,
					 htons(port));
	else
		provcap_address_set_ipv4(address, host->v4.sin_addr.s_addr,
					 htons(port));
}

/* A tag guards against forged packets, so the node has only its opaque id. */
static void describe(struct provcap_object *object,
		     const struct sctp_association *association,
		     const union sctp_addr *local,
		     const union sctp_addr *remote,
		     enum provcap_direction direction)
{
	u32 port = association->base.bind_addr.port;
	u32 peer_port = association->peer.port;
	bool out = direction == PROVCAP_OUT;
	u32 tag = out ? association->c.my_vtag : association->c.peer_vtag;
	u32 channel[] = { tag, out ? port : peer_port, out ? peer_port : port };

	provcap_object_begin_socket(object, association->base.sk);
	set_address(&object->socket.local.address, local, port);
	set_address(&object->socket.remote.address, remote, peer_port);
	object->node = (struct provcap_node){
		.kind = PROVCAP_NODE_SOCKET,
		.number = provcap_opaque_id(channel, sizeof(channel)),
		.generation = IPPROTO_SCTP,
	};
	object->remote = !provcap_socket_is_loopback(&object->socket);
}

/* Describe a live association, with the addresses of its primary path. */
static void describe_primary(struct provcap_object *object,
			     const struct sctp_association *association,
			     enum provcap_direction direction)
{
	const struct sctp_transport *path = association->peer.primary_path;

	describe(object, association, &path->saddr, &path->ipaddr, direction);
}

/* Returns false if the association of the accepted socket @sk has already ended. */
bool provcap_object_of_accepted_sctp(struct provcap_object *object,
				     struct sock *sk)
{
	const struct sctp_association *association = list_first_entry_or_null(
		&sctp_sk(sk)->ep->asocs, struct sctp_association, asocs);

	if (association)
		describe_primary(object, association, PROVCAP_IN);
	return association;
}

/* clang-format off */
PROVCAP_LISTEN_HOOKS(sctp_inet_listen)
/* clang-format on */

/* A connect, or the first send to a new peer, starts an association. */
PROVCAP_FUNCTION_HOOK(sctp_primitive_ASSOCIATE, (struct net *, net),
		      (struct sctp_association *, association),
		      (void *, unused))
{
	struct provcap_object *pending;

	if (!provcap_is_user_sock(association->base.sk))
		return;
	pending = provcap_connect_begin(association);
	if (pending)
		describe_primary(pending, association, PROVCAP_OUT);
}

/* SCTP makes this notice even for a socket that has not asked for it. */
PROVCAP_FUNCTION_HOOK(sctp_ulpevent_make_assoc_change,
		      (const struct sctp_association *, association),
		      (u16, flags), (u16, state), (u16, error), (u16, outbound),
		      (u16, inbound), (struct sctp_chunk *, chunk),
		      (gfp_t, allocation))
{
	if (state == SCTP_COMM_UP)
		provcap_connect_succeed(association);
}

PROVCAP_FUNCTION_HOOK(sctp_association_free,
		      (struct sctp_association *, association))
{
	provcap_connect_end(association);
}

PROVCAP_FUNCTION_HOOK(sctp_primitive_SEND, (struct net *, net),
		      (struct sctp_association *, association),
		      (void *, message))
{
	struct provcap_object object;

	if (!provcap_is_user_sock(association->base.sk))
		return;
	describe_primary(&object, association, PROVCAP_OUT);
	provcap_flow(&object, PROVCAP_OUT);
}

/*
 * The message in @skb, a buffer of the SCTP socket @sk, or NULL. The socket's
 * errors and outgoing packets are copied to users too, and their control blocks
 * hold other things, so this first checks that it leads back to @sk.
 */
static const struct sctp_ulpevent *message_in(const struct sk_buff *skb,
					      const struct sock *sk)
{
	const struct sctp_ulpevent *message = (const void *)skb->cb;
	struct sock *owner;

	/* This type marks a buffer of the error queue. */
	if (skb->pkt_type == PACKET_OUTGOING ||
	    get_kernel_nofault(owner, &message->asoc->base.sk) || owner != sk)
		return NULL;
	/* A notification from the kernel has no chunk. */
	return message->chunk ? message : NULL;
}

/*
 * Most protocols copy received data to the user through this. For SCTP it is the
 * only site that has the association of each message. That may have ended, and
 * freed its paths, so the addresses are those of the message's own packet.
 */
PROVCAP_TRACEPOINT_HOOK(skb_copy_datagram_iovec, (const struct sk_buff *, skb),
			(int, length))
{
	const struct sctp_ulpevent *message;
	const struct sock *sk = skb->sk;
	struct provcap_object object;

	if (likely(!sk || !sk_fullsock(sk) || !provcap_sock_is_sctp(sk)))
		return;
	message = message_in(skb, sk);
	if (!message || !provcap_is_user_sock(sk))
		return;
	describe(&object, message->asoc, &message->chunk->dest,
		 &message->chunk->source, PROVCAP_IN);
	provcap_flow_dequeued(&object);
}

#define IN_SCTP PROVCAP_IN_MODULE(CONFIG_IP_SCTP, "sctp")

const struct provcap_site provcap_sctp_sites[] = {
	{ PROVCAP_FUNCTION(sctp_association_free), .any_cgroup = true,
	  IN_SCTP },
	{ PROVCAP_FUNCTION(sctp_ulpevent_make_assoc_change), .any_cgroup = true,
	  IN_SCTP },
	{ PROVCAP_FUNCTION(sctp_primitive_ASSOCIATE),
	  PROVCAP_FOR(EVENT(SOCKET_CONNECT)), IN_SCTP },
	{ PROVCAP_RETURN(sctp_inet_listen), PROVCAP_FOR(EVENT(SOCKET_LISTEN)),
	  IN_SCTP },
	{ PROVCAP_FUNCTION(sctp_primitive_SEND),
	  PROVCAP_FOR(EVENT(SOCKET_SEND)), IN_SCTP },
	{ PROVCAP_TRACEPOINT(skb_copy_datagram_iovec),
	  PROVCAP_FOR(EVENT(SOCKET_RECEIVE)), IN_SCTP },
	{},
};
