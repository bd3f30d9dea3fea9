// SPDX-License-Identifier: GPL-2.0
/*
 * Records sending and receiving on sockets, as the system call begins.
 *
 * That suits a stream, whose peer is fixed. datagram.c and sctp.c record the
 * protocols in which each message has a peer of its own.
 */
#include <linux/tcp.h>

#include "flow/repeat.h"
#include "network.h"

PROVCAP_LSM_HOOK(socket_sendmsg, (struct socket *, socket),
		 (struct msghdr *, message), (int, size))
{
	if (provcap_is_user_socket(socket))
		provcap_flow_socket(socket, PROVCAP_OUT);
}

static void record_receive(struct socket *socket)
{
	if (provcap_is_user_socket(socket))
		provcap_flow_socket(socket, PROVCAP_IN);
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

	if (!provcap_is_user_socket(socket) || !other)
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

const struct provcap_site provcap_message_sites[] = {
	{ PROVCAP_LSM(socket_sendmsg), PROVCAP_FOR(EVENT(SOCKET_SEND)) },
	{ PROVCAP_LSM(socket_recvmsg), PROVCAP_FOR(EVENT(SOCKET_RECEIVE)) },
	{ PROVCAP_LSM(socket_getsockopt), PROVCAP_FOR(EVENT(SOCKET_RECEIVE)) },
	{ PROVCAP_LSM(unix_may_send),
	  PROVCAP_FOR(EVENT(SOCKET_SEND), EVENT(SOCKET_CONNECT)) },
	{},
};
