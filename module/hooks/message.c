// SPDX-License-Identifier: GPL-2.0
/*
 * Records sending and receiving on sockets.
 *
 * A datagram is recorded further down the network stack, where its real source
 * and destination are known. That also covers each datagram of a sendmmsg() or
 * recvmmsg().
 */
#include <linux/tcp.h>
#include <net/ip.h>
#include <net/ipv6.h>
#include <net/sock.h>
#include <net/udp.h>

#include "flow/flow.h"
#include "hooks.h"
#include "object/socket.h"

/*
 * A socket that has no file belongs to the kernel, for example to a network
 * filesystem.
 */
static bool is_user_socket(const struct socket *socket)
{
	return provcap_in_user_task() && socket && socket->file;
}

PROVCAP_LSM_HOOK(socket_sendmsg, (struct socket *, socket),
		 (struct msghdr *, message), (int, size))
{
	if (is_user_socket(socket))
		provcap_flow_file(socket->file, PROVCAP_OUT);
}

static void record_receive(struct socket *socket)
{
	if (is_user_socket(socket))
		provcap_flow_file(socket->file, PROVCAP_IN);
}

PROVCAP_LSM_HOOK(socket_recvmsg, (struct socket *, socket),
		 (struct msghdr *, message), (int, size), (int, flags))
{
	record_receive(socket);
}

/* TCP's zero-copy receive is a getsockopt(), and bypasses the hook above. */
PROVCAP_LSM_HOOK(socket_getsockopt, (struct socket *, socket), (int, level),
		 (int, option))
{
	if (level == IPPROTO_TCP && option == TCP_ZEROCOPY_RECEIVE)
		record_receive(socket);
}

/*
 * The kernel calls this for each unix datagram, and also when a datagram socket
 * connects. @other is locked.
 */
PROVCAP_LSM_HOOK(unix_may_send, (struct socket *, socket),
		 (struct socket *, other))
{
	struct provcap_object object;
	struct provcap_event event;

	if (!is_user_socket(socket) || !other)
		return;
	provcap_object_of_unix(&object, socket->sk, other->sk, other->sk);
	if (!provcap_in_syscall(connect)) {
		provcap_flow(&object, PROVCAP_OUT);
		return;
	}
	provcap_event_begin(&event, PROVCAP_EVENT_SOCKET_CONNECT);
	provcap_event_add_object(&event, &object);
	provcap_event_submit(&event);
	provcap_flow_node_received(&object.node, false);
}

static void record_datagram(const struct sock *sk, const struct sk_buff *skb,
			    enum provcap_direction direction)
{
	struct provcap_object object;

	if (!sk || !sk_fullsock(sk) || !is_user_socket(sk->sk_socket))
		return;
	provcap_object_of_datagram(&object, sk, skb, direction);
	provcap_flow(&object, direction);
}

PROVCAP_FUNCTION_HOOK(ip_send_skb, (struct net *, net), (struct sk_buff *, skb))
{
	record_datagram(skb->sk, skb, PROVCAP_OUT);
}

PROVCAP_FUNCTION_HOOK(ip6_send_skb, (struct sk_buff *, skb))
{
	record_datagram(skb->sk, skb, PROVCAP_OUT);
}

PROVCAP_FUNCTION_HOOK(skb_consume_udp, (struct sock *, sk),
		      (struct sk_buff *, skb), (int, length))
{
	record_datagram(sk, skb, PROVCAP_IN);
}

const struct provcap_site provcap_message_sites[] = {
	{ PROVCAP_LSM(socket_sendmsg), PROVCAP_FOR(EVENT(SOCKET_SEND)) },
	{ PROVCAP_LSM(socket_recvmsg), PROVCAP_FOR(EVENT(SOCKET_RECEIVE)) },
	{ PROVCAP_LSM(socket_getsockopt), PROVCAP_FOR(EVENT(SOCKET_RECEIVE)) },
	{ PROVCAP_LSM(unix_may_send),
	  PROVCAP_FOR(EVENT(SOCKET_SEND), EVENT(SOCKET_CONNECT)) },
	{ PROVCAP_FUNCTION(ip_send_skb), PROVCAP_FOR(EVENT(SOCKET_SEND)) },
	{ PROVCAP_FUNCTION(ip6_send_skb), PROVCAP_FOR(EVENT(SOCKET_SEND)) },
	{ PROVCAP_FUNCTION(skb_consume_udp),
	  PROVCAP_FOR(EVENT(SOCKET_RECEIVE)) },
	{},
};
